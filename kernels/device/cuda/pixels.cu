// Jobs that take a thread for each pixel.
#include "kernels/device/cuda/warp.cuh"
#include "kernels/device/traversal_cost.h"
#include "kernels/film/clearness.h"
#include "kernels/film/convergence.h"
#include "kernels/film/display.h"
#include "kernels/film/wavelet.h"
#include "kernels/guide/learning.h"
#include "kernels/integrator/history.h"

namespace blitray {
namespace {

// A block is a tile, so that its rays are alike and its filter taps overlap.
constexpr uint32_t kTileWidth = 16;
constexpr uint32_t kTileHeight = 8;

template <class Job>
__global__ void __launch_bounds__(kTileWidth* kTileHeight)
    run_pixels(const __grid_constant__ Job job, glm::uvec2 size) {
    const uint32_t x = blockIdx.x * kTileWidth + threadIdx.x;
    const uint32_t y = blockIdx.y * kTileHeight + threadIdx.y;
    if (x < size.x && y < size.y) run_pixel(job, y * size.x + x);
}

}  // namespace

template <class Job>
cudaError_t launch_pixels(Launcher launcher, const Job& job, glm::uvec2 size) {
    const dim3 tiles((size.x + kTileWidth - 1) / kTileWidth, (size.y + kTileHeight - 1) / kTileHeight);
    run_pixels<<<tiles, dim3(kTileWidth, kTileHeight), 0, launcher.stream>>>(job, size);
    return cudaGetLastError();
}

template cudaError_t launch_pixels(Launcher, const DevelopJob&, glm::uvec2);
template cudaError_t launch_pixels(Launcher, const CostJob&, glm::uvec2);
template cudaError_t launch_pixels(Launcher, const StartWaveletJob&, glm::uvec2);
template cudaError_t launch_pixels(Launcher, const WaveletJob&, glm::uvec2);
template cudaError_t launch_pixels(Launcher, const NoiseJob&, glm::uvec2);
template cudaError_t launch_pixels(Launcher, const DisplayJob&, glm::uvec2);
template cudaError_t launch_pixels(Launcher, const ExtractJob&, glm::uvec2);
template cudaError_t launch_pixels(Launcher, const DevelopSortedJob&, glm::uvec2);
template cudaError_t launch_pixels(Launcher, const RelightJob&, glm::uvec2);
template cudaError_t launch_pixels(Launcher, const ClearnessJob&, glm::uvec2);
template cudaError_t launch_pixels(Launcher, const TakeAlphaJob&, glm::uvec2);
template cudaError_t launch_pixels(Launcher, const HistoryJob&, glm::uvec2);
template cudaError_t launch_pixels(Launcher, const LearningJob&, glm::uvec2);

}  // namespace blitray
