// How a path gains light: by running into it, or by a light sample. The two are combined by the power heuristic
// (Veach and Guibas 1995).
#pragma once

#include "kernels/integrator/path.h"
#include "kernels/shading/microfacet.h"

namespace blitray {

BLITRAY_FN float power_heuristic(float own_pdf, float other_pdf) { return 1 / (1 + square(other_pdf / own_pdf)); }

// The weight of light that the ray ran into.
BLITRAY_FN float found_light_weight(const PathSettings& settings, float ray_pdf, float light_pdf) {
    if (ray_pdf == 0 || light_pdf == 0 || settings.light_sampling == LightSampling::bsdf) return 1;
    return settings.light_sampling == LightSampling::lights ? 0 : power_heuristic(ray_pdf, light_pdf);
}

BLITRAY_FN float sampled_light_weight(const PathSettings& settings, const LightSample& light, float ray_pdf) {
    if (light.singular || settings.light_sampling == LightSampling::lights) return 1;
    return settings.light_sampling == LightSampling::bsdf ? 0 : power_heuristic(light.pdf, ray_pdf);
}

// The opt-in clamp spares direct light.
BLITRAY_FN vec3 clamped(const PathSettings& settings, vec3 radiance, uint32_t bounces) {
    const float peak = max_component(radiance);
    return settings.clamp > 0 && bounces > 1 && peak > settings.clamp ? radiance * (settings.clamp / peak) : radiance;
}

BLITRAY_FN void gain(const PathSettings& settings, Path& path, vec3 radiance) {
    path.light.radiance += clamped(settings, path.weight.throughput * radiance, path.history.bounces);
}

// What a ray that leaves the scene sees.
BLITRAY_FN vec3 distant_radiance(const RenderView& view, const Path& path) {
    const SceneView& scene = view.scene;
    if (path.from_camera() && view.settings.backdrop != Backdrop::environment) {
        return view.settings.backdrop == Backdrop::color ? view.settings.backdrop_color : vec3(0);
    }
    const LightSample sky = environment_towards(scene, path.ray.direction);
    vec3 radiance =
        sky.radiance * found_light_weight(view.settings, path.weight.pdf, sky.pdf * scene.environment.probability);
    for (size_t i = 0; i < scene.suns.size(); ++i) {
        const Light& sun = scene.suns[i];
        if (!within_sun(sun, path.ray.direction)) continue;
        radiance += sun_radiance(sun) *
                    found_light_weight(view.settings, path.weight.pdf, cone_pdf(sun.outer_versine) * sun.probability);
    }
    return radiance;
}

template <bool FlatLights>
BLITRAY_FN void gain_emission(const RenderView& view, Path& path, const Collider& collider, uint32_t primitive,
                              const Surface& surface) {
    const Material& material = view.scene.materials[collider.material];
    const vec3 radiance = FlatLights ? even_emission(material, surface, -path.ray.direction)
                                     : emitted(view.scene, material, surface, -path.ray.direction);
    if (max_component(radiance) == 0) return;
    const float light_pdf = path.weight.pdf == 0 ? 0
                                                 : emitter_sample_pdf<FlatLights>(
                                                       view.scene, view.settings.light_selection, path.last_vertex(),
                                                       collider, primitive, surface.position, surface.normal);
    gain(view.settings, path, radiance * found_light_weight(view.settings, path.weight.pdf, light_pdf));
}

template <bool FlatLights>
BLITRAY_FN LightSample draw_light(const RenderView& view, const Sampler& sampler, const Receiver& receiver) {
    return sample_lights<FlatLights>(view.scene, view.settings.light_selection, receiver, sampler.point(Draw::light),
                                     [&] { return sampler.number(Draw::light_choice); });
}

BLITRAY_FN Ray ray_to_light(vec3 origin, const LightSample& light, uint32_t key) {
    const float distance = length(light.target - origin);
    if (light.distant || !(distance > 0)) return {origin, light.distant ? kFar : 0, light.direction, key};
    return {origin, distance * (1 - 8 * kEpsilon), (light.target - origin) / distance, key};
}

}  // namespace blitray
