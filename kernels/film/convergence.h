// Which pixels are clean enough to get no more samples.
#pragma once

#include "kernels/film/film.h"

namespace blitray {

// Of the pixels that have just `samples`, makes those inactive that are below the noise level.
struct NoiseJob {
    uint32_t width, height;
    DeviceSpan<const DevelopedPixel> pixels;
    uint32_t samples;
    float level;
    DeviceSpan<uint8_t> active;
};

// The standard error of a pixel's luminance over its root, which is about how much of it a display shows.
BLITRAY_FN float visible_noise(const DevelopedPixel& pixel) {
    constexpr float kDarkest = 0.01f;
    const float light = luminance(pixel.color) + kDarkest;
    return sqrtf(pixel.variance) / (light < 1 ? sqrtf(light) : light);
}

// A pixel goes on while its neighbourhood is noisy. Were it to stop on its own samples, the pixels that have not met
// a rare bright path yet would stop first, and the picture would darken.
BLITRAY_FN void run_pixel(const NoiseJob& job, uint32_t pixel) {
    constexpr int kReach = 2;
    const DevelopedPixel own = job.pixels[pixel];
    if (own.samples + own.nonfinite != job.samples) return;
    float sum = 0;
    for (int dy = -kReach; dy <= kReach; ++dy) {
        for (int dx = -kReach; dx <= kReach; ++dx) {
            sum += square(visible_noise(
                job.pixels[nearest_pixel(static_cast<int>(pixel % job.width) + dx,
                                         static_cast<int>(pixel / job.width) + dy, job.width, job.height)]));
        }
    }
    const float noise = max(sqrtf(sum) / (2 * kReach + 1), visible_noise(own));
    if (noise <= job.level) job.active[pixel] = 0;
}

}  // namespace blitray
