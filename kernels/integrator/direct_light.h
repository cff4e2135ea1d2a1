// The stage that samples a light from a vertex, and leaves a shadow ray to be traced.
#pragma once

#include "kernels/integrator/guiding.h"
#include "kernels/integrator/mis.h"
#include "kernels/integrator/sorting.h"
#include "kernels/integrator/step.h"
#include "kernels/lights/lights.h"
#include "kernels/media/transmittance.h"

namespace blitray {

template <Features Mask>
BLITRAY_FN LightSample draw_light(Step<Mask>& step, const Receiver& receiver) {
    return sample_lights<Mask>(
        step.scene, step.settings.light_selection, receiver, step.draws().light,
        [&] { return step.sampler.number(Draw::light_choice); }, time_of(step.path.ray.key), &step.sampled_light);
}

BLITRAY_FN Ray ray_to_light(vec3 origin, const LightSample& light, uint32_t key) {
    const float distance = length(light.target - origin);
    if (light.distant || !(distance > 0)) return {origin, light.distant ? kFar : 0, light.direction, key};
    return {origin, distance * (1 - 8 * kEpsilon), (light.target - origin) / distance, key};
}

template <Features Mask>
BLITRAY_FN void cast_shadow_ray(Step<Mask>& step, const PathVertex& vertex, const LightSample& light, vec3 radiance) {
    ShadowRay& shadow = step.result.shadow;
    shadow.ray = ray_to_light(vertex.origin_towards(light.direction), light, step.key_for(Draw::light, kRayShadow));
    if constexpr (has_any(Mask, kMedia | kVolumes)) {
        shadow.solids = vertex.crosses(light.direction) ? vertex.beyond : step.path.interior.solids;
        // With boundaries the ray may pass through several media, and they are left to whoever traces it.
        if (!step.scene.has(kBoundaries)) {
            if (radiance != vec3(0))
                radiance *= media_transmittance<Mask>(step.scene, shadow.solids, shadow.ray, shadow.ray.t_max);
        } else if (!shadow.solids.empty()) {
            shadow.ray.key = ray_key(shadow.ray.key, 0);  // see starts_in_solid
        }
    }
    shadow.radiance = radiance;
    step.result.casts_shadow = radiance != vec3(0);
}

// `scattered` is what the vertex does with light from the sample's direction.
template <Features Mask>
BLITRAY_FN void connect_to_light(Step<Mask>& step, const PathVertex& vertex, const LightSample& light,
                                 const LobeValue& scattered) {
    const float weight = sampled_light_weight(step.settings, light, scattered.pdf) / light.pdf;
    const vec3 radiance =
        clamped(step.settings, step.path.weight.throughput * scattered.value * light.radiance * weight,
                step.path.history.bounces + 1);
    cast_shadow_ray(step, vertex, light, step.is_guided() ? after_shadow_roulette(step, radiance) : radiance);
}

// A scatterer is a Bsdf, a Matte or a PhaseFunction.
template <Features Mask, class Scatterer>
BLITRAY_FN void sample_direct_light(Step<Mask>& step, const PathVertex& vertex, const Scatterer& scatterer) {
    const LightSample light = draw_light(step, {vertex.position, scatterer.receiver_normal()});
    if (!(light.pdf > 0)) return;
    connect_to_light(step, vertex, light, scatterer.evaluate(light.direction));
    if constexpr (has_any(Mask, kSortedLight)) {
        if (!step.sorts_light()) return;
        step.path.sorting.shadow = tag_towards(step.path, vertex, scatterer, light.direction, false);
        step.path.sorting.shadow.group = group_of(step.scene, source_of_light(step.scene, step.sampled_light));
    }
}

}  // namespace blitray
