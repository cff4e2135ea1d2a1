// Axis-aligned boxes in vector registers, for the builders.
#pragma once

#include <cstdint>

#include "kernels/math.h"

namespace blitray {

using Simd4 = float __attribute__((vector_size(16)));  // x, y, z, and a zero
using IntSimd4 = int32_t __attribute__((vector_size(16)));

inline Simd4 to_simd(vec3 v) { return Simd4{v.x, v.y, v.z, 0}; }
inline vec3 to_vec3(Simd4 v) { return {v[0], v[1], v[2]}; }
inline Simd4 simd_min(Simd4 a, Simd4 b) { return a < b ? a : b; }
inline Simd4 simd_max(Simd4 a, Simd4 b) { return a > b ? a : b; }
inline Simd4 simd_abs(Simd4 a) { return simd_max(a, -a); }

struct Box {
    Simd4 low = {kFar, kFar, kFar, 0};
    Simd4 high = {-kFar, -kFar, -kFar, 0};

    bool empty() const { return low[0] > high[0] || low[1] > high[1] || low[2] > high[2]; }
    Simd4 center() const { return 0.5f * (low + high); }

    // Half of the surface area; zero if empty.
    float area() const {
        const Simd4 size = simd_max(high - low, Simd4{});
        return size[0] * (size[1] + size[2]) + size[1] * size[2];
    }

    void grow(Simd4 point) { grow(Box{point, point}); }
    void grow(const Box& other) {
        low = simd_min(low, other.low);
        high = simd_max(high, other.high);
    }
};

inline Box merged(Box a, const Box& b) {
    a.grow(b);
    return a;
}

inline Box overlap(const Box& a, const Box& b) { return {simd_max(a.low, b.low), simd_min(a.high, b.high)}; }

}  // namespace blitray
