// Denoising alpha: one minus that is made a grey picture, which any denoiser takes. The buffers may hold several
// pictures.
#pragma once

#include "kernels/film/auxiliary_pixels.h"
#include "kernels/film/film.h"

namespace blitray {

struct ClearnessJob {
    DeviceSpan<const DevelopedPixel> noisy;
    DeviceSpan<const SurfacePixel> surfaces;
    DeviceSpan<DevelopedPixel> clearness;
    DeviceSpan<SurfacePixel> guides;
};

BLITRAY_FN void run_pixel(const ClearnessJob& job, uint32_t pixel) {
    const DevelopedPixel own = job.noisy[pixel];
    const float alpha = own.color.w;
    constexpr float kUnevenness = 3;  // a shadow's samples weigh by their light
    // By the rule of succession, so that a few samples that all agree still leave some doubt.
    const float samples = max(static_cast<float>(own.samples), 1);
    const float chance = (samples * alpha + 1) / (samples + 2);
    job.clearness[pixel] = {vec4(vec3(1 - alpha), 1), kUnevenness * chance * (1 - chance) / samples, own.samples, 0};
    SurfacePixel guide = job.surfaces[pixel];
    guide.albedo = vec3(guide.backdrop);
    job.guides[pixel] = guide;
}

struct TakeAlphaJob {
    uint32_t width, height;
    DeviceSpan<const DevelopedPixel> noisy, clearness;
    DeviceSpan<DevelopedPixel> clean;
};

// What is wholly opaque or wholly clear all around stays exactly so.
BLITRAY_FN void run_pixel(const TakeAlphaJob& job, uint32_t pixel) {
    constexpr int kReach = 3;
    const uint32_t inside = pixel % (job.width * job.height);
    float least = 1;
    float most = 0;
    for (int dy = -kReach; dy <= kReach; ++dy) {
        for (int dx = -kReach; dx <= kReach; ++dx) {
            const uint32_t other = nearest_pixel(static_cast<int>(inside % job.width) + dx,
                                                 static_cast<int>(inside / job.width) + dy, job.width, job.height);
            least = min(least, job.noisy[pixel - inside + other].color.w);
            most = max(most, job.noisy[pixel - inside + other].color.w);
        }
    }
    job.clean[pixel].color.w = clamp(1 - average(vec3(job.clearness[pixel].color)), least, most);
}

}  // namespace blitray
