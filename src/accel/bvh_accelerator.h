// The accelerator of both devices: the trees that kernels/bvh traverses.
//
// The flat tree is built once. A flattened mesh that moves later is masked out of it, and gets a tree of its own.
#pragma once

#include <map>

#include "accel/accelerator.h"
#include "accel/object_tree.h"

namespace blitray {

class BvhAccelerator final : public Accelerator {
public:
    BvhAccelerator() = default;
    // For a scene that will not change.
    explicit BvhAccelerator(const PackedScene& packed, const TreeBuilder& builder = {});

    void build(const PackedScene& packed, const TreeBuilder& builder, PackChanges& changes) override;
    void refit(const PackedScene& packed, const TreeBuilder& builder, PackChanges& changes) override;
    std::function<void()> preparation(const std::vector<const Mesh*>& meshes, const TreeBuilder& builder) override;
    bool is_untidy() const override { return has_grown_ || wants_other_trees_ || mistagged_ > 0; }
    std::vector<SceneBuffer> buffers() const override;
    void describe(SceneView& view) const override;
    int32_t root_of(const Collider& collider) const override;

    const TreeArrays& arrays() const { return arrays_; }

    // For a batch, whose worlds each have a tree of their own over these colliders.
    void leave_out(const PackedScene& packed, std::span<const Index> colliders);
    const Outline& outline_of(Index mesh) const { return meshes_[mesh].outline; }

private:
    struct MeshTree {
        std::shared_ptr<const MeshSource> source;
        bool is_tagged_when_flat = false;  // with kRefusableTag
        std::shared_ptr<LazyTree> lazy{};  // while its own tree is being built
        bool is_built = false;
        bool is_tagged = false;
        int32_t root = kNone;
        Outline outline{};
    };

    // Where a mesh's tree starts in the arrays.
    struct Start {
        Index mesh;
        size_t node, pair, piece;
    };

    // What a collider asks of traversal.
    struct Demand {
        bool may_refuse = false;
        bool is_mistagged = false;  // the tags of its triangles do not say so
    };

    void follow_meshes(const PackedScene& packed);
    void want_tree(const Collider& collider, std::map<Index, bool>& wanted) const;
    void add_trees(const std::map<Index, bool>& wanted, const PackedScene& packed, const TreeBuilder& builder,
                   PackChanges& changes);
    const std::shared_ptr<LazyTree>& lazy_tree(Index mesh);
    TreeObject object_of(const PackedScene& packed, Index index) const;
    void note_demand(const PackedScene& packed, Index collider);

    TreeArrays arrays_;
    int32_t flat_root_ = kNone;
    std::vector<bool> is_named_by_flat_tree_;  // for each collider
    std::vector<MeshTree> meshes_;
    std::vector<Start> starts_;
    ObjectTree objects_;

    std::vector<Demand> demands_;
    int64_t refusing_ = 0;
    int64_t mistagged_ = 0;

    bool is_started_ = false;
    bool has_grown_ = false;
    bool is_quick_ = false;  // the first trees
    bool wants_other_trees_ = false;
};

}  // namespace blitray
