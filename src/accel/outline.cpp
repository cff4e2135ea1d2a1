#include "accel/outline.h"

#include <array>

namespace blitray {

Outline::Outline(std::span<const PairCorners> pairs, const Box& bounds) {
    constexpr size_t kSide = 4;
    std::array<Box, kSide * kSide * kSide> cells;
    const Simd4 scale = float{kSide} / simd_max(bounds.high - bounds.low, Simd4{} + 1e-30f);
    for (const PairCorners& pair : pairs) {
        for (const vec3 corner : pair) {
            const Simd4 point = simd_min(simd_max(to_simd(corner), bounds.low), bounds.high);
            const Simd4 place = simd_min((point - bounds.low) * scale, Simd4{} + float{kSide - 1});
            const IntSimd4 cell = __builtin_convertvector(simd_max(place, Simd4{}), IntSimd4);
            cells[(cell[2] * kSide + cell[1]) * kSide + cell[0]].grow(point);
        }
    }
    for (const Box& cell : cells) {
        if (!cell.empty()) pieces_.push_back({cell.center(), 0.5f * (cell.high - cell.low)});
    }
}

std::vector<CenteredBox> Outline::boxes() const {
    std::vector<CenteredBox> boxes;
    boxes.reserve(pieces_.size());
    for (const auto& [center, half] : pieces_) boxes.push_back({to_vec3(center), to_vec3(half)});
    return boxes;
}

Bounds Outline::placed(const Collider& collider) const {
    const Matrix3 m = linear_to_world(collider);
    const Simd4 x{m.row_x.x, m.row_y.x, m.row_z.x, 0};
    const Simd4 y{m.row_x.y, m.row_y.y, m.row_z.y, 0};
    const Simd4 z{m.row_x.z, m.row_y.z, m.row_z.z, 0};
    Box box;
    for (const auto& [center, half] : pieces_) {
        const Simd4 middle = x * center[0] + y * center[1] + z * center[2];
        const Simd4 reach = simd_abs(x) * half[0] + simd_abs(y) * half[1] + simd_abs(z) * half[2];
        // The terms may cancel, and then their rounding counts.
        const Simd4 terms = simd_abs(x * center[0]) + simd_abs(y * center[1]) + simd_abs(z * center[2]);
        box.grow(Box{middle - reach - 8 * kEpsilon * terms, middle + reach + 8 * kEpsilon * terms});
    }
    return {to_vec3(box.low) + translation(collider), to_vec3(box.high) + translation(collider)};
}

}  // namespace blitray
