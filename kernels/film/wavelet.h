// An edge-avoiding a-trous wavelet filter (Dammertz et al. 2010), guided by variance as in SVGF (Schied et al. 2017).
#pragma once

#include "kernels/film/auxiliary_pixels.h"
#include "kernels/film/film.h"

namespace blitray {

constexpr int kWaveletPasses = 5;

// `from` and `to` hold light without the albedo, and the variance of its luminance.
struct WaveletBuffers {
    uint32_t width, height;
    DeviceSpan<const DevelopedPixel> noisy;
    DeviceSpan<const SurfacePixel> surfaces;
    DeviceSpan<Float4> edges;  // normal and distance
    DeviceSpan<Float4> from, to;
};

struct StartWaveletJob : WaveletBuffers {};

struct WaveletJob : WaveletBuffers {
    int step;                           // between taps
    DeviceSpan<DevelopedPixel> result;  // on the last pass, in place of `to`
};

// What the light is divided by. The floor stands for reflections, which a dark colour does not dim.
BLITRAY_FN vec3 albedo_divisor(const SurfacePixel& surface) { return surface.albedo + 0.04f; }

BLITRAY_FN Float4 to_float4(vec3 v, float w) { return {v.x, v.y, v.z, w}; }

// A pixel with few samples may have missed the light that its neighbours found, so variances are pooled.
BLITRAY_FN void run_pixel(const StartWaveletJob& job, uint32_t pixel) {
    constexpr uint32_t kLeastSamplesForVariance = 4;
    const int x = static_cast<int>(pixel % job.width);
    const int y = static_cast<int>(pixel / job.width);
    vec3 sums(0);  // of variance, luminance and its square
    for (int i = 0; i < 9; ++i) {
        const uint32_t other = nearest_pixel(x + i % 3 - 1, y + i / 3 - 1, job.width, job.height);
        const float albedo = luminance(albedo_divisor(job.surfaces[other]));
        const float light = luminance(job.noisy[other].color) / albedo;
        sums += vec3(job.noisy[other].variance / square(albedo), light, square(light)) * (1.0f / 9);
    }
    const SurfacePixel surface = job.surfaces[pixel];
    const DevelopedPixel own = job.noisy[pixel];
    const float variance = own.samples < kLeastSamplesForVariance ? max(sums.z - square(sums.y), 0) : sums.x;
    job.edges[pixel] = to_float4(surface.normal, surface.distance);
    job.to[pixel] = to_float4(vec3(own.color) / albedo_divisor(surface), variance);
}

BLITRAY_FN void run_pixel(const WaveletJob& job, uint32_t pixel) {
    constexpr float kLightTolerance = 4;  // in standard deviations
    constexpr float kNormalSharpness = 16;
    const int x = static_cast<int>(pixel % job.width);
    const int y = static_cast<int>(pixel / job.width);
    const vec4 own = to_vec4(job.from[pixel]);
    const vec4 edge = to_vec4(job.edges[pixel]);
    // The gentler side of each axis, since the other may be across an edge.
    const auto slope = [&](int dx, int dy) {
        return min(fabsf(job.edges[nearest_pixel(x + dx, y + dy, job.width, job.height)].w - edge.w),
                   fabsf(job.edges[nearest_pixel(x - dx, y - dy, job.width, job.height)].w - edge.w));
    };
    const float per_distance =
        1 / (2 * static_cast<float>(job.step) * (slope(1, 0) + slope(0, 1)) + 0.01f * edge.w + 1e-20f);

    // A pixel on an edge has a mean of normals, and is like none of its neighbours. The noisier it is, the less that
    // counts, or edges would be speckled.
    const float mixed = edge.w > 0 ? 200 * saturate(50 * (1 - length(vec3(edge)))) * own.w : 0;

    vec4 sum(0);
    float total = 0;
    float variances = 0;
    BLITRAY_UNROLL
    for (int i = 0; i < 25; ++i) {
        const int dx = i % 5 - 2;
        const int dy = i / 5 - 2;
        const uint32_t column = x + dx * job.step;
        const uint32_t row = y + dy * job.step;
        if (column >= job.width || row >= job.height) continue;
        const vec4 other = to_vec4(job.from[row * job.width + column]);
        const vec4 apart = to_vec4(job.edges[row * job.width + column]) - edge;
        const auto spline = [](int d) { return d == 0 ? 6.0f : (d * d == 1 ? 4.0f : 1.0f); };
        // Both variances count, so that a bright outlier gives its neighbours as much as it takes from them.
        const float noise = kLightTolerance * sqrtf(0.5f * (own.w + other.w)) + 1e-20f;
        const float strictness = 1 / (1 + mixed / (square(min(luminance(own), luminance(other))) + 1e-20f));
        const float weight =
            spline(dx) * spline(dy) *
            expf(-fabsf(luminance(other - own)) / noise -
                 strictness * (fabsf(apart.w) * per_distance + kNormalSharpness * length_squared(apart)));
        sum += vec4(vec3(other), other.w * weight) * weight;
        variances += other.w * weight;
        total += weight;
    }
    if (job.result.empty()) {
        // The taps are not independent after the first pass. Were they taken to be, grids of outliers would stay.
        constexpr float kLeastKept = 0.15f;
        job.to[pixel] = to_float4(vec3(sum) / total, max(sum.w / square(total), kLeastKept * variances / total));
        return;
    }
    DevelopedPixel result = job.noisy[pixel];
    result.color = vec4(vec3(sum) / total * albedo_divisor(job.surfaces[pixel]), result.color.w);
    job.result[pixel] = result;
}

}  // namespace blitray
