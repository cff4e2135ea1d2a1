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
};

struct GraphPoint {
    const SceneView& scene;
    const Surface& surface;
    int32_t collider;  // none in the environment
    uint32_t triangle;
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
BLITRAY_COLD_FN vec3 change_space(const GraphPoint& at, SpaceChange change, vec3 v) {
    if (at.collider == kNone) return v;
    const Collider& collider = at.scene.colliders[at.collider];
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

// UVs are given with v upwards.
BLITRAY_FN vec4 upright(vec2 uv) { return {uv.x, 1 - uv.y, 0, 1}; }

BLITRAY_COLD_FN vec4 read_attribute(const GraphPoint& at, Attribute attribute, uint32_t name, vec3 offset) {
    const SceneView& scene = at.scene;
    const bool on_mesh = at.collider != kNone && scene.colliders[at.collider].shape == ShapeKind::mesh;
    if (attribute == Attribute::uv || (attribute == Attribute::second_uv && !on_mesh))
        return upright(uv_near(at, offset));
    const auto missing = [&] {
        if (attribute != Attribute::generated) return vec4(vec3(attribute == Attribute::color ? 1 : 0), 1);
        return vec4(change_space(at, SpaceChange::point_to_object, at.surface.position + offset), 1);
    };
    if (!on_mesh) return missing();

    const Corners corners = fetch_corners(scene, at.triangle);
    const vec3 origin = to_vec3(corners.a.position);
    const vec2 weights = edge_weights(stored_point(scene.colliders[at.collider], at.surface.position + offset) - origin,
                                      to_vec3(corners.b.position) - origin, to_vec3(corners.c.position) - origin);
    if (attribute > Attribute::generated) {
        const SurfaceAttributes own = triangle_attributes(scene, corners, weights);
        return attribute == Attribute::color ? own.color : upright(own.second_uv);
    }
    const ColliderLabel& label = scene.collider_labels[at.collider];
    for (uint32_t i = 0; i < label.attribute_count; ++i) {
        const auto header = bit_cast<AttributeHeader>(scene.attributes[label.first_attribute + i]);
        if (header.name != name) continue;
        const auto value = [&](uint32_t vertex) {
            return to_vec4(scene.attributes[header.first_value + (vertex - header.first_vertex)]);
        };
        const uint32_t* vertices = corners.triangle.vertices;
        return interpolate(value(vertices[0]), value(vertices[1]), value(vertices[2]), weights);
    }
    return missing();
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
