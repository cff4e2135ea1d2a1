// Sampling points on the glowing colliders that flat.h leaves. Round spheres and large rectangles are sampled by
// solid angle, and the rest by area.
#pragma once

#include "kernels/graph/materials.h"
#include "kernels/lights/light_sample.h"
#include "kernels/lights/spherical_rectangle.h"
#include "kernels/sampling/warp.h"
#include "kernels/shading/alpha.h"

namespace blitray {

// The areas of a box's faces across x, y and z; or of a cylinder's side and of one cap.
BLITRAY_FN vec3 face_areas(const Collider& collider) {
    const vec3 h = to_vec3(collider.half_size);
    if (collider.shape == ShapeKind::box) return 4.0f * vec3(h.y * h.z, h.x * h.z, h.x * h.y);
    return {4 * kPi * h.x * h.y, (collider.flags & kColliderOpenEnded) != 0 ? 0 : kPi * h.x * h.x, 0};
}

// In the collider's own space.
BLITRAY_FN float shape_area(const Collider& collider) {
    const vec3 h = to_vec3(collider.half_size);
    const vec3 faces = face_areas(collider);
    switch (collider.shape) {
        case ShapeKind::sphere: return 4 * kPi * h.x * h.x;
        case ShapeKind::disk: return kPi * h.x * h.x;
        case ShapeKind::box: return 2 * (faces.x + faces.y + faces.z);
        case ShapeKind::cylinder: return faces.x + 2 * faces.y;
        case ShapeKind::quad: return 4 * h.x * h.z;
        case ShapeKind::plane:
        case ShapeKind::mesh:
        case ShapeKind::curves: break;
    }
    return 0;
}

struct ShapePoint {
    vec3 point;
    uint32_t face;
};

BLITRAY_FN ShapePoint sample_box(vec3 half, vec3 faces, vec2 u) {
    uint32_t axis = 0;
    if (!choose(u.x, faces.x / (faces.x + faces.y + faces.z)))
        axis = choose(u.x, faces.y / (faces.y + faces.z)) ? 1 : 2;
    const uint32_t side = choose(u.y, 0.5f) ? 1 : 0;
    const vec2 p = 2.0f * u - 1.0f;
    return {vec3(p.x, axis == 0 ? p.x : p.y, p.y) * half, 2 * axis + side};
}

// A disk, or a cylinder's two caps.
BLITRAY_FN ShapePoint sample_caps(vec3 half, vec2 u) {
    const uint32_t face = choose(u.x, 0.5f) ? kTopFace : kBottomFace;
    const vec2 p = sample_disk(u);
    return {vec3(p.x, 0, p.y) * half, face};
}

BLITRAY_FN ShapePoint sample_cylinder(vec3 half, vec3 faces, vec2 u) {
    if (!choose(u.x, faces.x / (faces.x + 2 * faces.y))) return sample_caps(half, u);
    const vec2 around = on_circle(u.y);
    return {vec3(around.x, 2 * u.x - 1, around.y) * half, kCylinderSide};
}

// Evenly by area in the collider's own space.
BLITRAY_FN ShapePoint sample_shape_area(const Collider& collider, vec2 u) {
    const vec3 half = to_vec3(collider.half_size);
    switch (collider.shape) {
        case ShapeKind::sphere: return {sample_cone(u, 2) * half.x, 0};
        case ShapeKind::quad: return {vec3(2 * u.x - 1, 0, 2 * u.y - 1) * half, 0};
        case ShapeKind::disk: return sample_caps(half, u);
        case ShapeKind::box: return sample_box(half, face_areas(collider), u);
        case ShapeKind::cylinder: return sample_cylinder(half, face_areas(collider), u);
        case ShapeKind::plane:
        case ShapeKind::mesh:
        case ShapeKind::curves: break;
    }
    return {};
}

// The area that the emitter would have in the world, were all of it stretched as it is at this point.
// `corners_of` gives those of a mesh's triangle, here and below.
template <class CornersOf>
BLITRAY_FN float sampled_area(const Collider& collider, CornersOf corners_of, vec3 world_normal) {
    float area = shape_area(collider);
    if (collider.shape == ShapeKind::mesh) {
        const Corners corners = corners_of();
        const vec3 a = to_vec3(corners.a.position);
        area = 0.5f * length(precise_cross(to_vec3(corners.b.position) - a, to_vec3(corners.c.position) - a));
        if ((collider.flags & kColliderFlattened) != 0) return area;
    }
    const Matrix3 to_world = linear_to_world(collider);
    return area * fabsf(to_world.determinant()) / length(to_world.transposed_times(world_normal));
}

BLITRAY_FN bool is_unskewed(const Collider& collider, ShapeKind shape) {
    return collider.shape == shape && (collider.flags & kColliderUnskewed) != 0;
}

// The versine of the cone that a sphere fills; zero from on or inside it.
BLITRAY_FN float sphere_versine(const Collider& sphere, vec3 viewer) {
    const float sine2 = square(sphere.half_size[0]) / length_squared(point_to_object(sphere, viewer));
    return sine2 < 0.999f ? sine2 / (1 + sqrtf(1 - sine2)) : 0;
}

BLITRAY_FN vec3 sample_sphere_cone(const Collider& sphere, vec3 viewer, float versine, vec2 u) {
    const float drop = u.x * versine;
    const float sine2_edge = versine * (2 - versine);
    const float share2 = min(drop * (2 - drop) / sine2_edge, 1);
    // The law of sines, for the angle at the centre between the viewer and the point that the direction meets.
    const float sine = sqrtf(share2) * ((1 - drop) - sqrtf(sine2_edge * (1 - share2)));
    const float cosine = share2 * sqrtf(sine2_edge) + (1 - drop) * sqrtf(1 - share2);
    return frame_around(unit(point_to_object(sphere, viewer))).to_world({on_circle(u.y) * sine, cosine}) *
           sphere.half_size[0];
}

BLITRAY_FN SphericalRectangle quad_seen_from(const Collider& quad, vec3 viewer) {
    const Matrix3 to_world = linear_to_world(quad);
    const vec3 half = to_vec3(quad.half_size);
    return {translation(quad) - viewer - to_world * half, to_world * vec3(2 * half.x, 0, 0),
            to_world * vec3(0, 0, 2 * half.z)};
}

template <class CornersOf>
BLITRAY_FN float area_pdf(const Collider& collider, CornersOf corners_of, vec3 to_point, vec3 normal) {
    const float distance2 = length_squared(to_point);
    const float seen_area = sampled_area(collider, corners_of, normal) * fabsf(dot(unit(to_point), normal));
    return seen_area > 1e-30f * distance2 ? distance2 / seen_area : 0;
}

template <class CornersOf>
BLITRAY_FN float posed_emitter_pdf(const Collider& collider, CornersOf corners_of, vec3 viewer, vec3 point,
                                   vec3 normal) {
    if (is_unskewed(collider, ShapeKind::sphere)) {
        const float versine = sphere_versine(collider, viewer);
        // Samples lie on the near side. A ray that has passed through may find the far one.
        if (versine > 0) return dot(point - translation(collider), point - viewer) > 0 ? 0 : cone_pdf(versine);
    } else if (is_unskewed(collider, ShapeKind::quad)) {
        const SphericalRectangle rectangle = quad_seen_from(collider, viewer);
        if (rectangle.usable()) return 1 / rectangle.solid_angle();
    }
    return area_pdf(collider, corners_of, point - viewer, normal);
}

// The density by solid angle with which sample_emitter gives this point.
BLITRAY_COLD_FN float emitter_pdf(const SceneView& scene, const Collider& collider, uint32_t triangle, vec3 viewer,
                                  vec3 point, vec3 normal) {
    return posed_emitter_pdf(
        collider, [&] { return fetch_corners(scene, triangle); }, viewer, point, normal);
}

BLITRAY_COLD_FN float moving_emitter_pdf(const SceneView& scene, int32_t index, uint32_t triangle, vec3 viewer,
                                         vec3 point, vec3 normal, float time) {
    return posed_emitter_pdf(
        collider_at(scene, index, time), [&] { return corners_at(scene, index, triangle, time); }, viewer, point,
        normal);
}

// Sets `pdf` if it samples by solid angle.
BLITRAY_FN ShapePoint sample_shape(const Collider& collider, vec3 viewer, vec2 u, float& pdf) {
    if (is_unskewed(collider, ShapeKind::sphere)) {
        const float versine = sphere_versine(collider, viewer);
        if (versine > 0) {
            pdf = cone_pdf(versine);
            return {sample_sphere_cone(collider, viewer, versine, u), 0};
        }
    } else if (is_unskewed(collider, ShapeKind::quad)) {
        const SphericalRectangle rectangle = quad_seen_from(collider, viewer);
        if (rectangle.usable()) {
            pdf = 1 / rectangle.solid_angle();
            u = rectangle.sample(u);
        }
    }
    return sample_shape_area(collider, u);
}

template <bool HasGraphs, class CornersOf>
BLITRAY_FN LightSample sample_posed_emitter(const SceneView& scene, int32_t index, const Collider& collider,
                                            uint32_t triangle, CornersOf corners_of, vec3 viewer, vec2 u, float time) {
    float pdf = 0;
    Surface surface;
    if (collider.shape == ShapeKind::mesh) {
        const Corners corners = corners_of();
        surface = triangle_surface(scene, collider, corners, triangle_point(corners, sample_triangle(u)));
    } else {
        const ShapePoint sampled = sample_shape(collider, viewer, u, pdf);
        surface = shape_surface(collider, sampled.point, sampled.face);
    }
    const vec3 to_point = surface.position - viewer;
    const float distance = length(to_point);
    if (!(distance > 0)) return {};
    if (pdf == 0) pdf = area_pdf(collider, corners_of, to_point, surface.normal);

    const vec3 direction = to_point / distance;
    const Material& material = scene.materials[collider.material];
    vec3 radiance = emitted(scene, material, surface, -direction);
    if constexpr (HasGraphs)
        radiance *= driven_emission({scene, surface, index, triangle, -direction, {0, 0, 0, 0, time}}, material);
    if ((collider.flags & kColliderCutOut) != 0) {
        radiance *= rare_opacity(scene, material, surface.uv, surface.second_uv, surface.color.w);
    }
    surface.error += kAimError * distance;
    return {direction, radiance, pdf, false, false, leave_surface(surface, -direction)};
}

template <bool HasGraphs>
BLITRAY_COLD_FN LightSample sample_emitter(const SceneView& scene, int32_t index, uint32_t triangle, vec3 viewer,
                                           vec2 u) {
    return sample_posed_emitter<HasGraphs>(
        scene, index, scene.colliders[index], triangle, [&] { return fetch_corners(scene, triangle); }, viewer, u,
        0.5f);
}

BLITRAY_COLD_FN LightSample sample_moving_emitter(const SceneView& scene, int32_t index, uint32_t triangle, vec3 viewer,
                                                  vec2 u, float time) {
    return sample_posed_emitter<true>(
        scene, index, collider_at(scene, index, time), triangle,
        [&] { return corners_at(scene, index, triangle, time); }, viewer, u, time);
}

}  // namespace blitray
