// From a binary tree to compressed 8-wide nodes, by the dynamic programme of Ylitie, Karras and Laine 2017.
// Both builders plan from the leaves up, and then make nodes from the root down.
#pragma once

#include "kernels/bvh/traversal.h"

namespace blitray {

constexpr int kWidth = 8;
// A binary tree up to this high can be collapsed to within kMaxTreeDepth levels.
constexpr int kMostBinaryHeight = 3 * (kMaxTreeDepth - 2);
// Relative to visiting a node.
constexpr float kPairCost = 0.8f;
constexpr float kObjectCost = 3;

// Half of a box's surface.
BLITRAY_FN float half_area(vec3 size) { return size.x * (size.y + size.z) + size.y * size.z; }

struct alignas(16) BinaryNode {
    vec3 low;
    uint32_t first;  // the first of two adjacent children, or a leaf's primitive
    vec3 high;
    uint32_t leaf_count;  // in this subtree

    BLITRAY_FN float area() const { return half_area(high - low); }
};

// How the subtree of one binary node is best represented.
struct CollapsePlan {
    uint8_t left_share[kWidth + 1];  // of n slots, how many its left child gets; 0 to use n - 1 slots instead
    bool is_leaf;                    // if it gets one slot
    uint8_t height;
};

struct PlannedSubtree {
    CollapsePlan plan;
    float costs[kWidth];  // for 1 to 7 slots; the first entry is unused
};

// The triangle test's rounding grows with the whole pair, however small the leaf's part of it is.
BLITRAY_FN void pad_leaf(BinaryNode& leaf, const vec3* corners) {
    const auto reach = [corners](int corner) { return absolute(corners[corner] - corners[0]); };
    const float pad = 16 * kEpsilon * max_component(reach(2) + glm::max(reach(1), reach(3)));
    leaf.low -= glm::max(vec3(pad), 2 * kEpsilon * absolute(leaf.low));
    leaf.high += glm::max(vec3(pad), 2 * kEpsilon * absolute(leaf.high));
}

BLITRAY_FN PlannedSubtree plan_leaf(const BinaryNode& leaf, float primitive_cost) {
    PlannedSubtree planned{{{}, true, 0}, {}};
    for (float& cost : planned.costs) cost = leaf.area() * primitive_cost;
    return planned;
}

BLITRAY_FN PlannedSubtree plan_inner(const BinaryNode& node, const PlannedSubtree& left, const PlannedSubtree& right,
                                     float primitive_cost) {
    PlannedSubtree planned{};
    CollapsePlan& plan = planned.plan;
    plan.height = 1 + (left.plan.height > right.plan.height ? left.plan.height : right.plan.height);
    const auto distribute = [&](int slots) {
        plan.left_share[slots] = 1;
        float best = left.costs[1] + right.costs[slots - 1];
        BLITRAY_UNROLL
        for (int share = 2; share < slots; ++share) {
            const float cost = left.costs[share] + right.costs[slots - share];
            if (!(cost < best)) continue;
            best = cost;
            plan.left_share[slots] = share;
        }
        return best;
    };
    const float leaf_cost = node.area() * static_cast<float>(node.leaf_count) * primitive_cost;
    const float inner_cost = node.area() + distribute(kWidth);
    plan.is_leaf = node.leaf_count == 2 && leaf_cost <= inner_cost;
    planned.costs[1] = plan.is_leaf ? leaf_cost : inner_cost;
    BLITRAY_UNROLL
    for (int slots = 2; slots < kWidth; ++slots) {
        const float spread = distribute(slots);
        planned.costs[slots] = min(spread, planned.costs[slots - 1]);
        if (!(spread <= planned.costs[slots - 1])) plan.left_share[slots] = 0;
    }
    return planned;
}

constexpr uint32_t kEmptySlot = 0xffffffffu;

// The binary node in each slot of a wide one.
struct WideChildren {
    uint32_t in_slot[kWidth];
};

// Both arrays are indexed alike, and live where the caller runs.
struct PlannedTree {
    const BinaryNode* nodes;
    const CollapsePlan* plans;

    // The root's depth is 1.
    BLITRAY_FN WideChildren children_of(uint32_t index, int depth) const {
        // An even node takes three binary levels. That is done where the stack would otherwise not suffice.
        return by_octant(gather(index, depth + (plans[index].height + 2) / 3 >= kMaxTreeDepth));
    }

    // All but where its children and leaves are.
    BLITRAY_FN BvhNode wide_node(const WideChildren& children) const {
        BvhNode node{};
        for (int slot = 0; slot < kWidth; ++slot) {
            const uint32_t child = children.in_slot[slot];
            if (child == kEmptySlot) continue;
            if (plans[child].is_leaf) {
                node.leaf_mask |= (nodes[child].leaf_count == 1 ? 1u : 3u) << 2 * slot;
            } else {
                node.inner_mask |= 2u << 2 * slot;
            }
        }
        quantise(children, node);
        return node;
    }

