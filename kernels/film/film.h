// The film sums samples in wide fixed point. Integer addition is associative, so the picture depends neither on the
// order in which paths end nor on how the samples are batched.
#pragma once

#include "kernels/atomics.h"
#include "kernels/span.h"

namespace blitray {

using FilmWord = AtomicWord;

// Red, green, blue and squared luminance, each from 2^-40 to 2^40.
struct alignas(32) FilmSum {
    FilmWord fraction[4];
    FilmWord whole[4];
};

struct alignas(16) FilmCount {
    uint32_t samples;
    uint32_t transparent;  // of those, how many saw a transparent background or a holdout
    uint32_t caught;       // and how many a shadow catcher
    uint32_t nonfinite;    // not among the samples
};

// A shadow catcher shows the backdrop, darkened by the light that it receives over what it would without shadows.
enum CatcherLayer : uint32_t { kCatcherLit, kCatcherUnshadowed, kCatcherBackdrop, kCatcherLayers };

// By what a path met first. What the camera sees glow is emission.
enum ShadingPass : uint8_t { kEmissionPass, kDiffusePass, kGlossyPass, kTransmissionPass, kVolumePass, kShadingPasses };

struct FilmView {
    uint32_t width, height;
    DeviceSpan<FilmSum> sums;
    DeviceSpan<FilmCount> counts;
    DeviceSpan<FilmSum> catcher;   // kCatcherLayers a pixel, or empty
    DeviceSpan<FilmSum> sorted{};  // a whole picture for each shading pass and light group
};

// On the CPU one thread owns a pixel.
template <class T>
BLITRAY_FN void film_add(T& sum, T value) {
#ifdef __CUDA_ARCH__
    if (value != 0) atomicAdd(&sum, value);
#else
    sum += value;
#endif
}

BLITRAY_FN FilmSum to_sum(vec3 radiance) {
    const vec4 values(radiance, square(luminance(radiance)));
    FilmSum sum;
    BLITRAY_UNROLL
    for (int i = 0; i < 4; ++i) {
        const float value = clamp(values[i], 0, 0x1p40f * kBelowOne);
        const float whole = floorf(value);
        sum.fraction[i] = static_cast<FilmWord>(static_cast<int64_t>((value - whole) * 0x1p40f));
        sum.whole[i] = static_cast<FilmWord>(static_cast<int64_t>(whole));
    }
    return sum;
}

BLITRAY_FN void add_to_sum(FilmSum& sum, const FilmSum& more) {
    BLITRAY_UNROLL
    for (int i = 0; i < 4; ++i) {
        film_add(sum.fraction[i], more.fraction[i]);
        film_add(sum.whole[i], more.whole[i]);
    }
}

BLITRAY_FN void add_to_sum(FilmSum& sum, vec3 radiance) { add_to_sum(sum, to_sum(radiance)); }

BLITRAY_FN double sum_value(const FilmSum& sum, int i) {
    return static_cast<double>(sum.whole[i]) + static_cast<double>(sum.fraction[i]) * 0x1p-40;
}

BLITRAY_FN vec3 sum_color(const FilmSum& sum) { return {sum_value(sum, 0), sum_value(sum, 1), sum_value(sum, 2)}; }

// The light that a path has gathered.
struct alignas(16) PathLight {
    vec3 radiance;
    uint32_t pixel;  // with the flag below
};

constexpr uint32_t kOnCatcher = 0x80000000u;  // the light arrives at a shadow catcher

// These take a `target` as PathLight::pixel has it.
BLITRAY_FN uint32_t pixel_of(uint32_t target) { return target & ~kOnCatcher; }

BLITRAY_FN void add_samples(const FilmView& film, uint32_t target, uint32_t count, const FilmSum& sum) {
    const uint32_t pixel = pixel_of(target);
    film_add(film.counts[pixel].samples, count);
    add_to_sum((target & kOnCatcher) == 0 ? film.sums[pixel] : film.catcher[kCatcherLayers * pixel + kCatcherLit], sum);
}

BLITRAY_FN void add_sample(const FilmView& film, const PathLight& light) {
    if (is_finite(light.radiance)) {
        add_samples(film, light.pixel, 1, to_sum(light.radiance));
    } else {
        film_add(film.counts[pixel_of(light.pixel)].nonfinite, 1u);
    }
}

struct alignas(16) DevelopedPixel {
    vec4 color;      // linear, with premultiplied alpha
    float variance;  // of the mean's luminance
    uint32_t samples;
    uint32_t nonfinite;
    uint32_t padding = 0;
};

// All that the film has of one pixel, as floats. A thread that takes all of a pixel's samples needs no more.
struct PixelTotals {
    FilmCount count{};
    vec3 color{0};
    float squares = 0;  // of luminance
    vec3 catcher[kCatcherLayers] = {vec3(0), vec3(0), vec3(0)};

    BLITRAY_FN void add_light(vec3 radiance) {
        color += radiance;
        squares += square(luminance(radiance));
    }

