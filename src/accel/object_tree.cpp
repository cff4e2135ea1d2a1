#include "accel/object_tree.h"

#include <algorithm>
#include <utility>

namespace blitray {

void ObjectTree::remove(TreeArrays& arrays) {
    if (root_ != kNone) arrays.nodes.resize(root_);
    root_ = kNone;
    is_built_ = false;
}

void ObjectTree::build(std::vector<TreeObject> objects, TreeArrays& arrays, PackChanges& changes) {
    if (is_built_ && edited_.empty() && objects == objects_) return;
    objects_ = std::move(objects);
    rebuild(arrays, changes);
}

void ObjectTree::rebuild(TreeArrays& arrays, PackChanges& changes) {
    remove(arrays);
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
    find_links(arrays);
    edited_.clear();
    moved_.clear();
    is_built_ = true;
}

Box ObjectTree::slot_box(const TreeArrays& arrays, const BvhNode& node, int slot) const {
    const uint32_t bits = 3u << 2 * slot;
    const uint32_t before = (1u << 2 * slot) - 1;
    if ((node.inner_mask & bits) != 0)
        return node_boxes_[node.first_child - root_ + count_bits(node.inner_mask & before)];
    Box box;
    const uint32_t first = node.first_leaf + count_bits(node.leaf_mask & before);
    for (uint32_t i = 0; i < count_bits(node.leaf_mask & bits); ++i)
        box.grow(objects_[arrays.object_leaves[first + i].collider].box);
    return box;
}

// Children follow their parents.
void ObjectTree::find_links(const TreeArrays& arrays) {
    const auto count = static_cast<int32_t>(root_ == kNone ? 0 : arrays.nodes.size() - root_);
    leaves_.assign(objects_.size(), kNone);
    leaf_nodes_.resize(arrays.object_leaves.size());
    parents_.assign(count, kNone);
    node_boxes_.assign(count, {});
    for (int32_t i = count - 1; i >= 0; --i) {
        const BvhNode& node = arrays.nodes[root_ + i];
        for (uint32_t child = 0; child < count_bits(node.inner_mask); ++child)
            parents_[node.first_child - root_ + child] = i;
        for (uint32_t leaf = node.first_leaf; leaf < node.first_leaf + count_bits(node.leaf_mask); ++leaf) {
            leaves_[arrays.object_leaves[leaf].collider] = static_cast<int32_t>(leaf);
            leaf_nodes_[leaf] = i;
        }
        for (int slot = 0; slot < kWidth; ++slot) node_boxes_[i].grow(slot_box(arrays, node, slot));
    }
}

void ObjectTree::set(Index collider, const TreeObject& object) {
    if (std::exchange(objects_[collider], object) == object) return;
    edited_.push_back(collider);
    moved_.insert(collider);
}

void ObjectTree::refit(TreeArrays& arrays, PackChanges& changes) {
    // Each that has moved may have stretched the boxes above it across the scene.
    const bool is_worn = moved_.size() > 8 + leaf_nodes_.size() / 32;
    if (!is_built_ || is_worn ||
        std::ranges::any_of(edited_, [&](Index collider) { return leaves_[collider] == kNone; }))
        return rebuild(arrays, changes);
    std::set<int32_t> stale;
    for (const Index collider : std::exchange(edited_, {})) {
        changes.set(arrays.object_leaves, leaves_[collider], {collider, objects_[collider].root});
        stale.insert(leaf_nodes_[leaves_[collider]]);
    }
    while (!stale.empty()) {
        const int32_t index = stale.extract(std::prev(stale.end())).value();
        BvhNode node = arrays.nodes[root_ + index];
        BinaryNode slots[kWidth];
        WideChildren children;
        Box all;
        for (int slot = 0; slot < kWidth; ++slot) {
            const Box box = slot_box(arrays, node, slot);
            slots[slot] = {to_vec3(box.low), 0, to_vec3(box.high), 0};
            children.in_slot[slot] = box.empty() ? kEmptySlot : slot;
            all.grow(box);
        }
        // With nothing left in it, a node keeps its old boxes, and its parent passes it over.
        if (!all.empty()) PlannedTree{slots, nullptr}.quantise(children, node);
        changes.set(arrays.nodes, root_ + index, node);
        node_boxes_[index] = all;
        if (parents_[index] != kNone) stale.insert(parents_[index]);
    }
}

}  // namespace blitray
