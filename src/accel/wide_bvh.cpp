// Collapses the binary tree of the host's builder.
#include "accel/wide_bvh.h"

#include <utility>

#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

#include "accel/reinsertion.h"

namespace blitray {
namespace {

class Collapser {
public:
    Collapser(BinaryBvh binary, std::span<const PairCorners> pairs)
        : binary_(std::move(binary.nodes)), plans_(new CollapsePlan[binary.capacity]), pairs_(pairs) {}

    // A level at a time, so that each can be laid out in order and filled in parallel.
    WideBvh collapse() {
        if (binary_ == nullptr) return {};
        plan(0);
        const PlannedTree tree{binary_.get(), plans_.get()};
        WideBvh wide;
        wide.leaves.resize(binary_[0].leaf_count);
        std::vector<uint32_t> sources = {0};  // the binary node of each wide one
        uint32_t leaf_count = 0;
        for (int depth = 1; wide.nodes.size() < sources.size(); ++depth) {
            const size_t first = wide.nodes.size();
            std::vector<WideChildren> level(sources.size() - first);
            wide.nodes.resize(sources.size());
            tbb::parallel_for(size_t{0}, level.size(), [&](size_t i) {
                level[i] = tree.children_of(sources[first + i], depth);
                wide.nodes[first + i] = tree.wide_node(level[i]);
            });
            uint32_t node_count = sources.size();
            for (BvhNode& node : std::span(wide.nodes).subspan(first)) {
                node.first_child = std::exchange(node_count, node_count + count_bits(node.inner_mask));
                node.first_leaf = std::exchange(leaf_count, leaf_count + count_bits(node.leaf_mask));
            }
            sources.resize(node_count);
            tbb::parallel_for(size_t{0}, level.size(), [&](size_t i) {
                const BvhNode& node = wide.nodes[first + i];
                tree.list(level[i], sources.data() + node.first_child, wide.leaves.data() + node.first_leaf);
            });
        }
        wide.bounds = box_of(binary_[0]);
        return wide;
    }

private:
    // Also carries the leaves' padding up the tree.
    PlannedSubtree plan(uint32_t index) {
        BinaryNode& node = binary_[index];
        const float primitive_cost = pairs_.empty() ? kObjectCost : kPairCost;
        PlannedSubtree planned;
        if (node.leaf_count == 1) {
            if (!pairs_.empty()) pad_leaf(node, pairs_[node.first].data());
            planned = plan_leaf(node, primitive_cost);
        } else {
            PlannedSubtree left;
            PlannedSubtree right;
            if (node.leaf_count > 4096) {
                tbb::parallel_invoke([&] { left = plan(node.first); }, [&] { right = plan(node.first + 1); });
            } else {
                left = plan(node.first);
                right = plan(node.first + 1);
            }
            node.low = glm::min(binary_[node.first].low, binary_[node.first + 1].low);
            node.high = glm::max(binary_[node.first].high, binary_[node.first + 1].high);
            planned = plan_inner(node, left, right, primitive_cost);
        }
        plans_[index] = planned.plan;
        return planned;
    }

    std::unique_ptr<BinaryNode[]> binary_;
    std::unique_ptr<CollapsePlan[]> plans_;
    std::span<const PairCorners> pairs_;
};

}  // namespace

WideBvh build_wide_bvh(std::span<const PairCorners> pairs) {
    BinaryBvh binary = build_binary_bvh(pairs);
    if (!reinsert_subtrees(binary)) binary = build_binary_bvh(pairs);
    return Collapser(std::move(binary), pairs).collapse();
}

WideBvh build_wide_bvh(std::span<const Box> boxes) { return Collapser(build_binary_bvh(boxes), {}).collapse(); }

}  // namespace blitray