    BLITRAY_FN void add_sample(const PathLight& light, bool may_be_caught) {
        if (!is_finite(light.radiance)) {
            ++count.nonfinite;
            return;
        }
        ++count.samples;
        const vec3 radiance = glm::clamp(light.radiance, 0.0f, 0x1p40f);
        if (may_be_caught && (light.pixel & kOnCatcher) != 0) {
            catcher[kCatcherLit] += radiance;
        } else {
            add_light(radiance);
        }
    }
};

BLITRAY_FN PixelTotals totals_of(const FilmView& film, uint32_t pixel) {
    PixelTotals totals{film.counts[pixel], sum_color(film.sums[pixel]),
                       static_cast<float>(sum_value(film.sums[pixel], 3))};
    if (totals.count.caught == 0) return totals;
    BLITRAY_UNROLL
    for (size_t layer = 0; layer < kCatcherLayers; ++layer)
        totals.catcher[layer] = sum_color(film.catcher[size_t{kCatcherLayers} * pixel + layer]);
    return totals;
}

BLITRAY_FN DevelopedPixel develop(const PixelTotals& totals, bool transparent_backdrop) {
    const FilmCount& count = totals.count;
    if (count.samples == 0) return {vec4(0), 0, 0, count.nonfinite};
    const auto samples = static_cast<float>(count.samples);
    vec3 color = totals.color / samples;
    float spread = max(totals.squares / samples - square(luminance(color)), 0);
    auto uncovered = static_cast<float>(count.transparent);
    if (count.caught > 0) {
        const vec3 lit =
            glm::min((totals.catcher[kCatcherLit] + 1e-12f) / (totals.catcher[kCatcherUnshadowed] + 1e-12f), 1.0f);
        color += totals.catcher[kCatcherBackdrop] * lit / samples;
        // As if each light sample were either stopped or not.
        spread += square(luminance(totals.catcher[kCatcherBackdrop]) / samples) * luminance(lit * (1.0f - lit));
        if (transparent_backdrop) uncovered += static_cast<float>(count.caught) * luminance(lit);
    }
    return {vec4(color, saturate((samples - uncovered) / samples)), spread / max(samples - 1, 1), count.samples,
            count.nonfinite};
}

BLITRAY_FN DevelopedPixel develop(const FilmView& film, uint32_t pixel, bool transparent_backdrop) {
    return develop(totals_of(film, pixel), transparent_backdrop);
}

struct DevelopJob {
    FilmView film;
    bool transparent_backdrop;
    DeviceSpan<DevelopedPixel> pixels;
};

BLITRAY_FN void run_pixel(const DevelopJob& job, uint32_t pixel) {
    job.pixels[pixel] = develop(job.film, pixel, job.transparent_backdrop);
}

// One set of the sorted layers. What a shadow catcher shows belongs to the first of them.
struct DevelopSortedJob {
    FilmView film;
    uint32_t first, count;
    DeviceSpan<const DevelopedPixel> picture;
    DeviceSpan<vec3> layers;  // as FilmView::sorted
};

BLITRAY_FN void run_pixel(const DevelopSortedJob& job, uint32_t pixel) {
    const FilmCount count = job.film.counts[pixel];
    const auto mean = [&](const FilmSum& sum) { return sum_color(sum) / max(static_cast<float>(count.samples), 1); };
    vec3 caught =
        count.caught > 0 ? glm::max(vec3(job.picture[pixel].color) - mean(job.film.sums[pixel]), 0.0f) : vec3(0);
    for (size_t layer = job.first; layer < job.first + job.count; ++layer, caught = vec3(0))
        job.layers[layer * job.picture.size() + pixel] =
            mean(job.film.sorted[layer * job.picture.size() + pixel]) + caught;
}

constexpr uint32_t kMostLightGroups = 16;

// Gives the picture as it would be, were each group's lights multiplied by its gain.
struct RelightJob {
    DeviceSpan<const vec3> groups;  // developed
    vec3 gains[kMostLightGroups];
    DeviceSpan<DevelopedPixel> pixels;
};

BLITRAY_FN void run_pixel(const RelightJob& job, uint32_t pixel) {
    vec3 color(0);
    for (size_t i = 0; i * job.pixels.size() < job.groups.size(); ++i)
        color += job.groups[i * job.pixels.size() + pixel] * job.gains[i];
    DevelopedPixel& own = job.pixels[pixel];
    own.variance *= square(luminance(color) / max(luminance(own.color), 1e-20f));
    own.color = vec4(color, own.color.w);
}

// The index of the pixel of a picture that is nearest to (x, y).
BLITRAY_FN uint32_t nearest_pixel(int x, int y, uint32_t width, uint32_t height) {
    return glm::clamp<int>(y, 0, static_cast<int>(height) - 1) * width +
           glm::clamp<int>(x, 0, static_cast<int>(width) - 1);
}

}  // namespace blitray
