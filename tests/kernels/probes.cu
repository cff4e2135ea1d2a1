#include <stdexcept>

#include "tests/kernels/probes.h"

namespace blitray::testing {

template <class Probe>
__global__ void probe_kernel(const __grid_constant__ Probe probe, size_t threads) {
    const size_t index = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (index < threads) probe(index);
}

template <class Probe>
void run_on_gpu(const Probe& probe, size_t threads) {
    probe_kernel<<<(threads + 255) / 256, 256>>>(probe, threads);
    for (const cudaError_t status : {cudaGetLastError(), cudaDeviceSynchronize()}) {
        if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
    }
}

template void run_on_gpu(const LayoutProbe&, size_t);
template void run_on_gpu(const TexelProbe&, size_t);

}  // namespace blitray::testing
