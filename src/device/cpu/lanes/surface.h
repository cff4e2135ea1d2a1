// The triangles and flat shapes of kernels/geometry/surface.h, for each lane.
#pragma once

#include "device/cpu/lanes/shapes.h"
#include "kernels/geometry/surface.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

// Word for word as Surface.
struct Surfaces {
    Vec2 uv, second_uv;
    Vec4 color;
    Vec3 position;
    Floats error;
    Vec3 normal, shading_normal, tangent;
    Floats bitangent_sign;
    Vec3 dp_du, dp_dv;
};

struct Vertices {
    Vec3 position;
    Words normal;
    Vec2 uv;
    Words tangent, color;
};

inline void move_to_world(const Placements& place, Words flags, Surfaces& surface) {
    const Frames& to_object = place.to_object;
    const Frames to_world{place.rows[0].rgb, place.rows[1].rgb, place.rows[2].rgb};
    const Vec3 normal = to_object.to_world(surface.normal);
    const Floats stretch = 1 / length(normal);
    const Vec3 reach = to_world.magnitudes().to_local(absolute(surface.position));
    const Floats way_back = dot(absolute(surface.normal), to_object.magnitudes().to_local(reach));

    surface.position = to_world.to_local(surface.position) + place.translation();
    surface.normal = normal * stretch;
    surface.error = (surface.error + 10 * kEpsilon * way_back) * stretch +
                    3 * kEpsilon * dot(absolute(surface.normal), absolute(surface.position));
    surface.shading_normal = unit(to_object.to_world(surface.shading_normal));
    surface.tangent = to_world.to_local(surface.tangent);
    surface.dp_du = to_world.to_local(surface.dp_du);
    surface.dp_dv = to_world.to_local(surface.dp_dv);
    surface.bitangent_sign =
        select(has_any(flags, BLITRAY_COLLIDER_MIRRORED), -surface.bitangent_sign, surface.bitangent_sign);
}

template <class T>
T interpolate(const T& a, const T& b, const T& c, const Vec2& weights) {
    return a + ((b - a) * weights.x + (c - a) * weights.y);
}

inline Vec2 keep_off_edges(const Vec2& weights, Floats margin) {
    const Vec3 kept(max(1 - weights.x - weights.y, margin), max(weights.x, margin), max(weights.y, margin));
    const Floats sum = kept.x + kept.y + kept.z;
    return {kept.y / sum, kept.z / sum};
}

// Tangents are only read by normal maps, and the derivatives by those and by mip maps.
struct SurfaceNeeds {
    bool derivatives, tangents;
};

inline void set_triangle_frames(Surfaces& surface, const Vertices (&corners)[3], const Vec2& weights,
                                SurfaceNeeds needs) {
    const auto& [a, b, c] = corners;
    const auto all_have = [&](Words Vertices::*direction) {
        return ~(equal(corners[0].*direction, BLITRAY_NO_DIRECTION) |
                 equal(corners[1].*direction, BLITRAY_NO_DIRECTION) |
                 equal(corners[2].*direction, BLITRAY_NO_DIRECTION));
    };
    const auto smoothed = [&](Words Vertices::*direction) {
        return interpolate(unpack_direction(corners[0].*direction), unpack_direction(corners[1].*direction),
                           unpack_direction(corners[2].*direction), weights);
    };
    surface.shading_normal = surface.normal;
    if (const Mask given = all_have(&Vertices::normal); any(given)) {
        const Vec3 smooth = smoothed(&Vertices::normal);
        surface.shading_normal = select(given & greater(length_squared(smooth), 1e-8f), unit(smooth), surface.normal);
    }
    const Mask against_winding = less(dot(surface.shading_normal, surface.normal), 0);
    surface.shading_normal = select(against_winding, -surface.shading_normal, surface.shading_normal);
    surface.tangent = surface.dp_du = surface.dp_dv = 0.0f;
    surface.bitangent_sign = Floats{};
    if (!needs.derivatives && !needs.tangents) return;

    const Vec3 edge_b = b.position - a.position;
    const Vec3 edge_c = c.position - a.position;
    const Vec2 uv_b = b.uv - a.uv;
    const Vec2 uv_c = c.uv - a.uv;
    const Floats uv_area = uv_b.x * uv_c.y - uv_b.y * uv_c.x;
    const Mask mapped = greater(abs(uv_area), 1e-20f);
    surface.dp_du = select(mapped, (edge_b * uv_c.y - edge_c * uv_b.y) / uv_area, edge_b * 1e6f);
    surface.dp_dv = select(mapped, (edge_c * uv_b.x - edge_b * uv_c.x) / uv_area, edge_c * 1e6f);
    if (!needs.tangents) return;

    const Mask given = all_have(&Vertices::tangent);
    surface.tangent = any(given) ? select(given, smoothed(&Vertices::tangent), surface.dp_du) : surface.dp_du;
    const Mask flipped =
        (given & (has_any(a.tangent, kFlippedBitangent) ^ against_winding)) | (~given & greater(uv_area, 0));
    surface.bitangent_sign = select(flipped, floats(-1), floats(1));
}

