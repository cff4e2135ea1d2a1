// Runs the steps of clustering.h in order. A Machine has:
//   run(step, count)                  step(i) for each i
//   sort(keys, values, count, ...)    stably, into the second pair of arrays
//   sum_before(values, sums, count)   an exclusive prefix sum
//   read(state), clear(state)
#pragma once

#include <bit>
#include <utility>

#include "kernels/bvh/clustering.h"

namespace blitray {

// All arrays of a build, carved from one allocation.
struct QuickTreeArrays {
    ClusteringState* state;
    vec3* corners;  // the input
    BuildWord* keys[2];
    uint32_t* numbers[3];
    Clusters clusters[2];
    BinaryNode* nodes;
    CollapsePlan* plans;
    size_t bytes = 0;

    // The output, which reuses what the clusters are done with.
    BvhNode* wide;
    uint32_t* leaves;

    // With a null `memory`, it only counts the bytes.
    QuickTreeArrays(std::byte* memory, size_t pairs) {
        const auto carve = [&]<class T>(T*& array, size_t count) {
            array = memory == nullptr ? nullptr : reinterpret_cast<T*>(memory + bytes);
            bytes += (count * sizeof(T) + 255) / 256 * 256;
        };
        carve(state, 1);
        carve(corners, 4 * pairs);
        for (auto*& array : keys) carve(array, pairs);
        for (auto*& array : numbers) carve(array, pairs);
        carve(nodes, 2 * pairs);
        carve(plans, 2 * pairs);
        for (Clusters& half : clusters) {
            carve(half.roots, pairs);
            carve(half.plans, pairs);
        }
        static_assert(sizeof(BvhNode) <= 2 * (sizeof(BinaryNode) + sizeof(PlannedSubtree)));
        wide = reinterpret_cast<BvhNode*>(clusters[0].roots);
        leaves = numbers[1];
    }
};

struct QuickTreeSize {
    uint32_t nodes = 0;
    uint32_t leaves = 0;
};

// The root's box is that of `a.nodes[0]`.
template <class Machine>
QuickTreeSize build_quick_tree(Machine& machine, const QuickTreeArrays& a, uint32_t pair_count) {
    constexpr int kMostRounds = 400;
    // A few clusters cannot fill a GPU, so they may as well look further.
    const auto reach_among = [](uint32_t count) { return count > 1 << 16 ? 8u : 64u; };

    const CornerList pairs{a.corners};
    machine.clear(a.state);
    machine.run(BoundCenters{pairs, a.state}, pair_count);
    machine.run(MakeMortonKeys{pairs, a.state, a.keys[0], a.numbers[0]}, pair_count);
    machine.sort(a.keys[0], a.numbers[0], pair_count, a.keys[1], a.numbers[1]);
    ClusteringState state{};

    Clusters from = a.clusters[0];
    Clusters to = a.clusters[1];
    machine.run(StartClusters{pairs, a.numbers[1], from}, pair_count);
    const auto [nearest, survives, survivors_before] = a.numbers;
    for (uint32_t count = pair_count, round = 0; count > 1; count = state.cluster_count, ++round) {
        const bool must_halve = round >= kMostRounds || state.height + std::bit_width(count) >= kMostBinaryHeight;
        machine.run(FindNearest{from.roots, count, must_halve ? 0 : reach_among(count), nearest}, count);
        machine.run(MarkSurvivors{nearest, survives}, count);
        machine.sum_before(survives, survivors_before, count);
        machine.run(MergeClusters{from, to, count, nearest, survives, survivors_before, a.nodes, a.plans,
                                  1 + 2 * (pair_count - count), a.state},
                    count);
        state = machine.read(a.state);
        std::swap(from, to);
    }

    machine.run(PlaceRoot{from, a.nodes, a.plans, a.numbers[0], a.state}, 1);
    uint32_t made = 0;
    for (uint32_t end = 1, depth = 1; made < end; ++depth) {
        machine.run(
            MakeWideNodes{{a.nodes, a.plans}, made, static_cast<int>(depth), a.numbers[0], a.wide, a.leaves, a.state},
            end - made);
        made = std::exchange(end, static_cast<uint32_t>(machine.read(a.state).wide_nodes_and_leaves));
    }
    return {made, pair_count};
}

}  // namespace blitray
