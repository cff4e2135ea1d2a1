// The watertight ray-triangle test of Woop, Benthin and Wald 2013.
#pragma once

#include "kernels/layout.h"
#include "kernels/math.h"

namespace blitray {

// A ray in axes rotated so that z is its longest, and sheared so that it runs along z.
struct ShearedRay {
    uint32_t axis_x, axis_y, axis_z;
    vec3 origin;
    vec3 shear;

    ShearedRay() = default;
    BLITRAY_FN ShearedRay(vec3 ray_origin, vec3 direction) : axis_z(largest_axis(absolute(direction))) {
        axis_x = axis_z == 2 ? 0 : axis_z + 1;
        axis_y = axis_z == 0 ? 2 : axis_z - 1;
        origin = vec3(component(ray_origin, axis_x), component(ray_origin, axis_y), component(ray_origin, axis_z));
        const float inverse_z = 1 / component(direction, axis_z);
        shear = vec3(-component(direction, axis_x) * inverse_z, -component(direction, axis_y) * inverse_z, inverse_z);
    }
};

struct TriangleHit {
    float t, u, v;
};

// Each corner's depth along the ray, and the edge function opposite to it.
struct ProjectedTriangle {
    vec3 depths, weights;
};

// The rows are the triangle's coordinates on the ray's axis_x, axis_y and axis_z. A shared corner projects to the
// same point in each triangle, and the edge functions have exact signs, so no ray slips between neighbours.
BLITRAY_FN ProjectedTriangle project(const ShearedRay& ray, const TriangleRow& row_x, const TriangleRow& row_y,
                                     const TriangleRow& row_z) {
#ifdef __CUDACC__
    const vec3 z = to_vec3(row_z.corners) - ray.origin.z;
    const auto sheared = [&](float shear, vec3 v) {
        return vec3(fmaf(shear, z.x, v.x), fmaf(shear, z.y, v.y), fmaf(shear, z.z, v.z));
    };
    const vec3 x = sheared(ray.shear.x, to_vec3(row_x.corners) - ray.origin.x);
    const vec3 y = sheared(ray.shear.y, to_vec3(row_y.corners) - ray.origin.y);
    return {z, precise_cross(y, x)};
#else
    // A corner to a lane. Products of floats are exact as doubles.
    using Floats = float __attribute__((vector_size(16)));
    using Doubles = double __attribute__((vector_size(32)));
    const auto from = [](const TriangleRow& row, float origin) {
        Floats lanes;
        memcpy(&lanes, &row, sizeof lanes);
        return __builtin_shufflevector(lanes, lanes, 0, 1, 2, 0) - origin;
    };
    const Floats z = from(row_z, ray.origin.z);
    const Doubles x = __builtin_convertvector(ray.shear.x * z + from(row_x, ray.origin.x), Doubles);
    const Doubles y = __builtin_convertvector(ray.shear.y * z + from(row_y, ray.origin.y), Doubles);
    const Floats edges = __builtin_convertvector(
        __builtin_shufflevector(x, x, 1, 2, 0, 1) * y - __builtin_shufflevector(y, y, 1, 2, 0, 1) * x, Floats);
    return {{z[0], z[1], z[2]}, {edges[1], edges[2], edges[0]}};
#endif
}

BLITRAY_FN bool intersect_triangle(const ShearedRay& ray, const TriangleRow& x, const TriangleRow& y,
                                   const TriangleRow& z, TriangleHit& hit) {
    const auto [depths, weights] = project(ray, x, y, z);
    const bool some_negative = min(weights.x, min(weights.y, weights.z)) < 0;
    const bool some_positive = max_component(weights) > 0;
    if (some_negative == some_positive) return false;

    const float normalise = 1 / (weights.x + weights.y + weights.z);
    hit.u = weights.y * normalise;
    hit.v = weights.z * normalise;
    // Spelt out, so that it is rounded the same way wherever it is inlined.
    hit.t =
        multiply_add(weights.x * normalise, depths.x, multiply_add(hit.u, depths.y, hit.v * depths.z)) * ray.shear.z;
    return hit.t > 0;
}

}  // namespace blitray
