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

    // Takes its nodes off the end of the arrays, until the next `build`.
    void remove(TreeArrays& arrays);

    int32_t root() const { return root_; }

private:
    std::vector<TreeObject> objects_;
    int32_t root_ = kNone;
    bool is_built_ = false;
};

}  // namespace blitray
