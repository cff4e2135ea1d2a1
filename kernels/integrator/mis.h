// A path gets light in two ways: its ray runs into it, or a light sample finds it. Multiple importance sampling (MIS)
// weighs the two by the power heuristic (Veach and Guibas 1995).
#pragma once

#include "kernels/integrator/path.h"
#include "kernels/lights/light_sample.h"

namespace blitray {

BLITRAY_FN float power_heuristic(float own_pdf, float other_pdf) { return 1 / (1 + square(other_pdf / own_pdf)); }

// Photons bring the light of what is sampled more densely than this: a single light that is under 14 degrees wide.
BLITRAY_FN bool is_small_light(float light_pdf) { return light_pdf > 20; }

// The weight of light that the ray ran into.
BLITRAY_FN float found_light_weight(const PathSettings& settings, float ray_pdf, float light_pdf) {
    if (ray_pdf < 0) return is_small_light(light_pdf) ? 0 : 1;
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

}  // namespace blitray
