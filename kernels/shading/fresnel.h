// Reflection and refraction at a smooth interface. `eta` is the far side's index over the near side's.
#pragma once

#include "kernels/tables.h"

namespace blitray {

BLITRAY_FN float schlick_weight(float cosine) {
    const float m = saturate(1 - cosine);
    return square(square(m)) * m;
}

BLITRAY_FN float normal_reflectance(float eta) { return square((eta - 1) / (eta + 1)); }

// Zero under total internal reflection.
BLITRAY_FN float refracted_cosine(float cosine, float eta) { return safe_sqrt(1 - (1 - square(cosine)) / square(eta)); }

// Amplitudes for light polarised across and along the plane of incidence.
BLITRAY_FN vec2 fresnel_amplitudes(float cos_i, float cos_t, float eta) {
    return {(cos_i - eta * cos_t) / (cos_i + eta * cos_t), (eta * cos_i - cos_t) / (eta * cos_i + cos_t)};
}

BLITRAY_FN float fresnel_dielectric(float cosine, float eta) {
    const float cos_t = refracted_cosine(cosine, eta);
    if (cos_t == 0) return 1;
    const vec2 r = fresnel_amplitudes(cosine, cos_t, eta);
    return 0.5f * dot(r, r);
}

// The exact curve rescaled to run from 0 head-on to 1 at the edge, so that glTF's tints can be put on it.
BLITRAY_FN float dielectric_edge_weight(float cosine, float eta) {
    const float f0 = normal_reflectance(eta);
    return saturate((fresnel_dielectric(cosine, eta) - f0) / (1 - f0));
}

BLITRAY_FN vec3 fresnel_conductor(float cosine, vec3 eta, vec3 k) {
    const float cos2 = square(cosine);
    const float sin2 = 1 - cos2;
    const vec3 real = eta * eta - k * k - sin2;
    const vec3 modulus = glm::sqrt(real * real + 4.0f * eta * eta * k * k);
    const vec3 twice_a_cos = 2 * cosine * glm::sqrt(glm::max(0.5f * (modulus + real), 0.0f));
    const vec3 across = (modulus + cos2 - twice_a_cos) / (modulus + cos2 + twice_a_cos);
    const vec3 sum = modulus * cos2 + square(sin2) + 1e-20f;
    return 0.5f * across * (1.0f + (sum - twice_a_cos * sin2) / (sum + twice_a_cos * sin2));
}

// wo points away from the surface, on the normal's side. Not for total internal reflection.
BLITRAY_FN vec3 refract_through(vec3 wo, vec3 normal, float eta) {
    const float cosine = dot(wo, normal);
    return normal * (cosine / eta - refracted_cosine(cosine, eta)) - wo / eta;
}

// Cauchy's law through the index at 587.6 nm, as in KHR_materials_dispersion.
BLITRAY_FN float dispersed_ior(float ior, float dispersion, float nanometres) {
    return max(ior + (ior - 1) * dispersion / 20 * (523655 / square(nanometres) - 1.5168f), 1);
}

// A film in air on a base that reflects `base_f0` head-on: Airy's sum, integrated over the spectrum.
BLITRAY_COLD_FN vec3 fresnel_thin_film(const ShadingTables& tables, float cosine, float film_ior, float nanometres,
                                       vec3 base_f0) {
    const float cos_film = refracted_cosine(cosine, film_ior);
    const vec2 top = fresnel_amplitudes(cosine, cos_film, film_ior);
    const float path_difference = 2 * film_ior * nanometres * cos_film;
    vec2 bottom[3];
    BLITRAY_UNROLL
    for (int c = 0; c < 3; ++c) {
        const float root = sqrtf(min(base_f0[c], 0.9999f));
        const float eta = (1 + root) / (1 - root) / film_ior;
        bottom[c] = fresnel_amplitudes(cos_film, refracted_cosine(cos_film, eta), eta);
    }
    vec3 sum(0);
    for (int band = 0; band < kWavelengths; ++band) {
        const float waves = path_difference / wavelength_at((static_cast<float>(band) + 0.5f) / kWavelengths);
        const float interference = 2 * cosf(2 * kPi * (waves - rintf(waves)));
        BLITRAY_UNROLL
        for (int c = 0; c < 3; ++c) {
            const vec2 both = top * bottom[c];
            const vec2 r = (top * top + bottom[c] * bottom[c] + both * interference) /
                           (1.000001f + both * both + both * interference);
            sum[c] += tables.wavelength_color[band][c] * (r.x + r.y);
        }
    }
    return glm::clamp(sum * (0.5f / kWavelengths), 0.0f, 1.0f);
}

}  // namespace blitray
