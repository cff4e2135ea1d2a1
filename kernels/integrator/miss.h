// The stage for a ray that leaves the scene.
#pragma once

#include "kernels/integrator/mis.h"
#include "kernels/integrator/sorting.h"
#include "kernels/integrator/step.h"
#include "kernels/lights/distant.h"

namespace blitray {

// Calls `take` with each light that a ray which leaves the scene sees, and its source.
template <Features Mask, class Take>
BLITRAY_FN void for_each_distant_light(const RenderView& view, const Path& path, Take take) {
    const SceneView& scene = view.scene;
    if (path.from_camera() && view.settings.backdrop != Backdrop::environment) {
        if (view.settings.backdrop == Backdrop::color) take(view.settings.backdrop_color, kEnvironmentSource);
        return;
    }
    if (path.ray.t_max == 0) return;  // outside a lens's picture
    const LightSample sky = environment_towards<Mask>(scene, path.ray.direction, path.facts_at(kFar));
    take(sky.radiance * found_light_weight(view.settings, path.weight.pdf, sky.pdf * scene.environment.probability),
         kEnvironmentSource);
    for (size_t i = 0; i < scene.suns.size(); ++i) {
        const Light& sun = scene.suns[i];
        if (!within_sun(sun, path.ray.direction)) continue;
        if (path.from_camera() && (bit_cast<LampLight>(sun).flags & kLampHidden) != 0) continue;
        take(sun_radiance(sun) *
                 found_light_weight(view.settings, path.weight.pdf, cone_pdf(sun.outer_versine) * sun.probability),
             sun_source(scene, i));
    }
}

template <Features Mask>
BLITRAY_FN vec3 distant_radiance(const RenderView& view, const Path& path) {
    vec3 sum(0);
    for_each_distant_light<Mask>(view, path, [&](vec3 radiance, size_t /*source*/) { sum += radiance; });
    return sum;
}

// As much of a path as glass has passed in all colours becomes a camera's ray again. The tint that is left sees what
// is really there.
template <Features Mask>
BLITRAY_FN void see_through_glass(Step<Mask>& step) {
    Path& path = step.path;
    if (!has_any(Mask, kLayers) || !path.has(kThroughGlass)) return;
    vec3& throughput = path.weight.throughput;
    const float clear = saturate(-max_component(-throughput));
    const bool is_clear = step.sampler.number(Draw::mix) < clear;
    throughput = is_clear ? vec3(1) : (throughput - clear) / (1 - clear);
    if (is_clear) path.ray.key = ray_key(path.ray.key, kRayCamera);
}

template <Features Mask>
BLITRAY_FN void shade_miss(Step<Mask>& step) {
    Path& path = step.path;
    if (has_any(Mask, kLayers) && step.settings.backdrop != Backdrop::environment) see_through_glass(step);
    const bool has_distant_light = step.scene.local_light_probability < 1;
    if (step.sorts_light()) {
        for_each_distant_light<Mask>(step.view, path,
                                     [&](vec3 radiance, size_t source) { add_radiance(step, radiance, source); });
    } else if (has_distant_light || path.from_camera()) {
        add_radiance(step, distant_radiance<Mask>(step.view, path), kEnvironmentSource);
    }
    if (path.from_camera() && step.settings.backdrop == Backdrop::transparent) step.count_as(&FilmCount::transparent);
}

}  // namespace blitray
