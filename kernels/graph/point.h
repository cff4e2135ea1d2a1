// The point that a graph is run for, and what its instructions can read there.
#pragma once

#include "kernels/graph/instruction.h"
#include "kernels/shading/texture.h"

namespace blitray {

// Of the ray that has come there. A light sample has none.
struct RayFacts {
    uint32_t kinds = 0;  // a mask of RayKind
    uint32_t depth = 0;
    float length = 0;
    float width = 0;  // of its cone, at its end
    float time = 0.5f;
};

struct GraphPoint {
    const SceneView& scene;
    const Surface& surface;
    int32_t collider;   // none in the environment
    uint32_t triangle;  // as Hit::primitive; kMissed in a volume
    vec3 wo;
    RayFacts ray{};
    float footprint = 0;  // as in SlotReader

    BLITRAY_FN float side() const { return copysignf(1, dot(wo, surface.normal)); }
};

// A difference over less than this would be mostly rounding.
BLITRAY_FN float step_length(const GraphPoint& at) {
    return max(at.ray.width, 2e-4f * max_component(absolute(at.surface.position)) + 1e-12f);
}

BLITRAY_FN vec3 read_source(const GraphPoint& at, Source source) {
    const Surface& surface = at.surface;
    const auto label = [&]() -> const ColliderLabel& { return at.scene.collider_labels[at.collider]; };
    const bool is_object = at.collider != kNone;
    switch (source) {
        case Source::position: return surface.position;
        case Source::normal: return surface.shading_normal * at.side();
        case Source::true_normal: return surface.normal * at.side();
        case Source::tangent: return frame_around(surface.shading_normal, surface.tangent).x;
        case Source::incoming: return at.wo;
        case Source::backfacing: return vec3(at.side() < 0 ? 1 : 0);
        case Source::step_x: return frame_around(surface.normal).x * step_length(at);
        case Source::step_y: return frame_around(surface.normal).y * step_length(at);
        case Source::object_color: return is_object ? to_vec3(label().color) : vec3(0);
        case Source::object_random: return vec3(is_object ? label().random : 0);
        case Source::object_index: return vec3(is_object ? static_cast<float>(label().semantic_id) : 0);
        case Source::ray_length: return vec3(at.ray.length);
        case Source::ray_depth: return vec3(static_cast<float>(at.ray.depth));
    }
    return vec3(0);
}

// The weights of two edges that come nearest to making `v`.
BLITRAY_FN vec2 edge_weights(vec3 v, vec3 first, vec3 second) {
    const vec3 normal = unit_or(cross(first, second), vec3(0));
    const vec3 weights =
        vec3(dot(cross(v, second), normal), dot(cross(first, v), normal), 0) / dot(cross(first, second), normal);
    return is_finite(weights) ? vec2(weights) : vec2(0);
}

BLITRAY_FN vec2 uv_near(const GraphPoint& at, vec3 offset) {
    return at.surface.uv + edge_weights(offset, at.surface.dp_du, at.surface.dp_dv);
}

// From the world to where a collider's geometry is stored.
BLITRAY_FN vec3 stored_point(const Collider& collider, vec3 point) {
    return (collider.flags & kColliderFlattened) != 0 ? point : point_to_object(collider, point);
}

// An object's space is that of its instance, as in the layer `position`.
BLITRAY_FN vec3 change_space_of(const Collider& collider, const GraphPoint& at, SpaceChange change, vec3 v) {
    if (change == SpaceChange::point_to_collider) return point_to_object(collider, v);
    const float* to_instance = at.scene.collider_labels[at.collider].to_instance;
    if (change == SpaceChange::point_to_object) return transform_point(to_instance, stored_point(collider, v));

    Matrix3 m(to_instance, 4);
    if ((collider.flags & kColliderFlattened) == 0) {
        const Matrix3 first = linear_to_object(collider);
        m = {first.transposed_times(m.row_x), first.transposed_times(m.row_y), first.transposed_times(m.row_z)};
    }
    const Matrix3 cofactors(cross(m.row_y, m.row_z), cross(m.row_z, m.row_x), cross(m.row_x, m.row_y));
    if (change == SpaceChange::vector_to_object) return m * v;
    if (change == SpaceChange::normal_to_object) return unit_or(cofactors * v / m.determinant(), vec3(0));
    if (change == SpaceChange::normal_to_world) return unit_or(m.transposed_times(v), vec3(0));
    if (change == SpaceChange::point_to_world) v -= transform_point(to_instance, stored_point(collider, vec3(0)));
    return cofactors.transposed_times(v) / m.determinant();
}

BLITRAY_COLD_FN vec3 change_moving_space(const GraphPoint& at, SpaceChange change, vec3 v) {
    return change_space_of(collider_at(at.scene, at.collider, at.ray.time), at, change, v);
}

BLITRAY_COLD_FN vec3 change_space(const GraphPoint& at, SpaceChange change, vec3 v) {
    if (at.collider == kNone) return v;
    const Collider& collider = at.scene.colliders[at.collider];
    if ((collider.flags & kColliderMoves) != 0) return change_moving_space(at, change, v);
    return change_space_of(collider, at, change, v);
}

// Of the triangle's second and third corners.
BLITRAY_FN vec2 weights_at(const Corners& corners, vec3 stored) {
    const vec3 origin = to_vec3(corners.a.position);
    return edge_weights(stored - origin, to_vec3(corners.b.position) - origin, to_vec3(corners.c.position) - origin);
}

BLITRAY_COLD_FN vec2 moving_weights_at(const GraphPoint& at, vec3 point) {
    return weights_at(corners_at(at.scene, at.collider, at.triangle, at.ray.time),
                      change_space(at, SpaceChange::point_to_collider, point));
}

// UVs are given with v upwards.
BLITRAY_FN vec4 upright(vec2 uv) { return {uv.x, 1 - uv.y, 0, 1}; }

BLITRAY_COLD_FN vec4 read_attribute(const GraphPoint& at, Attribute attribute, uint32_t name, vec3 offset) {
    const SceneView& scene = at.scene;
    const Collider* collider = at.collider != kNone && at.triangle != kMissed ? &scene.colliders[at.collider] : nullptr;
    const bool on_mesh = collider != nullptr && collider->shape == ShapeKind::mesh;
    if (attribute == Attribute::uv || (attribute == Attribute::second_uv && !on_mesh))
        return upright(uv_near(at, offset));
    if (attribute == Attribute::color && !on_mesh) return collider != nullptr ? at.surface.color : vec4(1);

    const vec3 point = at.surface.position + offset;
    const bool is_named = attribute <= Attribute::generated;
    const AttributeHeader* header =
        is_named && collider != nullptr ? find_attribute(scene, at.collider, name) : nullptr;
    if (is_named && header == nullptr)
        return {attribute == Attribute::generated ? change_space(at, SpaceChange::point_to_object, point) : vec3(0), 1};
    if (!on_mesh)
        return curve_attribute(scene, *header, basis_in(collider->flags), at.triangle, at.surface.along_curve);

    const Corners corners = fetch_corners(scene, at.triangle);
    const vec2 weights =
        is_in_motion(*collider) ? moving_weights_at(at, point) : weights_at(corners, stored_point(*collider, point));
    if (!is_named) {
        const SurfaceAttributes own = triangle_attributes(scene, corners, weights);
        return attribute == Attribute::color ? own.color : upright(own.second_uv);
    }
    const auto value = [&](int corner) { return attribute_at(scene, *header, corners.triangle.vertices[corner]); };
    return interpolate(value(0), value(1), value(2), weights);
}

// Below a strength of 1 the normal also rises towards the surface's own, as in Blender.
BLITRAY_FN vec3 read_normal_map(const GraphPoint& at, vec3 texel, float strength) {
    const Surface& surface = at.surface;
    const vec3 local = texel * 2.0f - 1.0f;
    const vec3 tilted(local.x * strength, local.y * strength * surface.bitangent_sign,
                      blend(1.0f, local.z, saturate(strength)));
    return unit_or(frame_around(surface.shading_normal, surface.tangent).to_world(tilted), surface.shading_normal) *
           at.side();
}

}  // namespace blitray
