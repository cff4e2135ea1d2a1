// What a device finds hits with. It is built and refitted through this interface, and answers the rays that are
// queued with Device::render, trace_batch and walk. Nothing above it knows what a tree looks like.
#pragma once

#include "accel/tree_builder.h"
#include "pack/packed_scene.h"

namespace blitray {

// It follows one packed scene, and uses no memory of a device until its buffers are uploaded.
class Accelerator {
public:
    Accelerator() = default;
    Accelerator(const Accelerator&) = delete;
    Accelerator& operator=(const Accelerator&) = delete;
    virtual ~Accelerator() = default;

    // Takes the scene as it is now, and keeps what it has built for meshes that are still there. It notes in `changes`
    // what it alters in its buffers.
    virtual void build(const PackedScene& packed, const TreeBuilder& builder, PackChanges& changes) = 0;

    // The same after a patch, at the cost of the colliders that `changes` lists.
    virtual void refit(const PackedScene& packed, const TreeBuilder& builder, PackChanges& changes) = 0;

    // Work for another thread, which moving these meshes would otherwise have to wait for.
    virtual std::function<void()> preparation(const std::vector<const Mesh*>& meshes, const TreeBuilder& builder) = 0;

    // Whether a new one, of a scene that is packed afresh, would trace faster.
    virtual bool is_untidy() const = 0;

    virtual std::vector<SceneBuffer> buffers() const = 0;

    // Sets what kernels need to know of it beside those buffers.
    virtual void describe(SceneView& view) const = 0;

    // What the released BlitrayCollider has as its bvh_root.
    virtual int32_t root_of(const Collider& collider) const = 0;
};

}  // namespace blitray
