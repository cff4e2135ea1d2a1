// Jobs that take a thread for each item.
#include "kernels/device/cuda/launch_batch.h"
#include "kernels/device/cuda/own_ray.cuh"

namespace blitray {
namespace {

constexpr size_t kBlockSize = 64;  // so that a thread for each world still reaches many multiprocessors

template <class Job>
__global__ void __launch_bounds__(kBlockSize) run_items(const __grid_constant__ Job job, size_t count) {
    const size_t i = blockIdx.x * kBlockSize + threadIdx.x;
    if (i < count) run_any_item(job, i, CalledTracer<kCurves>());
}

template <class Job>
void launch(cudaStream_t stream, const Job& job, size_t count) {
    run_items<<<(count + kBlockSize - 1) / kBlockSize, kBlockSize, 0, stream>>>(job, count);
}

}  // namespace

cudaError_t launch_items(cudaStream_t stream, const ItemJob& job, size_t count) {
    std::visit([&](const auto& typed) { launch(stream, typed, count); }, job);
    return cudaGetLastError();
}

}  // namespace blitray
