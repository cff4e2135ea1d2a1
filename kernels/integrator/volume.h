// The stage for the way to a hit: fog, the inside of a solid, or a random walk beneath a surface.
#pragma once

#include "kernels/integrator/bounce.h"
#include "kernels/integrator/direct_light.h"

namespace blitray {

// Returns whether the path scatters before it has gone the distance `end`.
template <Features Mask>
BLITRAY_FN bool shade_volume(Step<Mask>& step, float end) {
    Path& path = step.path;
    const PathInterior& interior = path.interior;
    const bool is_in_subsurface = path.has(kInSubsurface);
    MediumSegment segment = medium_along(step.scene, interior.solids, path.ray, end);
    if (is_in_subsurface) {
        const Material& material = step.scene.materials[interior.solids.filling(step.scene)];
        segment.medium =
            subsurface_coefficients(interior.walk.color(), interior.walk.radius_or(material.layers.subsurface_radius));
    }
    if (segment.length == 0) return false;
    if (!step.may_bounce()) segment.medium.scattering = vec3(0);
    const Flight flight =
        sample_flight(segment.medium, path.weight.throughput, segment.length, step.sampler.point(Draw::flight));
    path.weight.throughput *= flight.weight;
    if (!flight.scattered) return false;

    const float distance = segment.start + flight.distance;
    const PathVertex vertex{path.ray.origin + path.ray.direction * distance, vec3(0), 0, interior.solids};
    const PhaseFunction phase{path.ray.direction, segment.medium.anisotropy};
    if (!is_in_subsurface) sample_direct_light(step, vertex, phase);
    bounce(step, vertex, phase, path.cone_width_at(distance), !is_in_subsurface);
    return true;
}

}  // namespace blitray
