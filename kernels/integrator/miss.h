// The stage for a ray that leaves the scene.
#pragma once

#include "kernels/integrator/mis.h"
#include "kernels/integrator/step.h"
#include "kernels/lights/distant.h"

namespace blitray {

// What a ray that leaves the scene sees.
template <Features Mask>
BLITRAY_FN vec3 distant_radiance(const RenderView& view, const Path& path) {
    const SceneView& scene = view.scene;
    if (path.from_camera() && view.settings.backdrop != Backdrop::environment) {
        return view.settings.backdrop == Backdrop::color ? view.settings.backdrop_color : vec3(0);
    }
    if (path.ray.t_max == 0) return vec3(0);  // outside a lens's picture
    const LightSample sky = environment_towards<Mask>(scene, path.ray.direction, path.facts_at(kFar));
    vec3 radiance =
        sky.radiance * found_light_weight(view.settings, path.weight.pdf, sky.pdf * scene.environment.probability);
    for (size_t i = 0; i < scene.suns.size(); ++i) {
        const Light& sun = scene.suns[i];
        if (!within_sun(sun, path.ray.direction)) continue;
        if (path.from_camera() && (bit_cast<LampLight>(sun).flags & kLampHidden) != 0) continue;
        radiance += sun_radiance(sun) *
                    found_light_weight(view.settings, path.weight.pdf, cone_pdf(sun.outer_versine) * sun.probability);
    }
    return radiance;
}

template <Features Mask>
BLITRAY_FN void shade_miss(Step<Mask>& step) {
    Path& path = step.path;
    const bool has_distant_light = step.scene.local_light_probability < 1;
    if (has_distant_light || path.from_camera())
        add_radiance(step.settings, path, distant_radiance<Mask>(step.view, path));
    if (path.from_camera() && step.settings.backdrop == Backdrop::transparent) step.count_as(&FilmCount::transparent);
}

}  // namespace blitray
