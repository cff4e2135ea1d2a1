// Orthonormal frames, and unit vectors packed into 32 bits.
#pragma once

#include "kernels/math.h"
#include "kernels/structs.h"

namespace blitray {

struct Frame {
    vec3 x, y, z;

    bool operator==(const Frame&) const = default;
    BLITRAY_FN vec3 to_local(vec3 v) const { return {dot(v, x), dot(v, y), dot(v, z)}; }
    BLITRAY_FN vec3 to_world(vec3 v) const { return x * v.x + y * v.y + z * v.z; }
};

// Duff et al. 2017, "Building an Orthonormal Basis, Revisited".
BLITRAY_FN Frame frame_around(vec3 z) {
    const float sign = copysignf(1, z.z);
    const float a = -1 / (sign + z.z);
    const float b = z.x * z.y * a;
    return {{1 + sign * z.x * z.x * a, sign * b, -sign * z.x}, {b, sign + z.y * z.y * a, -z.y}, z};
}

// The frame around z whose x is nearest to the given direction.
BLITRAY_FN Frame frame_around(vec3 z, vec3 towards_x) {
    const vec3 y = unit_or(cross(z, towards_x), frame_around(z).y);
    return {cross(y, z), y, z};
}

// The octahedral map's lower half is folded over its corners.
BLITRAY_FN vec2 folded_over(vec2 p) { return {copysignf(1 - fabsf(p.y), p.x), copysignf(1 - fabsf(p.x), p.y)}; }

// Octahedral mapping (Cigolle et al. 2014). The six axis directions survive it exactly.
BLITRAY_FN uint32_t pack_direction(vec3 v) {
    const float norm = fabsf(v.x) + fabsf(v.y) + fabsf(v.z);
    if (!(norm > 0) || !is_finite(norm)) return kNoDirection;
    vec2 p(v.x / norm, v.y / norm);
    if (v.z < 0) p = folded_over(p);
    const auto x = static_cast<uint32_t>(static_cast<int32_t>(rintf(p.x * 32766)));
    const auto y = static_cast<uint32_t>(static_cast<int32_t>(rintf(p.y * 32766)));
    return (x & 0xffffu) | y << 16;
}

BLITRAY_FN vec3 unpack_direction(uint32_t packed) {
    const float x = static_cast<int16_t>(packed & 0xffffu);
    const float y = static_cast<int16_t>(packed >> 16);
    const float z = 32766 - fabsf(x) - fabsf(y);
    const float fold = max(-z, 0);
    return unit(vec3(x - copysignf(fold, x), y - copysignf(fold, y), z));
}

constexpr uint32_t kFlippedBitangent = 0x10000u;  // in Vertex::tangent

BLITRAY_FN uint32_t pack_tangent(vec3 tangent, bool flipped) {
    const uint32_t packed = pack_direction(tangent);
    if (packed == kNoDirection) return packed;
    return (packed & ~kFlippedBitangent) | (flipped ? kFlippedBitangent : 0);
}

}  // namespace blitray
