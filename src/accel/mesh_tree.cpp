#include "accel/mesh_tree.h"

#include <tbb/task_arena.h>
#include <glm/matrix.hpp>

#include "accel/pieces.h"
#include "pack/element_check.h"
#include "scene/parallel.h"

namespace blitray {

const TriangleTree& LazyTree::get(const TreeBuilder& builder, bool quickly) {
    const auto build = [&] {
        if (has_pieces(*source_)) {
            Pieces pieces = pieces_of(*source_);
            tree_ = {builder.build(pieces.boxes, quickly), {}, std::move(pieces.pieces)};
            outline_ = Outline(tree_.bvh.bounds);
            return;
        }
        const Mesh& mesh = *source_->mesh;
        const bool mirrored =
            determinant(glm::dmat3(source_->baked)) < 0;  // and so rewound, as its packed triangles are
        TrianglePairs pairs = pair_up(std::array{mesh.triangles.size()}, [&](size_t i) {
            const auto at = [&](int c) {
                return vec3(source_->baked * glm::dvec4(mesh.positions[mesh.triangles[i][c]], 1));
            };
            return mirrored ? TriangleCorners{at(0), at(2), at(1)} : TriangleCorners{at(0), at(1), at(2)};
        });
        tree_ = {builder.build(pairs.corners, quickly), std::move(pairs.members)};
        outline_ = Outline(pairs.corners, tree_.bvh.bounds);
    };
    // Isolated, or the builder could take up a task that waits for this very tree.
    std::call_once(built_, [&] { tbb::this_task_arena::isolate(build); });
    return tree_;
}

TrianglePairs flat_pairs(const PackedScene& packed) {
    std::vector<size_t> ends;
    for (const PackedMesh& mesh : packed.meshes) {
        if (mesh.flat_collider != kNone) ends.push_back(mesh.first_triangle + mesh.triangle_count());
    }
    return pair_up(ends, [&](size_t i) { return packed_corners(packed, i); });
}

// Children follow their parents, so a walk ends.
void validate_tree(const std::vector<BvhNode>& nodes, int32_t root, size_t leaf_count) {
    std::vector<std::pair<size_t, int>> pending;
    if (root != kNone) pending.emplace_back(root, 1);
    while (!pending.empty()) {
        const auto [index, depth] = pending.back();
        pending.pop_back();
        const BvhNode& node = nodes[index];
        const CheckedElement e{"nodes", index};
        const size_t children = count_bits(node.inner_mask);
        e.require(node.first_leaf + size_t{count_bits(node.leaf_mask)} <= leaf_count, "first_leaf", node.first_leaf);
        e.require(children == 0 || (node.first_child > index && node.first_child + children <= nodes.size() &&
                                    depth < kMaxTreeDepth),
                  "first_child", node.first_child);
        for (size_t i = 0; i < children; ++i) pending.emplace_back(node.first_child + i, depth + 1);
    }
}

int32_t TreeArrays::add_nodes(const WideBvh& bvh, size_t first_leaf) {
    if (bvh.nodes.empty()) return kNone;
    validate_tree(bvh.nodes, 0, bvh.leaves.size());
    const size_t root = nodes.size();
    for (BvhNode node : bvh.nodes) {
        node.first_child += root;
        node.first_leaf += first_leaf;
        nodes.push_back(node);
    }
    return static_cast<int32_t>(root);
}

int32_t TreeArrays::add_triangle_tree(const TriangleTree& tree, const PackedScene& packed, uint32_t first_triangle,
                                      const std::function<bool(const Triangle&)>& is_refusable) {
    if (!tree.pieces.empty()) {
        for (const uint32_t leaf : tree.bvh.leaves)
            pieces.emplace_back(tree.pieces.at(leaf)).primitive += first_triangle;
        return add_nodes(tree.bvh, pieces.size() - tree.bvh.leaves.size());
    }
    const size_t first_leaf = triangle_pairs.size();
    const size_t leaves = first_leaf + tree.bvh.leaves.size();
    // Pages that are never touched cost nothing, and an edit that adds a tree then moves no leaves.
    if (leaves > triangle_pairs.capacity()) triangle_pairs.reserve(2 * leaves);
    triangle_pairs.resize(leaves);
    for_range(tree.bvh.leaves.size(), [&](size_t i) {
        const PairMembers& members = tree.members.at(tree.bvh.leaves[i]);
        TrianglePair& pair = triangle_pairs[first_leaf + i];
        for (size_t m = 0; m < 2; ++m) {
            const uint32_t index = first_triangle + members.triangles[m];
            pair.members[2 * m] = index | (is_refusable(packed.triangles.at(index)) ? kRefusableTag : 0);
            pair.members[2 * m + 1] = members.first_corner[m];
        }
        const PairCorners corners = corners_of(members, packed_corners(packed, first_triangle + members.triangles[0]),
                                               packed_corners(packed, first_triangle + members.triangles[1]));
        for (size_t k = 0; k < std::size(pair.corners); ++k) pair.corners[k] = corners[k % 4][static_cast<int>(k / 4)];
    });
    return add_nodes(tree.bvh, first_leaf);
}

}  // namespace blitray
