#include "accel/outline.h"

#include <array>

namespace blitray {

Outline::Outline(std::span<const PairCorners> pairs, const Box& bounds) {
    constexpr size_t kSide = 4;
    std::array<Box, kSide * kSide * kSide> cells;
    const Lanes scale = float{kSide} / lanes_max(bounds.high - bounds.low, Lanes{} + 1e-30f);
    for (const PairCorners& pair : pairs) {
        for (const vec3 corner : pair) {
            const Lanes point = lanes_min(lanes_max(to_lanes(corner), bounds.low), bounds.high);
            const Lanes place = lanes_min((point - bounds.low) * scale, Lanes{} + float{kSide - 1});
            const IntLanes cell = __builtin_convertvector(lanes_max(place, Lanes{}), IntLanes);
            cells[(cell[2] * kSide + cell[1]) * kSide + cell[0]].grow(point);
        }
    }
    for (const Box& cell : cells) {
        if (!cell.empty()) pieces_.push_back({cell.center(), 0.5f * (cell.high - cell.low)});
    }
}

Bounds Outline::placed(const glm::dmat4& to_world) const {
    const Lanes x = to_lanes(to_world[0]);
    const Lanes y = to_lanes(to_world[1]);
    const Lanes z = to_lanes(to_world[2]);
    Box box;
    for (const auto& [center, half] : pieces_) {
        const Lanes middle = x * center[0] + y * center[1] + z * center[2];
        const Lanes reach = lanes_abs(x) * half[0] + lanes_abs(y) * half[1] + lanes_abs(z) * half[2];
        // The terms may cancel, and then their rounding counts.
        const Lanes terms = lanes_abs(x * center[0]) + lanes_abs(y * center[1]) + lanes_abs(z * center[2]);
        box.grow(Box{middle - reach - 8 * kEpsilon * terms, middle + reach + 8 * kEpsilon * terms});
    }
    return {to_vec3(box.low) + vec3(to_world[3]), to_vec3(box.high) + vec3(to_world[3])};
}

}  // namespace blitray