    // Writes the binary nodes that become wide ones, and the leaves' primitives, in the order of the slots.
    BLITRAY_FN void list(const WideChildren& children, uint32_t* inner, uint32_t* primitives) const {
        for (const uint32_t child : children.in_slot) {
            if (child == kEmptySlot) continue;
            const uint32_t first = nodes[child].first;
            if (!plans[child].is_leaf) {
                *inner++ = child;
            } else if (nodes[child].leaf_count == 1) {
                *primitives++ = first;
            } else {
                *primitives++ = nodes[first].first;
                *primitives++ = nodes[first + 1].first;
            }
        }
    }

    // Sets the grid of a wide node, and its children's boxes on it.
    BLITRAY_FN void quantise(const WideChildren& children, BvhNode& node) const {
        const BinaryNode all = around(children);
        // Covers the node test's rounding, which grows with the node's size.
        const double pad = max(max_component(all.high - all.low) * 0x1p-19f, 1e-30f);
        BLITRAY_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const float origin = nextafterf(static_cast<float>(all.low[axis] - pad), -kFar);
            node.origin[axis] = origin;
            node.extent[axis] = coarse_length((all.high[axis] + pad - origin) * (256.0 / 255));
            const double cell = bit_cast<float>(uint32_t{node.extent[axis]} << 16) / 256.0;
            const auto byte_of = [](double cells) {
                return static_cast<uint8_t>(clamp(static_cast<float>(cells), 0, 255));
            };
            BLITRAY_UNROLL
            for (int slot = 0; slot < kWidth; ++slot) {
                const uint32_t child = children.in_slot[slot];
                const int place = 2 * (kWidth * axis + slot);
                const bool is_empty = child == kEmptySlot;
                node.cells[place] = is_empty ? 255 : byte_of(floor((nodes[child].low[axis] - pad - origin) / cell));
                node.cells[place + 1] = is_empty ? 0 : byte_of(ceil((nodes[child].high[axis] + pad - origin) / cell));
            }
        }
    }

    // Gives each child the slot of the octant that it lies towards, by swapping while that helps.
    BLITRAY_FN WideChildren by_octant(WideChildren children) const {
        const BinaryNode all = around(children);
        vec3 offsets[kWidth];
        for (int i = 0; i < kWidth; ++i) {
            const uint32_t child = children.in_slot[i];
            offsets[i] = child == kEmptySlot ? vec3(0) : nodes[child].low + nodes[child].high - (all.low + all.high);
        }
        bool improved = true;
        for (int round = 0; improved && round < kWidth; ++round) {
            improved = false;
            BLITRAY_UNROLL
            for (int a = 0; a < kWidth; ++a) {
                BLITRAY_UNROLL
                for (int b = a + 1; b < kWidth; ++b) {
                    const vec3 towards_b((b & 1) - (a & 1), (b >> 1 & 1) - (a >> 1 & 1), (b >> 2) - (a >> 2));
                    if (!(dot(offsets[a] - offsets[b], towards_b) > 0)) continue;
                    swap_values(offsets[a], offsets[b]);
                    swap_values(children.in_slot[a], children.in_slot[b]);
                    improved = true;
                }
            }
        }
        return children;
    }

private:
    BLITRAY_FN WideChildren gather(uint32_t root, bool evenly) const {
        struct Share {
            uint32_t node;
            int slots;
        } pending[kWidth] = {{root, kWidth}};
        WideChildren children;
        int count = 0;
        for (int waiting = 1; waiting > 0;) {
            Share next = pending[--waiting];
            const CollapsePlan& plan = plans[next.node];
            while (!evenly && next.slots > 1 && plan.left_share[next.slots] == 0) --next.slots;
            if (next.slots == 1 || nodes[next.node].leaf_count == 1) {
                children.in_slot[count++] = next.node;
                continue;
            }
            const int left = evenly ? next.slots / 2 : plan.left_share[next.slots];
            pending[waiting++] = {nodes[next.node].first + 1, next.slots - left};
            pending[waiting++] = {nodes[next.node].first, left};
        }
        while (count < kWidth) children.in_slot[count++] = kEmptySlot;
        return children;
    }

    BLITRAY_FN BinaryNode around(const WideChildren& children) const {
        BinaryNode all{vec3(kFar), 0, vec3(-kFar), 0};
        for (const uint32_t child : children.in_slot) {
            if (child == kEmptySlot) continue;
            all.low = glm::min(all.low, nodes[child].low);
            all.high = glm::max(all.high, nodes[child].high);
        }
        return all;
    }

    template <class T>
    BLITRAY_FN static void swap_values(T& a, T& b) {
        const T first = a;
        a = b;
        b = first;
    }

    // The smallest length that is more than `wanted` and fits in the upper half of a float.
    BLITRAY_FN static uint16_t coarse_length(double wanted) {
        return static_cast<uint16_t>((bit_cast<uint32_t>(max(static_cast<float>(wanted), 1e-20f)) >> 16) + 1);
    }
};

}  // namespace blitray
