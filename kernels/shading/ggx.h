// The GGX microfacet distribution, in a frame where the surface faces +Z.
#pragma once

#include "kernels/sampling/warp.h"

namespace blitray {

// Below this alpha a surface is a perfect mirror.
constexpr float kSmoothAlpha = 5e-4f;

struct Ggx {
    float alpha_x, alpha_y;

    BLITRAY_FN bool smooth() const { return alpha_x < kSmoothAlpha; }

    BLITRAY_FN float density(vec3 h) const {
        return kInvPi / (alpha_x * alpha_y * square(square(h.x / alpha_x) + square(h.y / alpha_y) + square(h.z)));
    }

    // |w.z| * (1 + 2 * Smith's lambda), which stays finite at grazing angles.
    BLITRAY_FN float stretched_length(vec3 w) const { return length(vec3(alpha_x * w.x, alpha_y * w.y, w.z)); }

    // The density of the normals that wo sees, divided by dot(wo, h).
    BLITRAY_FN float visible_density(vec3 wo, vec3 h) const { return 2 * density(h) / (wo.z + stretched_length(wo)); }

    // The share of those that wi sees too: G2 / G1, height-correlated (Heitz 2014).
    BLITRAY_FN float unshadowed(vec3 wo, vec3 wi) const {
        const float length_o = stretched_length(wo);
        return fabsf(wi.z) * (wo.z + length_o) / (fabsf(wi.z) * length_o + wo.z * stretched_length(wi));
    }

    // Dupuy and Benyoub 2023, "Sampling Visible GGX Normals with Spherical Caps".
    BLITRAY_FN vec3 sample_visible(vec3 wo, vec2 u) const {
        const vec3 view = unit(vec3(alpha_x * wo.x, alpha_y * wo.y, wo.z));
        const vec3 h = sample_cone(u, 1 + view.z) + view;
        return unit(vec3(alpha_x * h.x, alpha_y * h.y, max(h.z, 1e-12f)));
    }
};

// As in KHR_materials_anisotropy: anisotropy roughens along the tangent alone.
BLITRAY_FN Ggx make_ggx(float roughness, float anisotropy = 0) {
    const float alpha = square(roughness);
    return {blend(alpha, 1.0f, square(anisotropy)), max(alpha, kSmoothAlpha)};
}

// Restores the light that leaves after several bounces, by scaling the first (after Turquin 2019). `albedo` is
// that of one bounce with a Fresnel factor of 1. Each further bounce loses by the mean factor again.
BLITRAY_FN vec3 multiple_scattering_gain(vec3 mean_fresnel, float albedo) {
    return 1.0f / (1.0f - mean_fresnel * (1 - albedo));
}

}  // namespace blitray
