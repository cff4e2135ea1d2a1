// The surface at a hit on any collider, at the ray's time.
#pragma once

#include "kernels/geometry/curve.h"
#include "kernels/geometry/surface.h"

namespace blitray {

// Null if the collider's mesh has none of that name. The values are indexed as the scene's vertices or curve points
// are.
BLITRAY_FN const AttributeHeader* find_attribute(const SceneView& scene, int32_t collider, uint32_t name) {
    const ColliderLabel& label = scene.collider_labels[collider];
    const auto headers =
        scene.attributes.subspan(label.first_attribute, label.attribute_count).as<const AttributeHeader>();
    for (size_t i = 0; i < headers.size(); ++i) {
        if (headers[i].name == name) return &headers[i];
    }
    return nullptr;
}

BLITRAY_FN vec4 attribute_at(const SceneView& scene, const AttributeHeader& header, uint32_t vertex) {
    return to_vec4(scene.attributes[header.first_value + (vertex - header.first_vertex)]);
}

// ---- Curves ----

// Between the two points that a segment runs from and to.
BLITRAY_FN vec4 curve_attribute(const SceneView& scene, const AttributeHeader& header, CurveBasis basis, uint32_t first,
                                float u) {
    const uint32_t inset = basis == CurveBasis::bspline ? 1 : 0;
    return blend(attribute_at(scene, header, first + inset),
                 attribute_at(scene, header, first + segment_span(basis) - 1 - inset), u);
}

BLITRAY_FN SurfaceAttributes curve_attributes(const SceneView& scene, int32_t collider, uint32_t first, float u) {
    const auto read = [&](uint32_t name, vec4 otherwise) {
        const AttributeHeader* header = find_attribute(scene, collider, name);
        return header == nullptr ? otherwise
                                 : curve_attribute(scene, *header, basis_in(scene.colliders[collider].flags), first, u);
    };
    const vec2 uv = read(kCurveUvs, vec4(0));
    return {uv, uv, read(kCurveColors, vec4(1))};
}

template <class Deformed>
BLITRAY_FN Surface curve_surface(const SceneView& scene, const Collider& collider, const Deformed& deformation,
                                 const Ray& ray, const Hit& hit) {
    const vec3 point = object_point_along(collider, ray.origin, ray.direction, hit.t);
    const vec3 towards_viewer = -unit(linear_to_object(collider) * ray.direction);
    const CurveSegment curve =
        curve_segment(basis_in(collider.flags), hit.primitive, point, CurvePoints<Deformed>{scene, deformation});
    const vec4 ball = curve.at(hit.u);
    vec3 out = -vec3(ball);

    Surface surface;
    static_cast<SurfaceAttributes&>(surface) = curve_attributes(scene, hit.collider, hit.primitive, hit.u);
    surface.along_curve = hit.u;
    surface.tangent = unit_or(curve.slope(hit.u), unit_or(curve.at(1) - curve.c0, frame_around(towards_viewer).x));
    if ((collider.flags & kColliderFlatCurves) != 0) {
        const Frame facing = frame_around(surface.tangent, towards_viewer);
        const float across = clamp(dot(out, facing.y) / ball.w, -0.999f, 0.999f);
        const bool is_rounded = (collider.flags & kColliderFlatNormals) == 0;
        surface.normal = is_rounded ? facing.x * sqrtf(1 - square(across)) + facing.y * across : facing.x;
        // Rays start within it, where it cannot stop them.
        out *= 0.99f;
        surface.error = 0;
    } else {
        surface.normal = unit_or(out, towards_viewer);
        out = surface.normal * ball.w;
        surface.error = 2 * square(kJointTolerance) * ball.w +
                        8 * kEpsilon * max_component(absolute(point) + 4.0f * absolute(curve.c1));
    }
    surface.position = point + (vec3(ball) + out);
    surface.shading_normal =
        (collider.flags & kColliderOpenEnded) != 0 ? frame_around(surface.tangent, surface.normal).x : surface.normal;
    surface.bitangent_sign = 1;
    // As a texture stretched without end, which is read at its finest.
    const Frame along = frame_around(surface.normal, surface.tangent);
    surface.dp_du = along.x * 1e6f;
    surface.dp_dv = along.y * -1e6f;
    move_to_world(collider, surface);
    return surface;
}

// ---- Motion ----

// Normals and tangents turn as the triangle does.
BLITRAY_FN Corners deformed(Corners corners, const Deformation& deformation) {
    const auto face_normal = [&] {
        const vec3 a = to_vec3(corners.a.position);
        return unit_or(cross(to_vec3(corners.b.position) - a, to_vec3(corners.c.position) - a), vec3(0));
    };
    const vec3 before = face_normal();
    const auto move = [&](Vertex& vertex, uint32_t index) {
        store(vertex.position, deformation.moved(index, to_vec3(vertex.position)));
    };
    move(corners.a, corners.triangle.vertices[0]);
    move(corners.b, corners.triangle.vertices[1]);
    move(corners.c, corners.triangle.vertices[2]);

    const vec3 halfway = unit_or(before + face_normal(), before);
    const auto turned = [&](uint32_t packed) { return mirror(mirror(unpack_direction(packed), before), halfway); };
    const auto turn = [&](Vertex& vertex) {
        if (vertex.normal != kNoDirection) vertex.normal = pack_direction(turned(vertex.normal));
        if (vertex.tangent != kNoDirection)
            vertex.tangent = pack_tangent(turned(vertex.tangent), (vertex.tangent & kFlippedBitangent) != 0);
    };
    turn(corners.a);
    turn(corners.b);
    turn(corners.c);
    return corners;
}

BLITRAY_COLD_FN Corners corners_at(const SceneView& scene, int32_t collider, uint32_t triangle, float time) {
    const uint32_t flags = scene.colliders[collider].flags;
    const Corners corners = fetch_corners(scene, triangle);
    return (flags & kColliderDeforms) != 0 ? deformed(corners, {scene, collider, flags, time}) : corners;
}

BLITRAY_COLD_FN Surface moving_surface(const SceneView& scene, const Ray ray, const Hit hit) {
    const float time = time_of(ray.key);
    const Collider collider = collider_at(scene, hit.collider, time);
    if (collider.shape == ShapeKind::curves)
        return curve_surface(scene, collider, Deformation(scene, hit.collider, collider.flags, time), ray, hit);
    if (collider.shape != ShapeKind::mesh)
        return shape_surface(collider, object_point_along(collider, ray.origin, ray.direction, hit.t), hit.primitive);
    const Corners corners = corners_at(scene, hit.collider, hit.primitive, time);
    return triangle_surface(scene, collider, corners, triangle_point(corners, {hit.u, hit.v}));
}

// ---- Hits ----

BLITRAY_FN int32_t collider_of(const SceneView& scene, const Hit& hit) {
    return hit.collider != kNone ? hit.collider : scene.triangles[hit.primitive].collider;
}

template <Features Mask = kTracedFeatures>
BLITRAY_FN Surface hit_surface(const SceneView& scene, const Collider& collider, const Ray& ray, const Hit& hit) {
    if (has_any(Mask, kMotion) && is_in_motion(collider)) return moving_surface(scene, ray, hit);
    if (has_any(Mask, kCurves) && collider.shape == ShapeKind::curves)
        return curve_surface(scene, collider, NoDeformation(), ray, hit);
    if (collider.shape == ShapeKind::mesh) return triangle_surface(scene, collider, hit.primitive, {hit.u, hit.v});
    return shape_surface(collider, object_point_along(collider, ray.origin, ray.direction, hit.t), hit.primitive);
}

}  // namespace blitray
