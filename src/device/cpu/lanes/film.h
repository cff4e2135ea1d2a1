// add_sample of kernels/film/film.h, for each lane.
#pragma once

#include "device/cpu/lanes/vectors.h"
#include "kernels/film/film.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

// `light` is PathLight. Lanes may share a pixel, so only what comes before the addition is done for all at once.
inline void add_samples(const FilmView& film, Mask mask, const Vec4& light) {
    const Vec3& rgb = light.rgb;
    const Floats values[] = {rgb.x, rgb.y, rgb.z, square(0.2126f * rgb.x + 0.7152f * rgb.y + 0.0722f * rgb.z)};
    std::array<Floats, 8> words_of_sum;  // whole numbers
    BLITRAY_EACH
    for (int i = 0; i < 4; ++i) {
        const Floats value = min(max(values[i], 0), 0x1p40f * kBelowOne);
        words_of_sum[i] = floor((value - floor(value)) * 0x1p40f);
        words_of_sum[i + 4] = floor(value);
    }
    std::array<float, 8> of_lane[kLanes];
    store_lanes(elements(of_lane, kLaneNumbers), words_of_sum);

    const Words pixel = Words(light.w);
    const Mask finite = is_finite(rgb.x) & is_finite(rgb.y) & is_finite(rgb.z);
    for_lanes(mask & finite, [&](uint32_t lane) {
        // Added to 2^52, a whole number is the mantissa. AVX2 has no other way to 64-bit integers.
        FilmWord sum[8];
        for (int i = 0; i < 8; ++i) sum[i] = bit_cast<FilmWord>(of_lane[lane][i] + 0x1p52) - bit_cast<FilmWord>(0x1p52);
        blitray::add_samples(film, pixel[lane], 1, std::bit_cast<FilmSum>(sum));
    });
    for_lanes(mask & ~finite, [&](uint32_t lane) { add_sample(film, {rgb[lane], pixel[lane]}); });
}

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
