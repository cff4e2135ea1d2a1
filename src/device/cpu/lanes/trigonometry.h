// kernels/trigonometry.h and geometry/warp.h, for each lane.
#pragma once

#include "device/cpu/lanes/vectors.h"
#include "kernels/trigonometry.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

template <size_t Count>
Floats series_at(const float (&series)[Count], Floats x) {
    Floats sum = floats(series[0]);
    BLITRAY_EACH
    for (size_t i = 1; i < Count; ++i) sum = sum * x + series[i];
    return sum;
}

inline Vec2 cosine_and_sine(Floats angle) {
    const Floats shifted = angle * (2 * kInvPi) + kRoundingShift;
    const Floats right_angles = shifted - kRoundingShift;
    const Floats rest = angle - right_angles * kRightAngleParts[0] - right_angles * kRightAngleParts[1];
    const Floats cosine = series_at(kCosineSeries, square(rest));
    const Floats sine = rest + rest * square(rest) * series_at(kSineSeries, square(rest));
    const auto in_quadrant = [&](Words q) {
        return Floats(Words(select(has_any(q, 1), sine, cosine)) ^ ((q + 1) & 2) << 30);
    };
    return {in_quadrant(Words(shifted)), in_quadrant(Words(shifted) - 1)};
}

inline Floats atan2_of(Floats y, Floats x) {
    const Floats rise = min(abs(y), abs(x));
    const Floats run = max(max(abs(y), abs(x)), 0x1p-149f);
    const Mask from_diagonal = greater(rise, kTangentOfEighthPi * run);
    const Floats tangent = select(from_diagonal, rise - run, rise) / select(from_diagonal, rise + run, run);
    Floats angle = tangent + tangent * square(tangent) * series_at(kArctangentSeries, square(tangent));
    angle += only(from_diagonal, floats(kPi / 4));
    angle = select(greater(abs(y), abs(x)), kPi / 2 - angle, angle);
    return copy_sign(select(has_any(Words(x), 0x80000000u), kPi - angle, angle), y);
}

inline Floats asin_of(Floats sine) { return atan2_of(sine, sqrt((1 - sine) * (1 + sine))); }

inline Vec2 on_circle(Floats turns) { return cosine_and_sine(2 * kPi * (turns - 0.5f)); }
inline Vec2 sample_disk(const Vec2& u) { return on_circle(u.y) * sqrt(u.x); }

// These two take on_circle(u.y).
inline Vec3 sample_cosine_hemisphere(Floats u, const Vec2& around) {
    return {around.x * sqrt(u), around.y * sqrt(u), safe_sqrt(1 - u)};
}

inline Vec3 sample_cone(Floats u, const Vec2& around, Floats versine) {
    const Floats drop = u * versine;
    const Vec2 ring = around * safe_sqrt(drop * (2 - drop));
    return {ring.x, ring.y, 1 - drop};
}

inline Floats sample_tent(Floats u) {
    const Mask rises = less(u, 0.5f);
    const Floats root = sqrt(select(rises, 2 * u, 2 - 2 * u));
    return select(rises, root - 1, 1 - root);
}

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
