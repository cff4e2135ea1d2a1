// The hashes behind a graph's noises. They and their seeds are those that Blender has chosen, so that a pattern has its
// blobs in the same places.
#pragma once

#include "kernels/math.h"

namespace blitray {

// Jenkins 2006, of the first `count` keys. The others must be zero.
BLITRAY_FN uint32_t lookup3(glm::uvec4 keys, uint32_t count) {
    const auto turned = [](uint32_t x, int bits) { return x << bits | x >> (32 - bits); };
    const uint32_t start = 0xdeadbeefu + 4 * count + 13;
    uint32_t s[3] = {start + keys.x, start + keys.y, start + keys.z};
    if (count == 4) {
        constexpr int kMixing[] = {4, 6, 8, 16, 19, 4};
        BLITRAY_UNROLL
        for (int i = 0; i < 6; ++i) {
            uint32_t& last = s[(i + 2) % 3];
            s[i % 3] = (s[i % 3] - last) ^ turned(last, kMixing[i]);
            last += s[(i + 1) % 3];
        }
        s[0] += keys.w;
    }
    constexpr int kFinishing[] = {14, 11, 25, 16, 4, 14, 24};
    BLITRAY_UNROLL
    for (int i = 0; i < 7; ++i)
        s[(i + 2) % 3] = (s[(i + 2) % 3] ^ s[(i + 1) % 3]) - turned(s[(i + 1) % 3], kFinishing[i]);
    return s[2];
}

// Zero beyond the first `dimensions`.
BLITRAY_FN vec4 first_parts(vec4 v, uint32_t dimensions) {
    return {v.x, dimensions > 1 ? v.y : 0, dimensions > 2 ? v.z : 0, dimensions > 3 ? v.w : 0};
}

// In [0, 1], from the bits of a point.
BLITRAY_COLD_FN float random_number(vec4 point, uint32_t dimensions) {
    return static_cast<float>(lookup3(bit_cast<glm::uvec4>(first_parts(point, dimensions)), dimensions)) * 0x1p-32f;
}

BLITRAY_FN vec3 random_color(vec4 p, uint32_t dimensions) {
    const float red = random_number(p, dimensions);
    if (dimensions == 4) return {red, random_number({p.z, p.x, p.w, p.y}, 4), random_number({p.w, p.z, p.y, p.x}, 4)};
    const auto with_seed = [&](float seed) {
        return random_number({p.x, dimensions > 1 ? p.y : seed, dimensions > 2 ? p.z : seed, seed}, dimensions + 1);
    };
    return {red, with_seed(1), with_seed(2)};
}

BLITRAY_FN vec4 random_vector(vec4 p, uint32_t dimensions) {
    if (dimensions < 4) return {random_color(p, dimensions), 0};
    return {random_number(p, 4), random_number({p.w, p.x, p.y, p.z}, 4), random_number({p.z, p.w, p.x, p.y}, 4),
            random_number({p.y, p.z, p.w, p.x}, 4)};
}

// Whole numbers as their two's complement.
BLITRAY_FN uint32_t lattice_key(float whole) { return static_cast<int32_t>(clamp(whole, -2e9f, 2e9f)); }
BLITRAY_FN glm::uvec4 lattice_keys(vec4 whole) {
    return {lattice_key(whole.x), lattice_key(whole.y), lattice_key(whole.z), lattice_key(whole.w)};
}

// Jarzynski and Olano 2020, "Hash Functions for GPU Rendering", for two to four dimensions. Its shift keeps the sign.
BLITRAY_FN vec4 pcg_vector(glm::uvec4 v, uint32_t dimensions) {
    constexpr uint32_t kMultiplier = 1664525;
    const auto stir = [&] {
        if (dimensions == 2) {
            v.x += v.y * kMultiplier;
            v.y += v.x * kMultiplier;
            return;
        }
        v.x += v.y * (dimensions == 3 ? v.z : v.w);
        v.y += v.z * v.x;
        v.z += v.x * v.y;
        v.w += v.y * v.z;
    };
    v = v * kMultiplier + 1013904223u;
    stir();
    v ^= glm::uvec4(glm::ivec4(v) >> 16);
    stir();
    return vec4(v & 0x7fffffffu) * 0x1p-31f;
}

// Elias's integer noise, in [0, 1].
BLITRAY_FN float brick_tint(float column, float row) {
    uint32_t n = ((lattice_key(row) << 16) + (lattice_key(column) & 0xffffu) + 1013) & 0x7fffffffu;
    n ^= n >> 13;
    return static_cast<float>((n * (n * n * 60493 + 19990303) + 1376312589) & 0x7fffffffu) * 0x1p-31f;
}

}  // namespace blitray
