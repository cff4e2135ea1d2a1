// Meshes as runs of the vertex and triangle arrays, and the trees over them.
#pragma once

#include <functional>
#include <mutex>

#include "accel/outline.h"
#include "accel/tree_builder.h"
#include "pack/packed_scene.h"

namespace blitray {

// A mesh as some colliders need it.
struct MeshRecipe {
    std::shared_ptr<const Mesh> mesh;
    bool smoothed;
    int tangent_uv_set;  // -1: no tangents are made

    auto operator<=>(const MeshRecipe&) const = default;
};

MeshRecipe recipe_for(const std::shared_ptr<const Mesh>& mesh, bool smooth, const Material& material);

struct TriangleTree {
    WideBvh bvh;
    std::vector<PairMembers> members;  // of the pairs that its leaves name
};

// A mesh's own tree, built by whichever thread asks first.
class LazyTree {
public:
    LazyTree(std::shared_ptr<const Mesh> mesh, const glm::dmat4& baked) : mesh_(std::move(mesh)), baked_(baked) {}

    size_t triangle_count() const { return mesh_->triangles.size(); }
    const TriangleTree& get(const TreeBuilder& builder, bool quickly);
    const Outline& outline() const { return outline_; }  // after get()

private:
    std::shared_ptr<const Mesh> mesh_;
    glm::dmat4 baked_;
    std::once_flag built_;
    TriangleTree tree_;
    Outline outline_;
};

// Vertices and triangles that are stored once.
struct MeshBlock {
    MeshRecipe recipe;
    glm::dmat4 baked{1};          // the transform that the stored vertices have been through
    Index flat_collider = kNone;  // whom its triangles name, if they are in the flat tree
    uint32_t first_triangle = 0;
    bool flat_filtered = false;  // its hits in the flat tree consult the collider

    std::shared_ptr<LazyTree> tree{};  // null once it is in the packed arrays
    int32_t root = kNone;
    Outline outline{};
    bool tree_filtered = false;
};

// Appends the blocks' vertices and triangles. Errors name the node of the same index. If it throws, nothing is added.
void write_blocks(std::span<MeshBlock> blocks, std::span<const Node* const> nodes, PackedScene& packed);

TriangleCorners packed_corners(const PackedScene& packed, size_t triangle);

// Both of the first `count` triangles.
TrianglePairs flat_pairs(const PackedScene& packed, size_t count);
TriangleTree build_flat_tree(const PackedScene& packed, size_t count, const TreeBuilder& builder, bool quickly);

// These append a tree, and return its root.
int32_t add_nodes(const WideBvh& bvh, size_t first_leaf, PackedScene& packed);
int32_t add_triangle_tree(const TriangleTree& tree, uint32_t first_triangle,
                          const std::function<bool(const Triangle&)>& is_filtered, PackedScene& packed);

}  // namespace blitray
