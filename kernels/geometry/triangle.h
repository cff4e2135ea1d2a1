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

    BLITRAY_FN vec3 project(float x, float y, float z) const {
        const float depth = z - origin.z;
        return {multiply_add(shear.x, depth, x - origin.x), multiply_add(shear.y, depth, y - origin.y), depth};
    }
};

struct TriangleHit {
    float t, u, v;
};

// The rows are the triangle's coordinates on the ray's axis_x, axis_y and axis_z. A shared corner projects to the
// same point in each triangle, and the edge functions have exact signs, so no ray slips between neighbours.
BLITRAY_FN bool intersect_triangle(const ShearedRay& ray, const TriangleRow& x, const TriangleRow& y,
                                   const TriangleRow& z, TriangleHit& hit) {
    const vec3 a = ray.project(x.corners[0], y.corners[0], z.corners[0]);
    const vec3 b = ray.project(x.corners[1], y.corners[1], z.corners[1]);
    const vec3 c = ray.project(x.corners[2], y.corners[2], z.corners[2]);
    const float weight_a = difference_of_products(c.x, b.y, c.y, b.x);
    const float weight_b = difference_of_products(a.x, c.y, a.y, c.x);
    const float weight_c = difference_of_products(b.x, a.y, b.y, a.x);
    const bool some_negative = min(weight_a, min(weight_b, weight_c)) < 0;
    const bool some_positive = max(weight_a, max(weight_b, weight_c)) > 0;
    if (some_negative == some_positive) return false;

    const float normalise = 1 / (weight_a + weight_b + weight_c);
    hit.u = weight_b * normalise;
    hit.v = weight_c * normalise;
    hit.t = (weight_a * normalise * a.z + hit.u * b.z + hit.v * c.z) * ray.shear.z;
    return hit.t > 0;
}

}  // namespace blitray
