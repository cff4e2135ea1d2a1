// Rays against the exact shapes, in a collider's own space.
#pragma once

#include "kernels/geometry/transform.h"

namespace blitray {

// A box's faces are 2 * axis for the lower and 2 * axis + 1 for the upper. A cylinder's caps are numbered alike,
// and other shapes have face 0 alone.
constexpr uint32_t kCylinderSide = 0;
constexpr uint32_t kBottomFace = 2;
constexpr uint32_t kTopFace = 3;

// Where a line enters and leaves a convex shape. Negative distances stand for "does not".
struct Crossings {
    float t_in = -1;
    float t_out = -1;
    uint32_t face_in = 0;
    uint32_t face_out = 0;
};

// Solves from the point of closest approach, which holds up for small, distant spheres (Haines et al. 2019).
BLITRAY_FN Crossings cross_sphere(vec3 origin, vec3 direction, float radius) {
    const float inverse_length2 = 1 / length_squared(direction);
    const float t_closest = -dot(origin, direction) * inverse_length2;
    const float depth2 = square(radius) - length_squared(origin + direction * t_closest);
    if (!(depth2 >= 0)) return {};
    const float t_further = t_closest + copysignf(sqrtf(depth2 * inverse_length2), t_closest);
    const float t_nearer = (length_squared(origin) - square(radius)) * inverse_length2 / t_further;
    return {min(t_nearer, t_further), max(t_nearer, t_further), 0, 0};
}

// Narrows the crossings to the slab |position| <= half on one axis.
BLITRAY_FN void clip_to_slab(Crossings& crossings, float origin, float direction, float half, uint32_t axis) {
    if (direction == 0) {
        if (fabsf(origin) > half) crossings.t_out = -kFar;
        return;
    }
    const float towards = copysignf(half, direction);
    const float t_in = (-towards - origin) / direction;
    const float t_out = (towards - origin) / direction;
    if (t_in > crossings.t_in) {
        crossings.t_in = t_in;
        crossings.face_in = 2 * axis + (direction < 0 ? 1 : 0);
    }
    if (t_out < crossings.t_out) {
        crossings.t_out = t_out;
        crossings.face_out = 2 * axis + (direction < 0 ? 0 : 1);
    }
}

BLITRAY_FN Crossings cross_box(vec3 origin, vec3 direction, vec3 half) {
    Crossings crossings{-kFar, kFar, 0, 0};
    clip_to_slab(crossings, origin.x, direction.x, half.x, 0);
    clip_to_slab(crossings, origin.y, direction.y, half.y, 1);
    clip_to_slab(crossings, origin.z, direction.z, half.z, 2);
    return crossings.t_in <= crossings.t_out ? crossings : Crossings{};
}

BLITRAY_FN Crossings cross_cylinder(vec3 origin, vec3 direction, vec3 half, bool open_ended) {
    Crossings crossings{-kFar, kFar, 0, 0};
    if (square(direction.x) + square(direction.z) > 1e-24f * square(direction.y)) {
        crossings = cross_sphere({origin.x, 0, origin.z}, {direction.x, 0, direction.z}, half.x);
    } else if (square(origin.x) + square(origin.z) > square(half.x)) {
        return {};
    }
    clip_to_slab(crossings, origin.y, direction.y, half.y, 1);
    if (!(crossings.t_in <= crossings.t_out)) return {};
    if (open_ended && crossings.face_in != kCylinderSide) crossings.t_in = -1;
    if (open_ended && crossings.face_out != kCylinderSide) crossings.t_out = -1;
    return crossings;
}

// Plane, quad and disk lie in y = 0.
BLITRAY_FN Crossings cross_flat(const Collider& collider, vec3 origin, vec3 direction) {
    const float t = -origin.y / direction.y;
    if (!(fabsf(t) < kFar)) return {};
    const vec3 half = to_vec3(collider.half_size);
    const vec3 point = origin + direction * t;
    if (collider.shape == ShapeKind::disk && square(point.x) + square(point.z) > square(half.x)) return {};
    if (collider.shape == ShapeKind::quad) {
        // Quads that meet at an edge overlap by their rounding error, so that a room built of them is sealed.
        const vec3 placement = linear_to_object(collider).magnitudes() * absolute(translation(collider));
        const vec3 reach =
            half + (max_component(half) + absolute(origin)) * (16 * kEpsilon) + placement * (4 * kEpsilon);
        if (fabsf(point.x) > reach.x || fabsf(point.z) > reach.z) return {};
    }
    return {t, -1, 0, 0};
}

// Takes a ray in world space. Distances are the same in both spaces.
BLITRAY_FN Crossings cross_shape(const Collider& collider, vec3 world_origin, vec3 world_direction) {
    const vec3 origin = point_to_object(collider, world_origin);
    const vec3 direction = linear_to_object(collider) * world_direction;
    const vec3 half = to_vec3(collider.half_size);
    switch (collider.shape) {
        case ShapeKind::sphere: return cross_sphere(origin, direction, half.x);
        case ShapeKind::box: return cross_box(origin, direction, half);
        case ShapeKind::cylinder:
            return cross_cylinder(origin, direction, half, (collider.flags & kColliderOpenEnded) != 0);
        case ShapeKind::plane:
        case ShapeKind::quad:
        case ShapeKind::disk: return cross_flat(collider, origin, direction);
        case ShapeKind::mesh:
        case ShapeKind::curves: break;
    }
    return {};
}

}  // namespace blitray
