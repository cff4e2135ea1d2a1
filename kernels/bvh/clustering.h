// The steps of a tree that is built from the leaves up, by merging clusters that are each other's nearest within a
// short way along a Morton curve (PLOC: Meister and Bittner 2018). Each step is a function of one element.
#pragma once

#include "kernels/atomics.h"
#include "kernels/bvh/collapse.h"

namespace blitray {

using BuildWord = unsigned long long;

// What the steps tell each other and the host.
struct ClusteringState {
    uint32_t most_negated[3], most[3];  // of the pairs' centres, as ordered_bits
    uint32_t cluster_count;
    uint32_t height;
    BuildWord wide_nodes_and_leaves;  // the first in the lower half
};

// Integers that sort as the floats do.
BLITRAY_FN uint32_t ordered_bits(float x) {
    const auto bits = bit_cast<uint32_t>(x);
    return bits >> 31 != 0 ? ~bits : bits | 0x80000000u;
}
BLITRAY_FN float from_ordered_bits(uint32_t bits) {
    return bit_cast<float>(bits >> 31 != 0 ? bits & 0x7fffffffu : ~bits);
}

// Four corners each.
struct CornerList {
    const vec3* corners;

    BLITRAY_FN const vec3* of(uint32_t pair) const { return corners + size_t{4} * pair; }
    BLITRAY_FN BinaryNode leaf(uint32_t pair) const {
        const vec3* v = of(pair);
        return {glm::min(glm::min(v[0], v[1]), glm::min(v[2], v[3])), pair,
                glm::max(glm::max(v[0], v[1]), glm::max(v[2], v[3])), 1};
    }
    BLITRAY_FN vec3 center(uint32_t pair) const { return 0.5f * (leaf(pair).low + leaf(pair).high); }
};

struct BoundCenters {
    CornerList pairs;
    ClusteringState* state;

    BLITRAY_FN void operator()(uint32_t i) const {
        const vec3 center = pairs.center(i);
        BLITRAY_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            raise_to(state->most[axis], ordered_bits(center[axis]));
            raise_to(state->most_negated[axis], ordered_bits(-center[axis]));
        }
    }
};

struct MakeMortonKeys {
    CornerList pairs;
    ClusteringState* state;
    BuildWord* keys;
    uint32_t* order;

    BLITRAY_FN void operator()(uint32_t i) const {
        const auto read = [](const uint32_t* bits) {
            return vec3(from_ordered_bits(bits[0]), from_ordered_bits(bits[1]), from_ordered_bits(bits[2]));
        };
        constexpr float kLastCell = (1 << 21) - 1;
        const vec3 low = -read(state->most_negated);
        const vec3 cell = (pairs.center(i) - low) * (kLastCell / max(max_component(read(state->most) - low), 1e-30f));
        const auto spread = [](float x) { return every_third_bit(static_cast<uint32_t>(clamp(x, 0, kLastCell))); };
        keys[i] = spread(cell.x) | spread(cell.y) << 1 | spread(cell.z) << 2;
        order[i] = i;
    }

    BLITRAY_FN static BuildWord every_third_bit(BuildWord x) {
        x = (x | x << 32) & 0x001f00000000ffffu;
        x = (x | x << 16) & 0x001f0000ff0000ffu;
        x = (x | x << 8) & 0x100f00f00f00f00fu;
        x = (x | x << 4) & 0x10c30c30c30c30c3u;
        return (x | x << 2) & 0x1249249249249249u;
    }
};

// The subtrees that have no parent yet, along the curve.
struct Clusters {
    BinaryNode* roots;
    PlannedSubtree* plans;
};

struct StartClusters {
    CornerList pairs;
    const uint32_t* order;
    Clusters clusters;

    BLITRAY_FN void operator()(uint32_t i) const {
        BinaryNode leaf = pairs.leaf(order[i]);
        pad_leaf(leaf, pairs.of(order[i]));
        clusters.roots[i] = leaf;
        clusters.plans[i] = plan_leaf(leaf, kPairCost);
    }
};

