// Builds a quick tree on a GPU. It has a stream and memory of its own, so that it can run beside a render.
#include <chrono>

#include "device/cuda/cuda_status.h"
#include "device/device.h"
#include "kernels/device/cuda/build.h"

namespace blitray {

WideBvh build_quick_tree_on_gpu(int index, std::span<const PairCorners> pairs, double* build_seconds) {
    if (pairs.empty()) return {};
    check(cudaSetDevice(index));
    const auto owned_stream = make_stream();
    cudaStream_t stream = owned_stream.get();
    const auto copy = [stream](void* to, const void* from, size_t bytes) {
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
        check(cudaStreamSynchronize(stream));
    };

    size_t scratch_bytes = 0;
    check(quick_tree_scratch(pairs.size(), scratch_bytes));
    void* allocated = nullptr;
    check(cudaMalloc(&allocated, QuickTreeArrays(nullptr, pairs.size()).bytes + scratch_bytes));
    const Owned<std::byte*, cudaFree> memory(static_cast<std::byte*>(allocated));
    const QuickTreeArrays arrays(memory.get(), pairs.size());
    copy(arrays.corners, pairs.data(), pairs.size_bytes());

    const auto start = std::chrono::steady_clock::now();
    QuickTreeSize size;
    check(run_quick_tree(stream, arrays, pairs.size(), memory.get() + arrays.bytes, scratch_bytes, size));
    if (build_seconds != nullptr) *build_seconds = seconds_since(start);

    WideBvh tree{std::vector<BvhNode>(size.nodes), std::vector<uint32_t>(size.leaves), {}};
    BinaryNode root;
    copy(tree.nodes.data(), arrays.wide, size.nodes * sizeof(BvhNode));
    copy(tree.leaves.data(), arrays.leaves, size.leaves * sizeof(uint32_t));
    copy(&root, arrays.nodes, sizeof root);
    tree.bounds = box_of(root);
    return tree;
}

}  // namespace blitray
