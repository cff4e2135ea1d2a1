// The trees over triangles: one for all flattened meshes, and one for each mesh that has instances.
#pragma once

#include <mutex>

#include "accel/outline.h"
#include "accel/tree_builder.h"

namespace blitray {

struct TriangleTree {
    WideBvh bvh;
    std::vector<PairMembers> members;      // of the pairs that its leaves name
    std::vector<PrimitivePiece> pieces{};  // or these, in their place
};

// A mesh's own tree, built by whichever thread asks first.
class LazyTree {
public:
    explicit LazyTree(std::shared_ptr<const MeshSource> source) : source_(std::move(source)) {}

    size_t triangle_count() const { return source_->mesh->primitive_count(); }
    const TriangleTree& get(const TreeBuilder& builder, bool quickly);
    const Outline& outline() const { return outline_; }  // after get()

private:
    std::shared_ptr<const MeshSource> source_;
    std::once_flag built_;
    TriangleTree tree_;
    Outline outline_;
};

// Of all flattened meshes.
TrianglePairs flat_pairs(const PackedScene& packed);

// The arrays that all trees share.
struct TreeArrays {
    std::vector<BvhNode> nodes;
    std::vector<TrianglePair> triangle_pairs;
    std::vector<PrimitivePiece> pieces;
    std::vector<ObjectLeaf> object_leaves;

    // These append a tree, and return its root.
    int32_t add_nodes(const WideBvh& bvh, size_t first_leaf);
    int32_t add_triangle_tree(const TriangleTree& tree, const PackedScene& packed, uint32_t first_triangle,
                              const std::function<bool(const Triangle&)>& is_refusable);
};

// Throws unless traversal from the root stays within the arrays and within its stack.
void validate_tree(const std::vector<BvhNode>& nodes, int32_t root, size_t leaf_count);

}  // namespace blitray
