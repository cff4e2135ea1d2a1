// The object tree of one world of a batch. One thread builds it by splitting at medians, which suits the tens or
// hundreds of things that move in a world. The tree over all that stands still hangs from its root.
#pragma once

#include "kernels/bvh/collapse.h"

namespace blitray {

struct WorldObject {
    vec3 low, high;
    ObjectLeaf leaf;  // its collider is none if it is not in the tree
};

// At most, for so many objects.
BLITRAY_FN constexpr size_t world_tree_nodes(size_t objects) { return objects + 2; }

class WorldTreeBuilder {
public:
    // The world's own nodes and leaves start at these places of the scene's arrays. It reorders the objects.
    BLITRAY_FN WorldTreeBuilder(DeviceSpan<WorldObject> objects, DeviceSpan<BvhNode> nodes, uint32_t first_node,
                                DeviceSpan<ObjectLeaf> leaves, uint32_t first_leaf)
        : objects_(objects), nodes_(nodes), leaves_(leaves), next_node_(first_node), next_leaf_(first_leaf) {}

    // Returns the root. `still_root` may be none.
    BLITRAY_FN int32_t build(int32_t still_root) {
        uint32_t count = 0;
        for (size_t i = 0; i < objects_.size(); ++i) {
            if (objects_[i].leaf.collider != kNone) objects_[count++] = objects_[i];
        }
        if (count == 0) return still_root;
        const uint32_t root = next_node_;
        plan_node({0, count});
        fill_node(root, still_root);
        for (uint32_t node = root + 1; node < next_node_; ++node) {
            if (node != still_copy_) fill_node(node, kNone);
        }
        return static_cast<int32_t>(root);
    }

private:
    struct Range {
        uint32_t first, end;

        BLITRAY_FN uint32_t size() const { return end - first; }
    };

    // Until it is filled, a node holds its range of the objects.
    BLITRAY_FN void plan_node(Range range) {
        nodes_[next_node_].first_child = range.first;
        nodes_[next_node_++].first_leaf = range.end;
    }

    BLITRAY_FN vec3 middle_of(uint32_t object) const { return objects_[object].low + objects_[object].high; }

    // Along the longest axis of their middles, by Hoare's selection. Returns where the upper half starts.
    BLITRAY_FN uint32_t split(Range range) const {
        vec3 low(kFar);
        vec3 high(-kFar);
        for (uint32_t i = range.first; i < range.end; ++i) {
            low = glm::min(low, middle_of(i));
            high = glm::max(high, middle_of(i));
        }
        const uint32_t axis = largest_axis(high - low);
        const auto key = [&](int i) { return component(middle_of(i), axis); };
        const auto median = static_cast<int>(range.first + range.size() / 2);
        for (int left = static_cast<int>(range.first), right = static_cast<int>(range.end) - 1; left < right;) {
            const float pivot = key(median);
            int i = left;
            int j = right;
            while (i <= j) {
                while (key(i) < pivot) ++i;
                while (pivot < key(j)) --j;
                if (i > j) break;
                const WorldObject moved = objects_[i];
                objects_[i++] = objects_[j];
                objects_[j--] = moved;
            }
            if (j < median) left = i;
            if (median < i) right = j;
        }
        return median;
    }

    BLITRAY_FN BinaryNode box_of(Range range) const {
        BinaryNode box{vec3(kFar), 0, vec3(-kFar), 0};
        for (uint32_t i = range.first; i < range.end; ++i) {
            box.low = glm::min(box.low, objects_[i].low);
            box.high = glm::max(box.high, objects_[i].high);
        }
        return box;
    }

    BLITRAY_FN void fill_node(uint32_t index, int32_t still_root) {
        Range groups[kWidth] = {{nodes_[index].first_child, nodes_[index].first_leaf}};
        uint32_t count = 1;
        for (; count < (still_root == kNone ? kWidth : kWidth - 1); ++count) {
            uint32_t largest = 0;
            for (uint32_t i = 1; i < count; ++i) largest = groups[i].size() > groups[largest].size() ? i : largest;
            if (groups[largest].size() == 1) break;
            groups[count] = {split(groups[largest]), groups[largest].end};
            groups[largest].end = groups[count].first;
        }
        BinaryNode boxes[kWidth] = {};
        for (uint32_t i = 0; i < count; ++i) boxes[i] = box_of(groups[i]);
        if (still_root != kNone) {
            const vec3 origin = to_vec3(nodes_[still_root].origin);
            boxes[count] = {origin, 0, origin + node_extent(nodes_[still_root]), 0};
        }
        WideChildren children;
        for (uint32_t i = 0; i < kWidth; ++i)
            children.in_slot[i] = i < count + (still_root == kNone ? 0 : 1) ? i : kEmptySlot;
        const PlannedTree tree{boxes, nullptr};
        children = tree.by_octant(children);

        BvhNode node{};
        tree.quantise(children, node);
        node.first_child = next_node_;
        node.first_leaf = next_leaf_;
        for (int slot = 0; slot < kWidth; ++slot) {
            const uint32_t child = children.in_slot[slot];
            if (child == kEmptySlot) continue;
            if (child == count) {
                still_copy_ = next_node_++;
                nodes_[still_copy_] = nodes_[still_root];
            } else if (groups[child].size() > 1) {
                plan_node(groups[child]);
            } else {
                leaves_[next_leaf_++] = objects_[groups[child].first].leaf;
                node.leaf_mask |= 1u << 2 * slot;
                continue;
            }
            node.inner_mask |= 2u << 2 * slot;
        }
        nodes_[index] = node;
    }

    DeviceSpan<WorldObject> objects_;
    DeviceSpan<BvhNode> nodes_;
    DeviceSpan<ObjectLeaf> leaves_;
    uint32_t next_node_, next_leaf_;
    uint32_t still_copy_ = ~0u;
};

}  // namespace blitray
