// A warp of nearly parallel rays, such as a camera's, goes through the tree as one. Its lanes share the planes of a
// node among them, and bound all of the rays at once by interval arithmetic (Wald, Boulos and Shirley 2007).
#pragma once

#include "kernels/bvh/traversal.h"
#include "kernels/device/cuda/warp.cuh"

namespace blitray {

// Of numbers that are not negative.
__device__ __forceinline__ float warp_most(float x) {
#if __CUDA_ARCH__ >= 800
    return __int_as_float(__reduce_max_sync(kAllLanes, __float_as_int(x)));
#else
    for (int other = 1; other < kWarpSize; other *= 2) x = fmaxf(x, __shfl_xor_sync(kAllLanes, x, other));
    return x;
#endif
}

// Even lanes get the least, and odd ones the most.
__device__ __forceinline__ float least_or_most(float x) {
    const float sign = lane() % 2 == 0 ? -1 : 1;
    x = fmaxf(sign * x, sign * __shfl_xor_sync(kAllLanes, x, 1));
    BLITRAY_UNROLL
    for (int other = 2; other < kWarpSize; other *= 2) x = fmaxf(x, __shfl_xor_sync(kAllLanes, x, other));
    return sign * x;
}

__device__ __forceinline__ bool is_uniform(uint32_t x) {
    return __all_sync(kAllLanes, x == __shfl_sync(kAllLanes, x, 0));
}

// Whether the warp's rays are of one kind, and within a few degrees.
__device__ __forceinline__ bool is_packet(const Ray& ray) {
    const auto first = [](float x) { return __shfl_sync(kAllLanes, x, 0); };
    const vec3 leader(first(ray.direction.x), first(ray.direction.y), first(ray.direction.z));
    return __all_sync(kAllLanes, length_squared(ray.direction - leader) < 0.003f * length_squared(leader)) &&
           is_uniform(ray.key & kRayKinds);
}

// For a whole warp, and the same for each lane. Lane 2s finds the earliest that any ray enters slot s, and lane 2s + 1
// the latest that any leaves it, negated so that both take a maximum.
class PacketNodeTest {
public:
    PacketNodeTest() = default;
    __device__ __forceinline__ PacketNodeTest(vec3 origin, vec3 direction) {
        const SlabRay ray(origin, direction);
        const uint32_t leaving = lane() % 2;
        const auto sign_bit = [](float x) { return __float_as_uint(x) >> 31; };
        in_one_octant_ = is_uniform(sign_bit(direction.x) | sign_bit(direction.y) << 1 | sign_bit(direction.z) << 2);
        BLITRAY_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const float sign = copysignf(1, ray.inverse[axis]);
            origin_[axis] = -sign * least_or_most(-sign * origin[axis]);
            inverse_[axis] = sign * least_or_most(fabsf(ray.inverse[axis])) * (leaving != 0 ? -kSlack : 1);
            cell_[axis] = 16 * axis + (lane() % 16 ^ (sign < 0 ? 1 : 0));
        }
    }

    // If not, the test is of no use.
    __device__ __forceinline__ bool in_one_octant() const { return in_one_octant_; }

    __device__ __forceinline__ uint32_t operator()(const BvhNode& stored, float t_max) const {
        const BvhNode node = fetch(stored);
        const vec3 extent = node_extent(node);
        const float furthest = warp_most(fmaxf(t_max, 0));
        float t = lane() % 2 == 0 ? 0 : -kSlack * furthest;
        BLITRAY_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const float share = __uint_as_float(0x47000000u | __ldg(&stored.cells[cell_[axis]])) - 0x1p15f;
            t = fmaxf(t, fmaf(share, extent[axis], node.origin[axis] - origin_[axis]) * inverse_[axis]);
        }
        return __ballot_sync(kAllLanes, t + __shfl_xor_sync(kAllLanes, t, 1) <= 0) & kSlotBits;
    }

private:
    // More than one ray's, so that the packet goes wherever one of its rays would.
    static constexpr float kSlack = kSlabSlack * kSlabSlack;

    vec3 origin_, inverse_;
    uint32_t cell_[3];
    bool in_one_octant_;
};

// Gives up, and returns false, where the rays are not in one octant, in the world or in an instance; or meet so many
// different triangles that they are better traced alone.
template <bool TwoLevel, bool Refusable, Features Mask>
__device__ __forceinline__ bool trace_packet(const SceneView& scene, const Ray& ray, Hit& hit) {
    constexpr int kMostSteps = 200;
    TraversalStack stack;
    Traversal<Query::closest_hit, TwoLevel, PacketNodeTest, Refusable, Mask> traversal;
    traversal.start(scene, stack, ray);
    for (int steps = 0; traversal.busy(); ++steps) {
        if (steps > kMostSteps || !traversal.node_test().in_one_octant()) return false;
        traversal.pop(stack);
        if (!TwoLevel || (!traversal.has_leaf() && traversal.has_node())) traversal.visit_node(scene, stack);
        for (; traversal.has_leaf(); ++steps) traversal.visit_leaf(scene, stack);
    }
    hit = traversal.hit;
    return true;
}

}  // namespace blitray
