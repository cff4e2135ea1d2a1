// Blends the frames before into one of few samples, where they show the same surface (Schied et al. 2017).
#pragma once

#include "kernels/film/auxiliary_pixels.h"
#include "kernels/film/film.h"
#include "kernels/integrator/camera.h"

namespace blitray {

struct HistoryFrame {
    Camera camera;
    glm::uvec2 size;
    DeviceSpan<const DevelopedPixel> pixels;
    DeviceSpan<const SurfacePixel> surfaces;
};

struct HistoryJob {
    HistoryFrame now, before;
    DeviceSpan<DevelopedPixel> blended;
};

// Colour, variance and samples, each times the share of the taps that show the point.
struct Recalled {
    vec4 color{0};
    float variance = 0;
    float samples = 0;
    float share = 0;
};

BLITRAY_FN Recalled recall(const HistoryFrame& frame, vec3 point, vec3 normal) {
    Recalled sum;
    const vec2 place = picture_point(frame.camera, point - frame.camera.position) * vec2(frame.size) - 0.5f;
    if (!(min(place.x, place.y) > -1 && max(place.x, place.y) < 1e6f)) return sum;
    for (int tap = 0; tap < 4; ++tap) {
        const vec2 corner = glm::floor(place) + vec2(tap & 1, tap >> 1);
        const glm::uvec2 at = glm::ivec2(corner);
        if (at.x >= frame.size.x || at.y >= frame.size.y) continue;
        const SurfacePixel surface = frame.surfaces[at.y * frame.size.x + at.x];
        const Ray ray = camera_ray(frame.camera, (corner + 0.5f) / vec2(frame.size), vec2(0), 0, 0);
        const float apart = dot(ray.origin + ray.direction * surface.distance - point, normal);
        if (!(fabsf(apart) < 0.02f * surface.distance && dot(surface.normal, normal) > 0.7f)) continue;
        const float weight = (1 - fabsf(place.x - corner.x)) * (1 - fabsf(place.y - corner.y));
        const DevelopedPixel then = frame.pixels[at.y * frame.size.x + at.x];
        sum = {sum.color + then.color * weight, sum.variance + then.variance * weight,
               sum.samples + static_cast<float>(then.samples) * weight, sum.share + weight};
    }
    return sum;
}

BLITRAY_FN void run_pixel(const HistoryJob& job, uint32_t pixel) {
    constexpr float kMostSamples = 8;  // more would make highlights trail
    const HistoryFrame& now = job.now;
    DevelopedPixel own = now.pixels[pixel];
    const SurfacePixel surface = now.surfaces[pixel];
    const vec2 place = (vec2(pixel % now.size.x, pixel / now.size.x) + 0.5f) / vec2(now.size);
    const Ray ray = camera_ray(now.camera, place, vec2(0), 0, 0);
    const Recalled then = recall(job.before, ray.origin + ray.direction * surface.distance, surface.normal);
    const auto samples = static_cast<float>(own.samples);
    const float earlier = min(then.samples, kMostSamples) * saturate(1 - (samples - 1) / (2 * kMostSamples));
    if (then.share > 0.01f && earlier > 0.01f) {
        const float share = earlier / (earlier + samples);
        const vec4 color = then.color / then.share;
        const float variance = own.samples > 3 ? own.variance : square(luminance(own.color - color)) / max(samples, 1);
        own.variance = square(1 - share) * variance + square(share) * then.variance / then.share;
        own.color = blend(own.color, color, share);
        own.samples += static_cast<uint32_t>(floorf(earlier + 0.5f));
    }
    job.blended[pixel] = own;
}

}  // namespace blitray
