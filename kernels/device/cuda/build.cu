// The quick tree's steps as kernels.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "kernels/device/cuda/build.h"
#include "kernels/device/cuda/warp.cuh"

namespace blitray {
namespace {

constexpr uint32_t kBlockSize = 128;

template <class Step>
__global__ void __launch_bounds__(kBlockSize) run_step(const __grid_constant__ Step step, uint32_t count) {
    if (thread_index() < count) step(thread_index());
}

class GpuMachine {
public:
    GpuMachine(cudaStream_t stream, void* scratch, size_t scratch_bytes)
        : stream_(stream), scratch_(scratch), scratch_bytes_(scratch_bytes) {}

    template <class Step>
    void run(const Step& step, uint32_t count) {
        run_step<<<(count + kBlockSize - 1) / kBlockSize, kBlockSize, 0, stream_>>>(step, count);
        require(cudaGetLastError());
    }

    void sort(const BuildWord* keys, const uint32_t* values, uint32_t count, BuildWord* sorted_keys, uint32_t* sorted) {
        require(cub::DeviceRadixSort::SortPairs(scratch_, scratch_bytes_, keys, sorted_keys, values, sorted, count, 0,
                                                64, stream_));
    }

    void sum_before(const uint32_t* values, uint32_t* sums, uint32_t count) {
        require(cub::DeviceScan::ExclusiveSum(scratch_, scratch_bytes_, values, sums, count, stream_));
    }

    void clear(ClusteringState* state) { require(cudaMemsetAsync(state, 0, sizeof *state, stream_)); }

    ClusteringState read(const ClusteringState* state) {
        ClusteringState copy{};
        require(cudaMemcpyAsync(&copy, state, sizeof copy, cudaMemcpyDeviceToHost, stream_));
        require(cudaStreamSynchronize(stream_));
        return copy;
    }

    // Without scratch, CUB only says how much it needs.
    size_t scratch_bytes() const { return scratch_bytes_; }

private:
    static void require(cudaError_t status) {
        if (status != cudaSuccess) throw status;
    }

    cudaStream_t stream_;
    void* scratch_;
    size_t scratch_bytes_;
};

}  // namespace

cudaError_t quick_tree_scratch(uint32_t pairs, size_t& bytes) try {
    GpuMachine asking(nullptr, nullptr, 0);
    asking.sort(nullptr, nullptr, pairs, nullptr, nullptr);
    bytes = asking.scratch_bytes();
    asking.sum_before(nullptr, nullptr, pairs);
    bytes += asking.scratch_bytes();
    return cudaSuccess;
} catch (cudaError_t status) {
    return status;
}

cudaError_t run_quick_tree(cudaStream_t stream, const QuickTreeArrays& arrays, uint32_t pairs, void* scratch,
                           size_t scratch_bytes, QuickTreeSize& size) try {
    GpuMachine machine(stream, scratch, scratch_bytes);
    size = build_quick_tree(machine, arrays, pairs);
    return cudaSuccess;
} catch (cudaError_t status) {
    return status;
}

}  // namespace blitray
