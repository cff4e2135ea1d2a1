// A point on a triangle or shape, its frames and its rounding error.
#pragma once

#include "kernels/geometry/direction.h"
#include "kernels/geometry/ray.h"
#include "kernels/geometry/shapes.h"
#include "kernels/scene_view.h"
#include "kernels/tables.h"

namespace blitray {

// What textures are looked up by.
struct SurfaceAttributes {
    vec2 uv;
    vec2 second_uv;
    vec4 color;
};

struct Surface : SurfaceAttributes {
    vec3 position;
    float error;  // a ray that starts this far along the normal cannot hit the surface again by rounding
    vec3 normal;  // of the true surface, towards its front
    vec3 shading_normal;
    vec3 tangent;          // towards an image's right; not normalised
    float bitangent_sign;  // an image's up is this times cross(shading_normal, tangent)
    vec3 dp_du, dp_dv;
    float along_curve;  // Hit::u
};

BLITRAY_FN vec3 leave_surface(const Surface& surface, vec3 direction) {
    return surface.position + surface.normal * copysignf(surface.error, dot(direction, surface.normal));
}

// The shading normal on the side that a ray comes from.
BLITRAY_FN vec3 facing_normal(const Surface& surface, vec3 direction) {
    return dot(direction, surface.normal) < 0 ? surface.shading_normal : -surface.shading_normal;
}

// Adds the error of the transform and of its inverse, which the next ray goes through (van Antwerpen 2023,
// "Solving Self-Intersection Artifacts in DirectX Raytracing").
BLITRAY_FN void move_to_world(const Collider& collider, Surface& surface) {
    const Matrix3 to_world = linear_to_world(collider);
    const vec3 normal = normal_to_world(collider, surface.normal);
    const float stretch = 1 / length(normal);
    const vec3 reach = to_world.magnitudes() * absolute(surface.position);
    const float way_back = dot(absolute(surface.normal), linear_to_object(collider).magnitudes() * reach);

    surface.position = point_to_world(collider, surface.position);
    surface.normal = normal * stretch;
    surface.error = (surface.error + 10 * kEpsilon * way_back) * stretch +
                    3 * kEpsilon * dot(absolute(surface.normal), absolute(surface.position));
    surface.shading_normal = unit(normal_to_world(collider, surface.shading_normal));
    surface.tangent = to_world * surface.tangent;
    surface.dp_du = to_world * surface.dp_du;
    surface.dp_dv = to_world * surface.dp_dv;
    if ((collider.flags & kColliderMirrored) != 0) surface.bitangent_sign = -surface.bitangent_sign;
}

// ---- Triangles ----

struct Corners {
    Triangle triangle;
    Vertex a, b, c;
};

BLITRAY_FN Corners fetch_corners(const SceneView& scene, uint32_t index) {
    const Triangle triangle = fetch(scene.triangles[index]);
    return {triangle, fetch(scene.vertices[triangle.vertices[0]]), fetch(scene.vertices[triangle.vertices[1]]),
            fetch(scene.vertices[triangle.vertices[2]])};
}

template <class T>
BLITRAY_FN T interpolate(T a, T b, T c, vec2 weights) {
    return a + ((b - a) * weights.x + (c - a) * weights.y);
}

BLITRAY_FN vec2 uv_of(const Vertex& vertex) { return {vertex.uv[0], vertex.uv[1]}; }

BLITRAY_FN SurfaceAttributes triangle_attributes(const SceneView& scene, const Corners& corners, vec2 weights) {
    const auto& [triangle, a, b, c] = corners;
    SurfaceAttributes attributes;
    attributes.uv = interpolate(uv_of(a), uv_of(b), uv_of(c), weights);
    attributes.second_uv = attributes.uv;
    if (!scene.second_uvs.empty()) {
        const auto at = [&](size_t vertex) {
            return vec2(scene.second_uvs[2 * vertex], scene.second_uvs[2 * vertex + 1]);
        };
        attributes.second_uv =
            interpolate(at(triangle.vertices[0]), at(triangle.vertices[1]), at(triangle.vertices[2]), weights);
    }
    attributes.color = vec4(1);
    if ((a.color & b.color & c.color) != 0xffffffffu) {
        const ShadingTables& tables = scene.tables[0];
        attributes.color = interpolate(decode_srgb8(tables, a.color), decode_srgb8(tables, b.color),
                                       decode_srgb8(tables, c.color), weights);
    }
    return attributes;
}

// Moves a point that is within `margin` of an edge inwards, so that a ray from a room's corner starts in the room.
BLITRAY_FN vec2 keep_off_edges(vec2 weights, float margin) {
    const vec3 kept(max(1 - weights.x - weights.y, margin), max(weights.x, margin), max(weights.y, margin));
    return vec2(kept.y, kept.z) / (kept.x + kept.y + kept.z);
}

BLITRAY_FN void set_triangle_frames(Surface& surface, const Corners& corners, vec3 edge_b, vec3 edge_c, vec2 weights) {
    const auto& [triangle, a, b, c] = corners;
    surface.shading_normal = surface.normal;
    if (a.normal != kNoDirection && b.normal != kNoDirection && c.normal != kNoDirection) {
        const vec3 smooth =
            interpolate(unpack_direction(a.normal), unpack_direction(b.normal), unpack_direction(c.normal), weights);
        if (length_squared(smooth) > 1e-8f) surface.shading_normal = unit(smooth);
    }

    const vec2 uv_b = uv_of(b) - uv_of(a);
    const vec2 uv_c = uv_of(c) - uv_of(a);
    const float uv_area = uv_b.x * uv_c.y - uv_b.y * uv_c.x;
    // Collapsed UVs behave as a texture stretched without end.
    const bool mapped = fabsf(uv_area) > 1e-20f;
    surface.dp_du = mapped ? (edge_b * uv_c.y - edge_c * uv_b.y) / uv_area : edge_b * 1e6f;
    surface.dp_dv = mapped ? (edge_c * uv_b.x - edge_b * uv_c.x) / uv_area : edge_c * 1e6f;

    const bool against_winding = dot(surface.shading_normal, surface.normal) < 0;
    surface.tangent = surface.dp_du;
    surface.bitangent_sign = (uv_area > 0) != against_winding ? -1.0f : 1.0f;
    if (a.tangent != kNoDirection && b.tangent != kNoDirection && c.tangent != kNoDirection) {
        surface.tangent =
            interpolate(unpack_direction(a.tangent), unpack_direction(b.tangent), unpack_direction(c.tangent), weights);
        surface.bitangent_sign = (a.tangent & kFlippedBitangent) != 0 ? -1.0f : 1.0f;
    }
    if (against_winding) {
        surface.shading_normal = -surface.shading_normal;
        surface.bitangent_sign = -surface.bitangent_sign;
    }
}

// Placing a point errs with its coordinates, and the next ray's test with the triangle's size.
BLITRAY_FN float triangle_error(vec3 normal, vec3 corner, float extent) {
    return kEpsilon * (3 * dot(absolute(normal), absolute(corner)) + 16 * extent);
}

// A surface without its attributes, in the space of the vertices.
struct TrianglePoint {
    Surface surface;
    vec2 weights;  // kept off the edges
};

// It reads no memory and has no loop, so a CPU can run it for many hits at once.
BLITRAY_FN TrianglePoint triangle_point(const Corners& corners, vec2 weights) {
    const vec3 origin = to_vec3(corners.a.position);
    const vec3 edge_b = to_vec3(corners.b.position) - origin;
    const vec3 edge_c = to_vec3(corners.c.position) - origin;
    const vec3 area = precise_cross(edge_b, edge_c);
    const float extent = max_component(absolute(edge_b) + absolute(edge_c));

    Surface surface{};
    surface.normal = unit_or(area, vec3(0, 1, 0));
    surface.error = triangle_error(surface.normal, origin, extent);
    const float clearance = kEpsilon * (12 * max_component(absolute(origin)) + 32 * extent);
    weights = keep_off_edges(weights, min(clearance * extent / dot(area, surface.normal), 0.1f));
    surface.position = origin + (edge_b * weights.x + edge_c * weights.y);
    set_triangle_frames(surface, corners, edge_b, edge_c, weights);
    return {surface, weights};
}

BLITRAY_FN Surface triangle_surface(const SceneView& scene, const Collider& collider, const Corners& corners,
                                    const TrianglePoint& point) {
    Surface surface = point.surface;
    static_cast<SurfaceAttributes&>(surface) = triangle_attributes(scene, corners, point.weights);
    if ((collider.flags & kColliderFlattened) == 0) move_to_world(collider, surface);
    return surface;
}

BLITRAY_FN Surface triangle_surface(const SceneView& scene, const Collider& collider, uint32_t index, vec2 weights) {
    const Corners corners = fetch_corners(scene, index);
    return triangle_surface(scene, collider, corners, triangle_point(corners, weights));
}

// ---- Shapes ----

// u runs once around +Y, and is one half where the shape faces +Z.
BLITRAY_FN float longitude(vec3 point) { return 0.5f + atan2f(point.x, point.z) * (0.5f * kInvPi); }

BLITRAY_FN void set_sphere_point(Surface& surface, vec3 point, float radius) {
    const vec3 n = unit_or(point, vec3(0, 1, 0));
    const float ring = max(sqrtf(square(n.x) + square(n.z)), 1e-12f);
    surface.position = n * radius;
    surface.normal = n;
    surface.uv = vec2(longitude(n), atan2f(ring, n.y) * kInvPi);
    surface.dp_du = vec3(n.z, 0, -n.x) * (2 * kPi * radius);
    surface.dp_dv = vec3(n.x * n.y / ring, -ring, n.z * n.y / ring) * (kPi * radius);
    surface.error = 12 * kEpsilon * radius;
}

BLITRAY_FN void set_cylinder_side_point(Surface& surface, vec3 point, vec3 half) {
    const vec3 n = unit_or(vec3(point.x, 0, point.z), vec3(0, 0, 1));
    surface.position = vec3(n.x * half.x, point.y, n.z * half.x);
    surface.normal = n;
    surface.uv = vec2(longitude(n), 0.5f - 0.5f * point.y / half.y);
    surface.dp_du = vec3(n.z, 0, -n.x) * (2 * kPi * half.x);
    surface.dp_dv = vec3(0, -2 * half.y, 0);
    surface.error = 12 * kEpsilon * half.x;
}

// Each face shows the whole image: upright on the sides, and with its top at -Z on the upper face.
BLITRAY_FN void set_face_point(Surface& surface, vec3 point, vec3 half, uint32_t face) {
    const uint32_t axis = face / 2;
    const float side = (face & 1) != 0 ? 1.0f : -1.0f;
    const vec3 across(axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0);
    const vec3 down = axis == 1 ? vec3(0, 0, side) : vec3(0, -1, 0);
    surface.normal = across * side;
    const vec3 right = cross(surface.normal, down);
    surface.position = point * (1.0f - across) + surface.normal * half;
    surface.uv =
        0.5f + 0.5f * vec2(dot(point, right) / fabsf(dot(half, right)), dot(point, down) / fabsf(dot(half, down)));
    surface.dp_du = 2.0f * right * half;
    surface.dp_dv = 2.0f * down * half;
    surface.error = 4 * kEpsilon * dot(half, across) + kEpsilon * max_component(half);
}

// As keep_off_edges does for triangles.
BLITRAY_FN vec3 keep_off_rims(const Collider& collider, vec3 point, bool is_round) {
    const vec3 half = to_vec3(collider.half_size);
    const vec3 placement = linear_to_object(collider).magnitudes() * absolute(translation(collider));
    const vec3 inner = glm::max(half - (64 * max_component(half) + 16.0f * placement) * kEpsilon, 0.9f * half);
    point = glm::clamp(point, -inner, inner);
    const float ring = sqrtf(square(point.x) + square(point.z));
    return is_round && ring > inner.x ? point * vec3(inner.x / ring, 1, inner.x / ring) : point;
}

BLITRAY_FN bool has_faces(ShapeKind shape) {
    switch (shape) {
        case ShapeKind::sphere: return false;
        case ShapeKind::plane:
        case ShapeKind::quad:
        case ShapeKind::disk:
        case ShapeKind::box:
        case ShapeKind::cylinder:
        case ShapeKind::mesh:
        case ShapeKind::curves: break;
    }
    return true;
}

// All shapes but the sphere share this, so that a warp which has met several of them stays together.
BLITRAY_FN void set_faced_shape_point(Surface& surface, const Collider& collider, vec3 point, uint32_t face) {
    const ShapeKind shape = collider.shape;
    const vec3 half = to_vec3(collider.half_size);
    if (shape != ShapeKind::plane)
        point = keep_off_rims(collider, point, shape == ShapeKind::disk || shape == ShapeKind::cylinder);
    if (shape == ShapeKind::cylinder && face == kCylinderSide) return set_cylinder_side_point(surface, point, half);
    set_face_point(surface, point, half, shape == ShapeKind::box || shape == ShapeKind::cylinder ? face : kTopFace);
}

// Takes a point near the shape, in the collider's space.
BLITRAY_FN Surface shape_surface(const Collider& collider, vec3 point, uint32_t face) {
    Surface surface;
    if (has_faces(collider.shape)) {
        set_faced_shape_point(surface, collider, point, face);
    } else {
        set_sphere_point(surface, point, collider.half_size[0]);
    }
    surface.shading_normal = surface.normal;
    surface.tangent = surface.dp_du;
    surface.bitangent_sign = 1;
    surface.second_uv = surface.uv;
    surface.color = vec4(1);
    move_to_world(collider, surface);
    return surface;
}

BLITRAY_FN vec3 object_point_along(const Collider& collider, vec3 origin, vec3 direction, float t) {
    return point_to_object(collider, origin) + linear_to_object(collider) * direction * t;
}

}  // namespace blitray
