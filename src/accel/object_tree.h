// The tree over instances and bounded shapes. Its nodes come last, after those of the trees over triangles.
#pragma once

#include "accel/mesh_tree.h"

namespace blitray {

// A collider as the tree sees it.
struct TreeObject {
    Box box;               // empty if it is not in the tree
    int32_t root = kNone;  // as in ObjectLeaf

    bool operator==(const TreeObject& other) const {
        return root == other.root && to_vec3(box.low) == to_vec3(other.box.low) &&
               to_vec3(box.high) == to_vec3(other.box.high);
    }
};

class ObjectTree {
public:
    // Takes one for each collider. It leaves a tree of the same ones as it is.
    void build(std::vector<TreeObject> objects, TreeArrays& arrays, PackChanges& changes);

    // `refit` follows those that have been set. It keeps the tree's shape, and so builds it again only for an object
    // that is new to it, or once many have moved.
    void set(Index collider, const TreeObject& object);
    void refit(TreeArrays& arrays, PackChanges& changes);

    // Takes its nodes off the end of the arrays, until the next `build` or `refit`.
    void remove(TreeArrays& arrays);

    int32_t root() const { return root_; }

private:
    void rebuild(TreeArrays& arrays, PackChanges& changes);
    void find_links(const TreeArrays& arrays);
    Box slot_box(const TreeArrays& arrays, const BvhNode& node, int slot) const;

    std::vector<TreeObject> objects_;
    std::vector<Index> edited_;  // since the last refit
    std::set<Index> moved_;      // since the last build

    // Nodes are counted from the root here.
    std::vector<int32_t> leaves_;      // of each collider; none if it has no leaf
    std::vector<int32_t> leaf_nodes_;  // of each leaf
    std::vector<int32_t> parents_;
    std::vector<Box> node_boxes_;
    int32_t root_ = kNone;
    bool is_built_ = false;
};

}  // namespace blitray
