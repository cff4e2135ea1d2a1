// The stage that takes a vertex's caustics from the photon map. Those are the paths from a small light over mirrors and
// smooth glass alone, of which the first is a caster's. The camera's path leaves out just these.
#pragma once

#include "kernels/caustics/map.h"
#include "kernels/integrator/sorting.h"
#include "kernels/sampling/distribution.h"
#include "kernels/shading/bsdf.h"

namespace blitray {

template <Features Mask, class Scatterer>
BLITRAY_FN void add_caustics(Step<Mask>& step, const PathVertex& vertex, const Scatterer& scatterer) {
    if (!step.has_photons()) return;
    Path& path = step.path;
    const auto [irradiance, photon] = gather_photons(step.view.caustics.map, vertex.position, vertex.normal);
    const uint32_t bounces = path.history.bounces + 1 + photon.bounces;
    if (irradiance == vec3(0) || bounces > step.settings.bounces) return;
    constexpr float kLeastCosine = 0.02f;  // the photon may have landed on another facet
    const vec3 reflected = scatterer.evaluate(photon.from).value / max(dot(photon.from, vertex.normal), kLeastCosine);
    const vec3 radiance = clamped(step.settings, path.weight.throughput * reflected * irradiance, bounces);
    path.light.radiance += radiance;
    if (!step.sorts_light()) return;
    LightTag tag = tag_towards(path, vertex, scatterer, photon.from, false);
    tag.group = static_cast<uint8_t>(photon.light_group);
    add_sorted(step.view, path.light.pixel, tag, radiance);
}

// For the path's next ray. `has_gathered` tells whether this vertex took photons from that ray's side.
template <Features Mask>
BLITRAY_FN void leave_to_photons(Step<Mask>& step, const ScatterSample& sample, bool has_gathered) {
    Path& path = step.path;
    if (sample.kind != Scattering::mirror) {
        path.aids.has_gathered = has_gathered && sample.kind == Scattering::rough ? 1 : 0;
    } else if (path.aids.has_gathered != 0 && !sample.is_straight &&
               outcome_probability(step.view.caustics.casters.colliders, step.collider) > 0) {
        path.weight.pdf = kFoundByPhotons;
        path.history.mis_normal = kNoDirection;
    }
}

// A Bsdf as a photon meets it.
struct AdjointBsdf {
    const Bsdf<true>& bsdf;

    BLITRAY_FN static vec3 receiver_normal() { return vec3(0); }

    BLITRAY_FN ScatterSample sample(vec2 u, float u_side, Unguided /*guide*/) const {
        ScatterSample sample = bsdf.sample(u, u_side);
        if (sample.kind != Scattering::mirror) return {};
        sample.weight *= bsdf.adjoint_factor(sample.direction);
        return sample;
    }
};

}  // namespace blitray
