// A ray against the eight boxes of a node: for the GPU, and in portable C++. node_test_avx2.h has a third form.
//
// Each returns bit 2s + 1 set for each slot s that the ray may pass through. They err towards a hit: the builder
// pads boxes for rounding that grows with the node, and kSlabSlack covers rounding that grows with distance.
#pragma once

#include "kernels/span.h"
#include "kernels/tree_structs.h"

namespace blitray {

constexpr float kSlabSlack = 1 + 32 * kEpsilon;
constexpr uint32_t kSlotBits = 0xaaaau;

BLITRAY_FN vec3 node_extent(const BvhNode& node) {
    uint32_t two = 0;
    memcpy(&two, node.extent, sizeof two);
    return {bit_cast<float>(two << 16), bit_cast<float>(two & 0xffff0000u),
            bit_cast<float>(uint32_t{node.extent[2]} << 16)};
}

struct SlabRay {
    vec3 origin;
    vec3 inverse;  // of the direction; finite, so that no slab is 0 * infinity

    SlabRay() = default;
    BLITRAY_FN SlabRay(vec3 ray_origin, vec3 direction) : origin(ray_origin) {
        const float least = 0x1p-50f * max_component(absolute(direction));
        const auto invert = [least](float d) { return 1 / copysignf(max(fabsf(d), least), d); };
        inverse = vec3(invert(direction.x), invert(direction.y), invert(direction.z));
    }
};

// Against the box around all of its slots.
BLITRAY_FN bool meets_node(const SlabRay& ray, const BvhNode& node, float t_max) {
    const vec3 start = (to_vec3(node.origin) - ray.origin) * ray.inverse;
    const vec3 end = start + node_extent(node) * ray.inverse;
    return max(max_component(glm::min(start, end)), 0) <=
           min(-max_component(-glm::max(start, end)), t_max) * kSlabSlack;
}

struct PortableNodeTest : SlabRay {
    using SlabRay::SlabRay;

    BLITRAY_FN uint32_t operator()(const BvhNode& node, float t_max) const {
        const vec3 per_cell = node_extent(node) * inverse * (1.0f / 256);
        const vec3 start = (to_vec3(node.origin) - origin) * inverse;
        uint32_t hits = 0;
        for (int slot = 0; slot < 8; ++slot) {
            float t_near = 0;
            float t_far = t_max;
            for (int axis = 0; axis < 3; ++axis) {
                const int near_cell = 16 * axis + 2 * slot + (inverse[axis] < 0 ? 1 : 0);
                t_near = max(t_near, start[axis] + per_cell[axis] * static_cast<float>(node.cells[near_cell]));
                t_far = min(t_far, start[axis] + per_cell[axis] * static_cast<float>(node.cells[near_cell ^ 1]));
            }
            if (t_near <= t_far * kSlabSlack) hits |= 2u << 2 * slot;
        }
        return hits;
    }
};

#ifdef __CUDACC__
// The logic unit limits traversal, so this keeps work off it. One integer dot product, which runs on a multiplier,
// both picks the near or far byte and drops it into the mantissa of 1.0. Distances are compared as integers,
// because Hopper has a three-way integer minimum and maximum.
struct CudaNodeTest : SlabRay {
    uint32_t pick_near[3];

    CudaNodeTest() = default;
    __device__ __forceinline__ CudaNodeTest(vec3 ray_origin, vec3 direction)
        : SlabRay(ray_origin, direction), pick_near{picker(inverse.x), picker(inverse.y), picker(inverse.z)} {}

    __device__ __forceinline__ uint32_t operator()(const BvhNode& stored, float t_max) const {
        const BvhNode node = fetch(stored);
        uint32_t words[12];
        memcpy(words, node.cells, sizeof words);
        const vec3 scale = node_extent(node) * inverse;
        const vec3 start = (to_vec3(node.origin) - origin) * inverse - scale;

        uint32_t misses = 0;
        BLITRAY_UNROLL
        for (int slot = 7; slot >= 0; --slot) {
            const auto plane = [&](int axis, uint32_t flip) {
                const uint32_t pick = pick_near[axis] ^ flip;
                const uint32_t word = words[4 * axis + slot / 2];
                const uint32_t cell = slot % 2 == 0 ? __dp2a_lo(pick, word, kOne) : __dp2a_hi(pick, word, kOne);
                return __float_as_int(fmaf(__uint_as_float(cell), component(scale, axis), component(start, axis)));
            };
            const int t_near = __vimax3_s32_relu(plane(0, 0), plane(1, 0), plane(2, 0));
            const int t_far = __vimin3_s32(plane(0, kOtherByte), plane(1, kOtherByte), plane(2, kOtherByte));
            const float overlap = fmaf(fminf(__int_as_float(t_far), t_max), kSlabSlack, -__int_as_float(t_near));
            misses = __funnelshift_l(__float_as_uint(overlap), misses, 2);
        }
        return ~misses & kSlotBits;
    }

private:
    static constexpr uint32_t kOne = 0x3f800000u;
    static constexpr uint32_t kOtherByte = 0x80008000u;

    __device__ __forceinline__ static uint32_t picker(float inverse) { return inverse < 0 ? 0x80000000u : 0x8000u; }
};
#endif

}  // namespace blitray
