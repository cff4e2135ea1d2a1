// The watertight ray-triangle test of Woop, Benthin and Wald 2013, for two triangles that share an edge.
#pragma once

#include "kernels/span.h"
#include "kernels/tree_structs.h"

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

// One half of TrianglePair::members.
struct alignas(8) PairMember {
    uint32_t tag, first_corner;
};

BLITRAY_FN PairMember member_of(const TrianglePair& pair, bool second) {
#ifdef __CUDA_ARCH__
    return bit_cast<PairMember>(__ldg(reinterpret_cast<const uint2*>(pair.members) + uint32_t{second}));
#else
    return {pair.members[second ? 2 : 0], pair.members[second ? 3 : 1]};
#endif
}

// Where a ray's line meets a triangle, with the weights of the corners in the pair's order.
struct TriangleHit {
    float t;
    vec3 weights;

    // Those of the triangle's own second and third corners.
    BLITRAY_FN vec2 own_weights(uint32_t first_corner) const {
        if (first_corner == 0) return {weights.y, weights.z};
        return first_corner == 1 ? vec2(weights.x, weights.y) : vec2(weights.z, weights.x);
    }
};

// A pair as a ray sees it. A shared corner projects to the same point in each pair, and the edge functions have exact
// signs, so no ray slips between neighbours.
class ProjectedPair {
public:
    BLITRAY_FN ProjectedPair(const ShearedRay& ray, const TrianglePair& pair) {
        project(ray, [&pair](uint32_t axis) -> Float4 {
            return fetch(reinterpret_cast<const Float4*>(pair.corners)[axis]);
        });
    }

    // Of a single triangle.
    BLITRAY_FN ProjectedPair(const ShearedRay& ray, vec3 a, vec3 b, vec3 c) {
        project(ray, [&](uint32_t axis) {
            return Float4{component(a, axis), component(b, axis), component(c, axis), component(a, axis)};
        });
    }

    BLITRAY_FN bool crosses(bool second) const {
        const vec3 e = edges(second);
#ifdef __CUDA_ARCH__
        // As integers, which have a three-way maximum. Unsigned, the negative floats lie above -0.
        const glm::ivec3 bits = bit_cast<glm::ivec3>(e);
        return (__vimax3_u32(bits.x, bits.y, bits.z) > 0x80000000u) != (__vimax3_s32(bits.x, bits.y, bits.z) > 0);
#else
        return (min(e.x, min(e.y, e.z)) < 0) != (max_component(e) > 0);
#endif
    }

    // Needs crosses(second).
    BLITRAY_FN TriangleHit hit(const ShearedRay& ray, bool second) const {
        const vec3 e = edges(second);
        const vec3 weights = e * (1 / (e.x + e.y + e.z));
        const vec2 further = second ? vec2(depths_.z, depths_.w) : vec2(depths_.y, depths_.z);
        // Spelt out, so that it is rounded the same way wherever it is inlined.
        return {
            multiply_add(weights.x, depths_.x, multiply_add(weights.y, further.x, weights.z * further.y)) * ray.shear.z,
            weights};
    }

private:
    // `row` gives the corners' coordinates on an axis.
    template <class Row>
    BLITRAY_FN void project(const ShearedRay& ray, Row row) {
#ifdef __CUDACC__
        const auto from = [&](uint32_t axis, float origin) { return bit_cast<vec4>(row(axis)) - origin; };
        const vec4 z = from(ray.axis_z, ray.origin.z);
        const auto sheared = [&](float shear, vec4 v) {
            return vec4(fmaf(shear, z.x, v.x), fmaf(shear, z.y, v.y), fmaf(shear, z.z, v.z), fmaf(shear, z.w, v.w));
        };
        const vec4 x = sheared(ray.shear.x, from(ray.axis_x, ray.origin.x));
        const vec4 y = sheared(ray.shear.y, from(ray.axis_y, ray.origin.y));
        const auto edge = [&](int a, int b) { return difference_of_products(x[b], y[a], y[b], x[a]); };
        depths_ = z;
        sides_ = {edge(0, 1), edge(1, 2), edge(2, 3), edge(3, 0)};
        diagonal_ = edge(2, 0);
#else
        // A corner to a lane. Products of floats are exact as doubles.
        using Floats = float __attribute__((vector_size(16)));
        using Doubles = double __attribute__((vector_size(32)));
        const auto from = [&](uint32_t axis, float origin) { return bit_cast<Floats>(row(axis)) - origin; };
        const Floats z = from(ray.axis_z, ray.origin.z);
        const Doubles x = __builtin_convertvector(ray.shear.x * z + from(ray.axis_x, ray.origin.x), Doubles);
        const Doubles y = __builtin_convertvector(ray.shear.y * z + from(ray.axis_y, ray.origin.y), Doubles);
        depths_ = bit_cast<vec4>(z);
        sides_ = bit_cast<vec4>(__builtin_convertvector(
            __builtin_shufflevector(x, x, 1, 2, 3, 0) * y - __builtin_shufflevector(y, y, 1, 2, 3, 0) * x, Floats));
        diagonal_ = static_cast<float>(x[0] * y[2] - y[0] * x[2]);
#endif
    }

    // Of the edge opposite to each corner.
    BLITRAY_FN vec3 edges(bool second) const {
        return second ? vec3(sides_.z, sides_.w, -diagonal_) : vec3(sides_.y, diagonal_, sides_.x);
    }

    vec4 depths_;  // along the ray
    vec4 sides_;   // from each corner to the next
    float diagonal_;
};

}  // namespace blitray
