// Axis-aligned boxes in vector registers, for the builders.
#pragma once

#include <cstdint>

#include "kernels/math.h"

namespace blitray {

using Lanes = float __attribute__((vector_size(16)));  // x, y, z, and a zero
using IntLanes = int32_t __attribute__((vector_size(16)));

inline Lanes to_lanes(vec3 v) { return Lanes{v.x, v.y, v.z, 0}; }
inline vec3 to_vec3(Lanes v) { return {v[0], v[1], v[2]}; }
inline Lanes lanes_min(Lanes a, Lanes b) { return a < b ? a : b; }
inline Lanes lanes_max(Lanes a, Lanes b) { return a > b ? a : b; }
inline Lanes lanes_abs(Lanes a) { return lanes_max(a, -a); }

struct Box {
    Lanes low = {kFar, kFar, kFar, 0};
    Lanes high = {-kFar, -kFar, -kFar, 0};

    bool empty() const { return low[0] > high[0] || low[1] > high[1] || low[2] > high[2]; }
    Lanes center() const { return 0.5f * (low + high); }

    // Half of the surface area; zero if empty.
    float area() const {
        const Lanes size = lanes_max(high - low, Lanes{});
        return size[0] * (size[1] + size[2]) + size[1] * size[2];
    }

    void grow(Lanes point) { grow(Box{point, point}); }
    void grow(const Box& other) {
        low = lanes_min(low, other.low);
        high = lanes_max(high, other.high);
    }
};

inline Box merged(Box a, const Box& b) {
    a.grow(b);
    return a;
}

inline Box overlap(const Box& a, const Box& b) { return {lanes_max(a.low, b.low), lanes_min(a.high, b.high)}; }

}  // namespace blitray
