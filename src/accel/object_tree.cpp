#include "accel/object_tree.h"

#include <algorithm>

namespace blitray {

void ObjectTree::remove(TreeArrays& arrays) {
    if (root_ != kNone) arrays.nodes.resize(root_);
    root_ = kNone;
    is_built_ = false;
}

void ObjectTree::build(std::vector<TreeObject> objects, TreeArrays& arrays, PackChanges& changes) {
    if (is_built_ && objects == objects_) return;
    remove(arrays);
    objects_ = std::move(objects);
    std::vector<Box> boxes(objects_.size());
    std::ranges::transform(objects_, boxes.begin(), &TreeObject::box);
    const WideBvh bvh = build_wide_bvh(boxes);
    changes.note_from(arrays.nodes, arrays.nodes.size());
    root_ = arrays.add_nodes(bvh, 0);
    std::vector<ObjectLeaf> leaves;
    leaves.reserve(bvh.leaves.size());
    for (const uint32_t collider : bvh.leaves)
        leaves.push_back({static_cast<int32_t>(collider), objects_.at(collider).root});
    changes.replace(arrays.object_leaves, std::move(leaves));
    is_built_ = true;
}

}  // namespace blitray
