#include "pack/flat_lights.h"

#include "kernels/geometry/surface.h"

namespace blitray {
namespace {

// `error` is that of the true surface. Placing a point by the edges adds as much again.
Light spanned(LightKind type, vec3 origin, vec3 u, vec3 v, float error) {
    const vec3 across = precise_cross(u, v);
    const vec3 normal = unit_or(across, vec3(0));
    const bool is_square = fabsf(dot(unit_or(u, vec3(0)), unit_or(v, vec3(0)))) < 1e-5f;
    const float share = type == LightKind::triangle ? 0.5f : (type == LightKind::ellipse ? kPi : 1);
    Light light{};
    light.type = type == LightKind::parallelogram && is_square ? LightKind::rectangle : type;
    store(light.position, origin);
    store(light.direction, normal);
    store(light.edge_u, u);
    store(light.edge_v, v);
    light.area = share * dot(across, normal);
    light.error = error + 4 * kEpsilon * dot(absolute(normal), absolute(origin) + absolute(u) + absolute(v));
    return light;
}

TriangleCorners corners_of(const Light& triangle) {
    const vec3 origin = to_vec3(triangle.position);
    return {origin, origin + to_vec3(triangle.edge_u), origin + to_vec3(triangle.edge_v)};
}

}  // namespace

Light triangle_light(const PackedScene& packed, const Collider& mesh, uint32_t triangle) {
    TriangleCorners p = packed_corners(packed, triangle);
    Surface own{};
    own.normal = own.shading_normal = unit_or(precise_cross(p[1] - p[0], p[2] - p[0]), vec3(0, 1, 0));
    own.error = triangle_error(own.normal, p[0], max_component(absolute(p[1] - p[0]) + absolute(p[2] - p[0])));
    float error = own.error;
    if ((mesh.flags & kColliderFlattened) == 0) {
        error = 0;
        for (vec3& corner : p) {
            Surface placed = own;
            placed.position = corner;
            move_to_world(mesh, placed);
            corner = placed.position;
            error = max(error, placed.error);
        }
        if ((mesh.flags & kColliderMirrored) != 0) std::swap(p[1], p[2]);
    }
    return spanned(LightKind::triangle, p[0], p[1] - p[0], p[2] - p[0], error);
}

Light flat_shape_light(const Collider& shape) {
    const vec3 half = to_vec3(shape.half_size);
    Collider square = shape;
    square.shape = ShapeKind::quad;
    float error = 0;
    for (const vec3 corner : {vec3(1, 0, 1), vec3(1, 0, -1), vec3(-1, 0, 1), vec3(-1, 0, -1)})
        error = max(error, shape_surface(square, corner * half, kTopFace).error);
    vec3 u = linear_to_world(shape) * vec3(0, 0, half.z);
    vec3 v = linear_to_world(shape) * vec3(half.x, 0, 0);
    if ((shape.flags & kColliderMirrored) != 0) std::swap(u, v);
    if (shape.shape == ShapeKind::disk) return spanned(LightKind::ellipse, translation(shape), u, v, error);
    return spanned(LightKind::parallelogram, translation(shape) - u - v, 2.0f * u, 2.0f * v, error);
}

// The second half is the first, turned about the middle of an edge. Files hold about six digits.
std::optional<Light> joined(const Light& first, const Light& second) {
    constexpr float kTolerance = 2e-5f;  // of the parallelogram's width
    const TriangleCorners a = corners_of(first);
    const TriangleCorners b = corners_of(second);
    for (int i = 0; i < 3; ++i) {
        const vec3 u = a[(i + 1) % 3] - a[i];
        const vec3 v = a[(i + 2) % 3] - a[i];
        for (int j = 0; j < 3; ++j) {
            const TriangleCorners gaps = {b[j] - a[i] - u - v, b[(j + 1) % 3] - a[i] - v, b[(j + 2) % 3] - a[i] - u};
            if (!(length(gaps[0]) + length(gaps[1]) + length(gaps[2]) <
                  kTolerance * 2 * first.area / max(length(u), length(v))))
                continue;
            float error = max(first.error, second.error);
            for (const vec3 gap : gaps) error += fabsf(dot(gap, to_vec3(first.direction)));
            return spanned(LightKind::parallelogram, a[i], u, v, error);
        }
    }
    return std::nullopt;
}

}  // namespace blitray
