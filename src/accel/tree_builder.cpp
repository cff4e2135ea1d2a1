#include "accel/tree_builder.h"

#include <algorithm>
#include <numeric>

#include <tbb/parallel_sort.h>
#include <tbb/task_arena.h>

#include "kernels/bvh/quick_tree.h"
#include "scene/parallel.h"

namespace blitray {
namespace {

// docs/performance.md has the measurements that these are rounded from.
constexpr double kHostSecondsPerTriangle = 6e-6;  // on one thread
constexpr double kSecondsLostPerPath = 0.3e-9;    // to the quick tree's slower traversal
constexpr size_t kLeastForGpu = 10'000;           // below it, the host is done before the GPU's steps are launched

struct HostMachine {
    template <class Step>
    static void run(const Step& step, uint32_t count) {
        for_range(count, [&](size_t i) { step(i); });
    }

    static void sort(const BuildWord* keys, const uint32_t* values, uint32_t count, BuildWord* /*sorted_keys*/,
                     uint32_t* sorted) {
        std::copy_n(values, count, sorted);
        tbb::parallel_sort(sorted, sorted + count,
                           [keys](uint32_t a, uint32_t b) { return std::pair(keys[a], a) < std::pair(keys[b], b); });
    }

    static void sum_before(const uint32_t* values, uint32_t* sums, uint32_t count) {
        std::exclusive_scan(values, values + count, sums, 0U);
    }

    static void clear(ClusteringState* state) { *state = {}; }
    static ClusteringState read(const ClusteringState* state) { return *state; }
};

}  // namespace

WideBvh build_quick_tree_on_host(std::span<const PairCorners> pairs) {
    if (pairs.empty()) return {};
    const std::unique_ptr<std::byte[]> memory(new std::byte[QuickTreeArrays(nullptr, pairs.size()).bytes]);
    const QuickTreeArrays arrays(memory.get(), pairs.size());
    memcpy(arrays.corners, pairs.data(), pairs.size_bytes());
    HostMachine machine;
    const QuickTreeSize size = build_quick_tree(machine, arrays, pairs.size());
    return {
        {arrays.wide, arrays.wide + size.nodes}, {arrays.leaves, arrays.leaves + size.leaves}, box_of(arrays.nodes[0])};
}

bool TreeBuilder::prefers_quick(size_t triangles) const {
    if (kind != TreeKind::automatic) return kind == TreeKind::quick;
    const double host_seconds =
        static_cast<double>(triangles) * kHostSecondsPerTriangle / tbb::this_task_arena::max_concurrency();
    return on_gpu && triangles >= kLeastForGpu && host_seconds - idle_seconds > paths * kSecondsLostPerPath;
}

std::optional<WideBvh> TreeBuilder::build_quickly(std::span<const PairCorners> pairs, bool quickly) const {
    if (quickly && on_gpu && (2 * pairs.size() >= kLeastForGpu || kind == TreeKind::quick)) {
        try {
            return on_gpu(pairs);
        } catch (const Error&) {
            // The host has more memory. Any other fault of the GPU shows when the scene is uploaded.
        }
    }
    return kind == TreeKind::quick ? std::optional(build_quick_tree_on_host(pairs)) : std::nullopt;
}

WideBvh TreeBuilder::build(std::span<const PairCorners> pairs, bool quickly) const {
    std::optional<WideBvh> quick = build_quickly(pairs, quickly);
    return quick ? std::move(*quick) : build_wide_bvh(pairs);
}

// The quick tree only looks at the box around a pair.
WideBvh TreeBuilder::build(std::span<const Box> boxes, bool quickly) const {
    std::vector<PairCorners> diagonals(quickly ? boxes.size() : 0);
    for_range(diagonals.size(), [&](size_t i) {
        diagonals[i] = {to_vec3(boxes[i].low), to_vec3(boxes[i].high), to_vec3(boxes[i].high), to_vec3(boxes[i].low)};
    });
    std::optional<WideBvh> quick = diagonals.empty() ? std::nullopt : build_quickly(diagonals, true);
    return quick ? std::move(*quick) : build_wide_bvh(boxes);
}

}  // namespace blitray
