// Traversal in steps that the lanes of a warp take together, each with a ray of its own.
#pragma once

#include "kernels/bvh/traversal.h"
#include "kernels/device/cuda/warp.cuh"

namespace blitray {

template <Query Kind, bool TwoLevel, bool Refusable, Features Mask>
class LockstepTraversal : public Traversal<Kind, TwoLevel, CudaNodeTest, Refusable, Mask> {
public:
    __device__ __forceinline__ LockstepTraversal() { this->clear(); }

    // One node and one primitive, which keeps most lanes at work in both halves. All lanes have to call it.
    __device__ __forceinline__ void step(const SceneView& scene, TraversalStack& stack) {
        // The next node of the same mesh may be taken while leaves are in hand. Anything else waits for them.
        if (kSpeculates && this->in_mesh() && (!TwoLevel || this->depth_ > this->mesh_floor_)) {
            if (!this->has_node() && this->depth_ > 0) this->nodes_ = stack.groups[--this->depth_];
        } else if (!waiting_.pending()) {
            this->pop(stack);
        }
        const bool opens =
            this->has_node() && !(kSpeculates && this->in_mesh() ? waiting_.pending() : this->has_leaf());
        if (opens) (kSpeculates ? waiting_ : this->leaves_) = this->visit_children(scene, stack);
        if (kSpeculates && !this->has_leaf()) {
            this->leaves_ = waiting_;
            waiting_.bits = 0;
        }
        if constexpr (TwoLevel) {
            const bool meets_object = !this->in_mesh() && this->has_leaf();
            const int meeting = __popc(__ballot_sync(kAllLanes, meets_object));
            const int going_on = __popc(__ballot_sync(kAllLanes, opens));
            if (meets_object && (meeting >= kLeastMeeting || going_on < kLeastGoingOn))
                this->visit_object(scene, stack);
        }
        bool tests = this->in_mesh() && this->has_leaf();
        if constexpr (has_any(Mask, kCurves)) {
            const int testing = __popc(__ballot_sync(kAllLanes, tests));
            const int going_on = __popc(__ballot_sync(kAllLanes, opens));
            tests &= testing >= kLeastTesting || going_on < kLeastGoingOn || !this->in_curves();
        }
        if (tests) this->visit_primitive(scene);
    }

    __device__ __forceinline__ bool busy() const {
        return (((waiting_.bits | this->leaves_.bits | this->nodes_.bits) & 0xffffu) | this->depth_) != 0;
    }

private:
    // A ray goes on to the next node while it still has triangles to test (Aila and Laine 2009), and keeps that
    // node's waiting. Shadow rays lose by that.
    static constexpr bool kSpeculates = Kind == Query::closest_hit;
    // An object costs as much as a node, and few lanes meet one at a time. They wait for company while others work.
    static constexpr int kLeastMeeting = 6;
    static constexpr int kLeastGoingOn = 8;
    static constexpr int kLeastTesting = 16;  // likewise for a curve, which costs several nodes

    ChildGroup waiting_{0, 0};
};

}  // namespace blitray
