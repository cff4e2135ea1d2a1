// The trigonometry of hot code. The GPU has instructions for it. The CPU has series, which are inlined, and give the
// same bits with any C library.
#pragma once

#include "kernels/math.h"

namespace blitray {

// Taylor's, in x squared and from the highest power down. Sine and arctangent are x + x^3 * series.
constexpr float kSineSeries[] = {1.0f / 362880, -1.0f / 5040, 1.0f / 120, -1.0f / 6};
constexpr float kCosineSeries[] = {1.0f / 40320, -1.0f / 720, 1.0f / 24, -0.5f, 1};
constexpr float kArctangentSeries[] = {1.0f / 17, -1.0f / 15, 1.0f / 13, -1.0f / 11,
                                       1.0f / 9,  -1.0f / 7,  1.0f / 5,  -1.0f / 3};

// They add up to pi / 2, and small multiples of the first are exact (Cody and Waite 1980).
constexpr float kRightAngleParts[] = {1.5703125f, 4.83826792e-4f};
constexpr float kRoundingShift = 0x1.8p23f;  // adding it leaves the nearest whole number in the lowest bits
constexpr float kTangentOfEighthPi = 0.41421356f;

#ifdef __CUDA_ARCH__

BLITRAY_FN float cos_of(float angle) { return cosf(angle); }
BLITRAY_FN float sin_of(float angle) { return sinf(angle); }
BLITRAY_FN float atan2_of(float y, float x) { return atan2f(y, x); }
BLITRAY_FN float asin_of(float sine) { return asinf(sine); }

#else

template <size_t Count>
float series_at(const float (&series)[Count], float x) {
    float sum = series[0];
    for (size_t i = 1; i < Count; ++i) sum = sum * x + series[i];
    return sum;
}

// Within 2e-7 for angles up to a hundred turns.
inline vec2 cosine_and_sine(float angle) {
    const float shifted = angle * (2 * kInvPi) + kRoundingShift;
    const float right_angles = shifted - kRoundingShift;
    const float rest = angle - right_angles * kRightAngleParts[0] - right_angles * kRightAngleParts[1];
    const float values[] = {series_at(kCosineSeries, square(rest)),
                            rest + rest * square(rest) * series_at(kSineSeries, square(rest))};
    const auto quadrant = bit_cast<uint32_t>(shifted);
    const auto in_quadrant = [&](uint32_t q) {
        return bit_cast<float>(bit_cast<uint32_t>(values[q & 1]) ^ ((q + 1) & 2) << 30);
    };
    return {in_quadrant(quadrant), in_quadrant(quadrant - 1)};
}

inline float cos_of(float angle) { return cosine_and_sine(angle).x; }
inline float sin_of(float angle) { return cosine_and_sine(angle).y; }

inline float atan2_of(float y, float x) {
    const float rise = min(fabsf(y), fabsf(x));
    const float run = max(max(fabsf(y), fabsf(x)), 0x1p-149f);
    const bool from_diagonal = rise > kTangentOfEighthPi * run;
    const float tangent = (from_diagonal ? rise - run : rise) / (from_diagonal ? rise + run : run);
    float angle = tangent + tangent * square(tangent) * series_at(kArctangentSeries, square(tangent));
    angle += from_diagonal ? kPi / 4 : 0;
    angle = fabsf(y) > fabsf(x) ? kPi / 2 - angle : angle;
    return copysignf(std::signbit(x) ? kPi - angle : angle, y);
}

inline float asin_of(float sine) { return atan2_of(sine, sqrtf((1 - sine) * (1 + sine))); }

#endif

}  // namespace blitray
