// Lookup tables of the material model. src/pack/tables computes them when the project is built.
#pragma once

#include "kernels/math.h"

namespace blitray {

constexpr int kTableSize = 32;  // along cosine and roughness
constexpr int kIorSteps = 24;
constexpr int kAnisotropySteps = 12;
constexpr int kAzimuthSteps = 10;
constexpr int kWavelengths = 32;
constexpr float kLargestIorAxis = 0.85f;  // an index of refraction of 6.2

// Each plane is indexed [roughness][sqrt(cosine of the view angle)].
template <class T>
using AlbedoPlane = T[kTableSize][kTableSize];

struct ShadingTables {
    float srgb_to_linear[256];
    // The share of light that GGX reflects in one bounce with a Fresnel factor of 1, and the mean of Schlick's
    // weight over it.
    AlbedoPlane<vec2> ggx;
    // The mean of dielectric_edge_weight over the same.
    AlbedoPlane<float> dielectric[kIorSteps];
    // The share that glass reflects or refracts in one bounce, as the factors of 1 and of its reflectance head-on and
    // at the edge; entering, then leaving.
    AlbedoPlane<vec3> glass[2][kIorSteps];
    // As ggx's first, by [strength][azimuth_axis].
    AlbedoPlane<float> anisotropic[kAnisotropySteps][kAzimuthSteps];
    AlbedoPlane<float> sheen;
    // The colour of each band of wavelength_at. Their mean is white.
    vec3 wavelength_color[kWavelengths];
};

// In nanometres; even steps of `position` in [0, 1] are even steps of frequency.
BLITRAY_FN float wavelength_at(float position) { return 1 / blend(1 / 680.0f, 1 / 410.0f, position); }

// Where an index of refraction (or its inverse) lies on the tables' axis, from 0 to 1.
BLITRAY_FN float ior_axis(float eta) { return sqrtf(fabsf(eta - 1) / (eta + 1)) / kLargestIorAxis; }

// Takes the squared sine of the view's angle to the tangent. Albedo changes fastest across the tangent.
BLITRAY_FN float azimuth_axis(float sine2) { return sqrtf(safe_sqrt(1 - sine2)); }

// Linear interpolation over `count` entries that span [0, 1].
template <class Entry>
BLITRAY_FN auto interpolate_table(int count, float position, Entry entry) {
    const float scaled = saturate(position) * static_cast<float>(count - 1);
    const float lower = min(floorf(scaled), static_cast<float>(count - 2));
    const int index = static_cast<int>(lower);
    return blend(entry(index), entry(index + 1), scaled - lower);
}

template <class T>
BLITRAY_FN T look_up(const AlbedoPlane<T>& plane, float roughness, float cosine) {
    const float column = safe_sqrt(cosine);
    return interpolate_table(kTableSize, roughness, [&](int row) {
        return interpolate_table(kTableSize, column, [&](int i) { return plane[row][i]; });
    });
}

template <class T>
BLITRAY_FN T look_up(const AlbedoPlane<T> (&planes)[kIorSteps], float eta, float roughness, float cosine) {
    return interpolate_table(kIorSteps, ior_axis(eta), [&](int i) { return look_up(planes[i], roughness, cosine); });
}

BLITRAY_FN vec4 decode_srgb8(const ShadingTables& tables, uint32_t rgba) {
    return {tables.srgb_to_linear[rgba & 0xffu], tables.srgb_to_linear[rgba >> 8 & 0xffu],
            tables.srgb_to_linear[rgba >> 16 & 0xffu], static_cast<float>(rgba >> 24) * (1.0f / 255)};
}

}  // namespace blitray
