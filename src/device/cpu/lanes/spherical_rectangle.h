// kernels/lights/spherical_rectangle.h, for each lane.
#pragma once

#include "device/cpu/lanes/trigonometry.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

// The corner is relative to the viewer. Returns what the kernels' sample_near_rectangle does.
inline Vec3 sample_near_rectangle(const Vec3& corner, const Vec3& edge_x, const Vec3& edge_y, const Vec2& u) {
    const auto sine = [&](Floats opposite, Floats adjacent) {
        return opposite / sqrt(max(square(opposite) + square(adjacent), 1e-36f));
    };
    const auto excess = [&](Floats a, Floats b) { return asin_of(min(max(a * b, -1), 1)); };
    const Vec3 axis_x = unit(edge_x);
    const Vec3 axis_y = unit(edge_y);
    const Vec2 low{dot(corner, axis_x), dot(corner, axis_y)};
    const Vec2 high = low + Vec2{length(edge_x), length(edge_y)};
    const Floats depth = abs(dot(corner, cross(axis_x, axis_y)));
    const Floats n[] = {-sine(low.y, depth), sine(high.x, depth), sine(high.y, depth), -sine(low.x, depth)};
    const Floats start = excess(n[2], n[3]) + excess(n[3], n[0]);
    const Floats solid_angle = excess(n[0], n[1]) + excess(n[1], n[2]) + start;

    const auto [cosine, run] = cosine_and_sine(u.x * solid_angle - start);
    const Floats rise = cosine * n[0] + n[2];
    const Floats width = safe_sqrt(square(rise) + square(run) * (square(n[0]) - 1));
    const Floats x = min(max(copy_sign(floats(1), rise) * run * depth / max(width, 1e-12f), low.x), high.x);
    const Floats distance = sqrt(square(x) + square(depth));
    const Floats h = blend(sine(low.y, distance), sine(high.y, distance), u.y);
    const Floats y = min(max(h * distance / sqrt(max(1 - square(h), 1e-12f)), low.y), high.y);
    const Vec2 size = high - low;
    return select(greater(solid_angle, 0.02f) & greater(depth, 1e-3f * size.x),
                  Vec3((x - low.x) / size.x, (y - low.y) / size.y, 1 / solid_angle), Vec3(u.x, u.y, Floats{}));
}

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
