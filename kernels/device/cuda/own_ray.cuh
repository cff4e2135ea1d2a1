// Tracers for a thread that follows its own rays, as those of a batch do.
#pragma once

#include "kernels/bvh/traversal.h"

namespace blitray {

template <bool Refusable, Features Mask = 0>
struct InlineTracer {
    __device__ __forceinline__ Hit closest_hit(const SceneView& scene, const Ray& ray) const {
        return traverse<Query::closest_hit, true, CudaNodeTest, Refusable, Mask>(scene, ray);
    }
    __device__ __forceinline__ bool is_occluded(const SceneView& scene, const Ray& ray) const {
        return traverse<Query::any_hit, true, CudaNodeTest, Refusable, Mask>(scene, ray).found();
    }
};

// Whether a ray plainly misses everything: the planes, and the boxes at the root of the object tree. In the open most
// do.
__device__ __forceinline__ bool plainly_misses(const SceneView& scene, const Ray& ray) {
    if (scene.trees.flat_root != kNone) return false;
    for (size_t i = 0; i < scene.planes.size(); ++i) {
        const Crossings crossings = cross_shape(scene.colliders[scene.planes[i]], ray.origin, ray.direction);
        if (crossings.t_in > 0 && crossings.t_in <= ray.t_max) return false;
        if (crossings.t_out > 0 && crossings.t_out <= ray.t_max) return false;
    }
    if (scene.trees.object_root == kNone) return true;
    const BvhNode& root = scene.nodes[scene.trees.object_root];
    return (CudaNodeTest(ray.origin, ray.direction)(root, ray.t_max) & (root.inner_mask | root.leaf_mask << 1)) == 0;
}

// For kernels that are large enough already.
template <Features Mask>
struct CalledTracer {
    __device__ __noinline__ Hit closest_hit(const SceneView& scene, const Ray& ray) const {
        return InlineTracer<true, Mask & kTracedFeatures>().closest_hit(scene, ray);
    }
    __device__ __noinline__ bool is_occluded(const SceneView& scene, const Ray& ray) const {
        return InlineTracer<true, Mask & kTracedFeatures>().is_occluded(scene, ray);
    }
    __device__ __noinline__ Hit blocker(const SceneView& scene, const Ray& ray) const {
        return traverse<Query::blocker, true, CudaNodeTest, true, Mask & kTracedFeatures>(scene, ray);
    }
};

}  // namespace blitray