// In the triangles' own space. Returns the lanes that have vertex colours, which it leaves out.
inline Mask set_triangle_surface(Surfaces& surface, const SceneView& scene, Words index, Vec2 weights,
                                 SurfaceNeeds needs) {
    struct Triangles {
        Words vertices[3], collider;
    };
    const auto triangle = load_lanes<Triangles>(elements(scene.triangles, index));
    Vertices corners[3];
    BLITRAY_EACH
    for (int i = 0; i < 3; ++i) corners[i] = load_lanes<Vertices>(elements(scene.vertices, triangle.vertices[i]));
    const auto& [a, b, c] = corners;
    const Vec3 edge_b = b.position - a.position;
    const Vec3 edge_c = c.position - a.position;
    const Vec3 area = precise_cross(edge_b, edge_c);
    const Floats extent = max_component(absolute(edge_b) + absolute(edge_c));

    surface.normal = unit_or(area, vec3(0, 1, 0));
    surface.error = kEpsilon * (3 * dot(absolute(surface.normal), absolute(a.position)) + 16 * extent);
    const Floats clearance = kEpsilon * (12 * max_component(absolute(a.position)) + 32 * extent);
    weights = keep_off_edges(weights, min(clearance * extent / dot(area, surface.normal), 0.1f));
    surface.position = a.position + (edge_b * weights.x + edge_c * weights.y);
    surface.uv = surface.second_uv = interpolate(a.uv, b.uv, c.uv, weights);
    if (!scene.second_uvs.empty()) {
        const auto at = [&](Words vertex) {
            const auto first = elements(scene.second_uvs, 2 * vertex);
            return Vec2{Floats(collect([&](uint32_t lane) { return first[lane][0]; })),
                        Floats(collect([&](uint32_t lane) { return first[lane][1]; }))};
        };
        surface.second_uv =
            interpolate(at(triangle.vertices[0]), at(triangle.vertices[1]), at(triangle.vertices[2]), weights);
    }
    surface.color = {1.0f, floats(1)};
    set_triangle_frames(surface, corners, weights, needs);
    return ~equal(a.color & b.color & c.color, 0xffffffffu);
}

// Takes a point near the shape, and stays in the collider's space.
inline Surfaces flat_surface(Words shape, const Placements& place, Vec3 point) {
    const Vec3& half = place.half_size;
    const Vec3 inner = max(0.9f * half, half - (64 * max_component(half) + 16.0f * place.uncertainty()) * kEpsilon);
    point = select(equal(shape, BLITRAY_SHAPE_PLANE), point, min(inner, max(-inner, point)));
    const Floats ring = sqrt(square(point.x) + square(point.z));
    point = select(equal(shape, BLITRAY_SHAPE_DISK) & greater(ring, inner.x),
                   point * Vec3(inner.x / ring, floats(1), inner.x / ring), point);

    const Vec3 right = vec3(1, 0, 0), up = vec3(0, 1, 0), down = vec3(0, 0, 1);
    const Vec2 uv{0.5f + 0.5f * (point.x / abs(half.x)), 0.5f + 0.5f * (point.z / abs(half.z))};
    return {.uv = uv,
            .second_uv = uv,
            .color = {1.0f, floats(1)},
            .position = point * (1.0f - up) + up * half,
            .error = 4 * kEpsilon * half.y + kEpsilon * max_component(half),
            .normal = up,
            .shading_normal = up,
            .tangent = 2.0f * right * half,
            .bitangent_sign = floats(1),
            .dp_du = 2.0f * right * half,
            .dp_dv = 2.0f * down * half};
}

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
