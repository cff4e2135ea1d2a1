// The stage for the way to a hit: fog, volumes, the inside of a solid, or a random walk beneath a surface.
#pragma once

#include "kernels/integrator/bounce.h"
#include "kernels/integrator/direct_light.h"
#include "kernels/integrator/sorting.h"

namespace blitray {

// Adds the light that volumes give off before the distance `end`, up to which the path has not collided.
// `weight_to` gives what a homogeneous medium has made of the path at a distance.
template <Features Mask, class WeightTo>
BLITRAY_FN void add_volume_glow(Step<Mask>& step, float end, FlightDraws draws, WeightTo weight_to) {
    Path& path = step.path;
    const VolumeGlow glow = glow_along<Mask>(step.scene, path.interior.solids, path.ray, end, draws.seed);
    if (glow.radiance == vec3(0)) return;
    const VolumeFlight before = fly_through_volumes<Mask>(step.scene, path.interior.solids, path.ray, glow.distance,
                                                          path.weight.throughput, draws);
    const int32_t material = step.scene.colliders[step.scene.volumes[glow.volume].collider].material;
    add_radiance(step, glow.radiance * before.weight * weight_to(glow.distance), material_source(material));
}

// Returns whether the path scatters or ends before it has gone the distance `end`.
template <Features Mask>
BLITRAY_FN bool shade_volume(Step<Mask>& step, float end) {
    Path& path = step.path;
    const PathInterior& interior = path.interior;
    const bool is_in_subsurface = has_any(Mask, kSolids) && path.has(kInSubsurface);
    const bool has_volumes = has_any(Mask, kVolumes) && step.scene.has(kVolumes) && !is_in_subsurface;
    MediumSegment segment =
        has_any(Mask, kMedia) ? medium_along(step.scene, interior.solids, path.ray, end) : MediumSegment();
    if (is_in_subsurface) {
        const Material& material = step.scene.materials[interior.solids.filling(step.scene)];
        segment.medium =
            subsurface_coefficients(interior.walk.color(), interior.walk.radius_or(material.layers.subsurface_radius));
    }
    if (segment.length == 0 && !has_volumes) return false;
    if (!step.may_bounce()) segment.medium.scattering = vec3(0);

    const vec2 u = has_any(Mask, kMedia) ? step.sampler.point(Draw::flight) : vec2(0);
    const auto fly = [&](float length) {
        return has_any(Mask, kMedia) && length > 0 ? sample_flight(segment.medium, path.weight.throughput, length, u)
                                                   : Flight{false, 0, vec3(1)};
    };
    Flight flight = fly(segment.length);
    float distance = flight.scattered ? segment.start + flight.distance : end;
    float anisotropy = segment.medium.anisotropy;
    if (has_volumes) {
        const auto weight_to = [&](float nearer) { return fly(min(nearer - segment.start, segment.length)).weight; };
        const FlightDraws draws{step.sampler.bits(Draw::collision), step.sampler.number(Draw::collision)};
        const VolumeFlight varied =
            fly_through_volumes<Mask>(step.scene, interior.solids, path.ray, distance, path.weight.throughput, draws);
        if (varied.volume != kNone) {
            distance = varied.distance;
            anisotropy = varied.anisotropy;
            flight = {true, distance, weight_to(distance)};
        }
        if (has_any(Mask, kGraphs) && !has_any(Mask, kPhoton) && step.scene.glowing_volumes > 0)
            add_volume_glow(step, distance, draws, weight_to);
        flight.weight *= varied.weight;
        if (flight.weight == vec3(0) || (flight.scattered && !step.may_bounce())) return true;
    }
    path.weight.throughput *= flight.weight;
    if (!flight.scattered || has_any(Mask, kPhoton)) return flight.scattered;

    const PathVertex vertex{path.ray.origin + path.ray.direction * distance, vec3(0), 0, interior.solids};
    const PhaseFunction phase{path.ray.direction, anisotropy};
    if (!is_in_subsurface) {
        consult_guide(step, vertex);
        sample_direct_light(step, vertex, phase);
    }
    bounce(step, vertex, phase, path.cone_width_at(distance), !is_in_subsurface);
    return true;
}

}  // namespace blitray