// Ties go to the smaller i ^ j, which both ends agree on; so some pair is always mutual, and equal boxes halve.
struct FindNearest {
    const BinaryNode* roots;
    uint32_t count;
    uint32_t reach;  // zero: pair them off as they come
    uint32_t* nearest;

    BLITRAY_FN void operator()(uint32_t i) const {
        const BinaryNode own = fetch(roots[i]);
        uint32_t best = (i ^ 1) < count ? i ^ 1 : i;
        float least = 3e38f;
        for (uint32_t j = i < reach ? 0 : i - reach; j <= i + reach && j < count; ++j) {
            const BinaryNode other = fetch(roots[j]);
            const float area = half_area(glm::max(own.high, other.high) - glm::min(own.low, other.low));
            if (j == i || area > least || (area == least && (i ^ j) > (i ^ best))) continue;
            least = area;
            best = j;
        }
        nearest[i] = best;
    }
};

// A merged pair takes the place of its first.
struct MarkSurvivors {
    const uint32_t* nearest;
    uint32_t* survives;

    BLITRAY_FN void operator()(uint32_t i) const { survives[i] = nearest[i] < i && nearest[nearest[i]] == i ? 0 : 1; }
};

struct MergeClusters {
    Clusters from, to;
    uint32_t count;
    const uint32_t* nearest;
    const uint32_t* survives;
    const uint32_t* survivors_before;
    BinaryNode* nodes;  // where the merged ones come to rest
    CollapsePlan* plans;
    uint32_t first_free_node;
    ClusteringState* state;

    BLITRAY_FN void operator()(uint32_t i) const {
        const uint32_t place = survivors_before[i];
        if (i + 1 == count) state->cluster_count = place + survives[i];
        if (survives[i] == 0) return;
        BinaryNode root = from.roots[i];
        PlannedSubtree planned = from.plans[i];
        if (const uint32_t j = nearest[i]; j > i && nearest[j] == i) {
            const BinaryNode other = from.roots[j];
            const PlannedSubtree other_planned = from.plans[j];
            const uint32_t first = first_free_node + 2 * (j - survivors_before[j]);
            nodes[first] = root;
            nodes[first + 1] = other;
            plans[first] = planned.plan;
            plans[first + 1] = other_planned.plan;
            root = {glm::min(root.low, other.low), first, glm::max(root.high, other.high),
                    root.leaf_count + other.leaf_count};
            planned = plan_inner(root, planned, other_planned, kPairCost);
            raise_to(state->height, planned.plan.height);
        }
        to.roots[place] = root;
        to.plans[place] = planned;
    }
};

// The last cluster becomes binary node 0, and wide node 0 is to be made from it.
struct PlaceRoot {
    Clusters clusters;
    BinaryNode* nodes;
    CollapsePlan* plans;
    uint32_t* sources;
    ClusteringState* state;

    BLITRAY_FN void operator()(uint32_t /*only*/) const {
        nodes[0] = clusters.roots[0];
        plans[0] = clusters.plans[0].plan;
        sources[0] = 0;
        state->wide_nodes_and_leaves = 1;
    }
};

// One level, from wide node `first` on. Where a node's children lie depends on timing, which no hit does.
struct MakeWideNodes {
    PlannedTree tree;
    uint32_t first;
    int depth;
    uint32_t* sources;  // the binary node of each wide one
    BvhNode* wide;
    uint32_t* leaves;
    ClusteringState* state;

    BLITRAY_FN void operator()(uint32_t i) const {
        const WideChildren children = tree.children_of(sources[first + i], depth);
        BvhNode node = tree.wide_node(children);
        const BuildWord places = fetch_and_add(
            state->wide_nodes_and_leaves, BuildWord{count_bits(node.leaf_mask)} << 32 | count_bits(node.inner_mask));
        node.first_child = static_cast<uint32_t>(places);
        node.first_leaf = static_cast<uint32_t>(places >> 32);
        tree.list(children, sources + node.first_child, leaves + node.first_leaf);
        wide[first + i] = node;
    }
};

}  // namespace blitray
