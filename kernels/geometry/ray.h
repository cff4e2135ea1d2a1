// What goes into traversal, and what comes out.
#pragma once

#include "kernels/math.h"
#include "kernels/structs.h"

namespace blitray {

struct alignas(16) Ray {
    vec3 origin;
    float t_max;
    vec3 direction;
    uint32_t key;  // the lowest bits are a BLITRAY_RAY_ kind; the rest decide partial alpha
};

BLITRAY_FN uint32_t ray_key(uint32_t random_bits, uint32_t kind) { return (random_bits & ~uint32_t{kRayKinds}) | kind; }

// In place of random bits: partial alpha is decided by a threshold, so that labels are solid.
constexpr uint32_t kSolidKey = ~uint32_t{kRayKinds};

// Where anything moves, the upper half of a key is the ray's time, from the shutter's opening to its closing.
constexpr uint32_t kTimeBits = 0xffff0000u;
constexpr uint32_t kMidShutterKey = 0x80000000u;

// `time_bits` is the scene's.
BLITRAY_FN uint32_t at_time_of(uint32_t timed_key, uint32_t key, uint32_t time_bits) {
    return (timed_key & time_bits) | (key & ~time_bits);
}

// From 0 to 1. Labels are of the middle.
BLITRAY_FN float time_of(uint32_t key) { return key >= kSolidKey ? 0.5f : to_unit_float(key & kTimeBits); }

// The last is for shadow rays that may cross surfaces: any hit that stops the ray, or else the closest that does not.
enum class Query { closest_hit, any_hit, blocker };

constexpr uint32_t kMissed = 0xffffffffu;

struct alignas(16) Hit {
    float t;
    float u, v;  // on a triangle, the weights of its second and third corners; on a curve, u runs along the segment
    uint32_t primitive;  // a triangle's index, a segment's first point, a shape's face, or kMissed
    int32_t collider;    // none for a triangle of the flat tree, which names its own
    uint32_t padding[3] = {};

    BLITRAY_FN bool found() const { return primitive != kMissed; }

    // Equal distances are settled by identity, so the order of visits changes nothing.
    BLITRAY_FN bool loses_tie_to(int32_t other_collider, uint32_t other_primitive) const {
        const auto identity = [](int32_t c, uint32_t p) { return uint64_t{static_cast<uint32_t>(c)} << 32 | p; };
        return identity(other_collider, other_primitive) < identity(collider, primitive);
    }
    BLITRAY_FN bool loses_to(float other_t, int32_t other_collider, uint32_t other_primitive) const {
        return other_t == t ? loses_tie_to(other_collider, other_primitive) : other_t < t;
    }
    // Two pieces of one curve may be met at the same distance.
    BLITRAY_FN bool loses_to(const Hit& other) const {
        const bool is_twin = other.t == t && other.collider == collider && other.primitive == primitive;
        return is_twin ? other.u < u : loses_to(other.t, other.collider, other.primitive);
    }
};

BLITRAY_FN Hit no_hit(float t_max) { return {t_max, 0, 0, kMissed, kNone}; }

}  // namespace blitray
