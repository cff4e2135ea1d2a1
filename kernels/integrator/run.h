// run_pixel(job, pixel, trace) for every job. `trace` gives a ray's closest hit.
#pragma once

#include "kernels/integrator/display.h"
#include "kernels/integrator/survey.h"
#include "kernels/integrator/wavelet.h"

namespace blitray {

template <class Tracer>
BLITRAY_FN void run_pixel(const DevelopJob& job, uint32_t pixel, const Tracer& /*trace*/) {
    job.pixels[pixel] = develop(job.film, pixel, job.transparent_backdrop);
}

template <class Tracer>
BLITRAY_FN void run_pixel(const ExtractJob& job, uint32_t pixel, const Tracer& /*trace*/) {
    const int64_t start =
        job.top_row + pixel / job.width * job.row_stride + int64_t{pixel % job.width} * job.word_count;
    for (uint32_t i = 0; i < job.word_count; ++i) {
        const uint32_t word = job.source[size_t{pixel} * job.source_words + job.first_word + i];
        job.target[start + i] = word < job.names.size() ? job.names[word].node : word;
    }
}

// The standard error of a pixel's luminance over its root, which is about how much of it a display shows.
BLITRAY_FN float visible_noise(const DevelopedPixel& pixel) {
    constexpr float kDarkest = 0.01f;
    const float light = luminance(pixel.color) + kDarkest;
    return sqrtf(pixel.variance) / (light < 1 ? sqrtf(light) : light);
}

// A pixel goes on while its neighbourhood is noisy. Were it to stop on its own samples, the pixels that have not met
// a rare bright path yet would stop first, and the picture would darken.
template <class Tracer>
BLITRAY_FN void run_pixel(const NoiseJob& job, uint32_t pixel, const Tracer& /*trace*/) {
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
