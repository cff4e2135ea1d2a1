// Gradient noise in one to four dimensions (Perlin 2002), and its fractal sums (Musgrave, in Ebert et al. 2003).
#pragma once

#include "kernels/graph/hashes.h"

namespace blitray {

// The offset's dot product with one of a few gradients, which `bits` choose.
template <uint32_t Dimensions>
BLITRAY_FN float lattice_slope(uint32_t bits, vec4 d) {
    const auto with_sign = [&](float x, uint32_t bit) { return (bits & bit) != 0 ? -x : x; };
    const uint32_t h = bits % (Dimensions == 4 ? 32 : 16);
    if constexpr (Dimensions == 1) {
        return with_sign(d.x * static_cast<float>(h % 8 + 1), 8);
    } else if constexpr (Dimensions == 2) {
        return with_sign(h % 8 < 4 ? d.x : d.y, 1) + 2 * with_sign(h % 8 < 4 ? d.y : d.x, 2);
    } else if constexpr (Dimensions == 3) {
        const float last = h == 12 || h == 14 ? d.x : d.z;
        return with_sign(h < 8 ? d.x : d.y, 1) + with_sign(h < 4 ? d.y : last, 2);
    } else {
        return with_sign(h < 24 ? d.x : d.y, 1) + with_sign(h < 16 ? d.y : d.z, 2) + with_sign(h < 8 ? d.z : d.w, 4);
    }
}

template <uint32_t Dimensions>
BLITRAY_FN float lattice_noise(vec4 point) {
    const vec4 cell = glm::floor(first_parts(point, Dimensions));
    const vec4 inside = first_parts(point, Dimensions) - cell;
    const vec4 fade = inside * inside * inside * (inside * (inside * 6.0f - 15.0f) + 10.0f);
    const glm::uvec4 keys = lattice_keys(cell);
    float sum = 0;
    BLITRAY_NO_UNROLL
    for (uint32_t w = 0; w < (Dimensions == 4 ? 2 : 1); ++w) {
        BLITRAY_UNROLL
        for (uint32_t i = 0; i < (Dimensions < 3 ? 1u << Dimensions : 8); ++i) {
            const glm::uvec4 corner(i & 1, i >> 1 & 1, i >> 2, w);
            float weight = 1;
            BLITRAY_UNROLL
            for (int axis = 0; axis < int{Dimensions}; ++axis)
                weight *= corner[axis] != 0 ? fade[axis] : 1 - fade[axis];
            sum += weight * lattice_slope<Dimensions>(lookup3(keys + corner, Dimensions), inside - vec4(corner));
        }
    }
    return sum;
}

// The factors bring it to about [-1, 1].
BLITRAY_COLD_FN float signed_noise(vec4 point, uint32_t dimensions) {
    if (dimensions == 3) return 0.982f * lattice_noise<3>(point);
    if (dimensions == 2) return 0.6616f * lattice_noise<2>(point);
    return dimensions == 1 ? 0.25f * lattice_noise<1>(point) : 0.8344f * lattice_noise<4>(point);
}

enum class Fractal : uint32_t { fbm, multifractal, hetero_terrain, hybrid_multifractal, ridged_multifractal };

struct alignas(16) NoiseSettings {
    uint32_t dimensions;
    Fractal fractal;
    uint32_t is_normalized;
    uint32_t is_colored;
};

struct NoiseInputs {
    vec4 point;
    float detail, roughness, lacunarity, offset, gain, distortion;
};

constexpr float kMostDetail = 15;

// A fraction of `detail` fades in one more octave.
BLITRAY_FN float fractal_sum(const NoiseSettings& settings, const NoiseInputs& in, vec4 point) {
    const Fractal fractal = settings.fractal;
    const float detail = clamp(in.detail, 0, kMostDetail);
    const int last = static_cast<int>(fractal == Fractal::ridged_multifractal ? detail : ceilf(detail));
    const bool is_normalized = fractal == Fractal::fbm && settings.is_normalized != 0;
    float sum = fractal == Fractal::multifractal ? 1 : 0;
    float amplitude = 1;
    float amplitudes = 0;
    float weight = 1;
    float result = 0;
    for (int octave = 0; octave <= last; ++octave) {
        const float n = signed_noise(point, settings.dimensions);
        switch (fractal) {
            case Fractal::fbm: sum += amplitude * n; break;
            case Fractal::multifractal: sum *= 1 + amplitude * n; break;
            case Fractal::hetero_terrain: sum += (n + in.offset) * amplitude * (octave == 0 ? 1 : sum); break;
            case Fractal::hybrid_multifractal:
                weight = weight > 1e-3f ? min(weight, 1) * (n + in.offset) * amplitude : 0;
                sum += weight;
                weight *= in.gain;
                break;
            case Fractal::ridged_multifractal:
                weight *= square(in.offset - fabsf(n));
                sum += weight * amplitude;
                weight = saturate(weight * in.gain);
                break;
        }
        amplitudes += amplitude;
        result = blend(result, is_normalized ? 0.5f + 0.5f * sum / amplitudes : sum,
                       min(detail + 1 - static_cast<float>(octave), 1));
        amplitude *= max(in.roughness, 0);
        point *= in.lacunarity;
    }
    return result;
}

// Far from the origin, where the noise is another.
BLITRAY_FN vec4 noise_shift(uint32_t seed, uint32_t dimensions) {
    const auto along = [&](uint32_t axis) {
        return axis < dimensions ? 100 + 100 * random_number(vec4(seed, axis, 0, 0), dimensions == 1 ? 1 : 2) : 0;
    };
    return {along(0), along(1), along(2), along(3)};
}

BLITRAY_FN vec3 noise_color(const NoiseSettings& settings, const NoiseInputs& in) {
    const uint32_t dimensions = settings.dimensions;
    vec4 point = in.point;
    BLITRAY_NO_UNROLL
    for (uint32_t axis = 0; in.distortion != 0 && axis < dimensions; ++axis) {
        point += vec4(axis == 0, axis == 1, axis == 2, axis == 3) *
                 (in.distortion * signed_noise(in.point + noise_shift(axis, dimensions), dimensions));
    }
    vec3 color(0);
    BLITRAY_NO_UNROLL
    for (uint32_t i = 0; i < (settings.is_colored != 0 ? 3 : 1); ++i) {
        const float value =
            fractal_sum(settings, in, i == 0 ? point : point + noise_shift(dimensions + i - 1, dimensions));
        color = {i == 0 ? value : color.x, i <= 1 ? value : color.y, value};
    }
    return color;
}

}  // namespace blitray
