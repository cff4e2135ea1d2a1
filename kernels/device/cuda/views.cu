// Jobs that take a thread for each pixel of a batch's views. A block is a tile of one view, and keeps that view in
// shared memory.
#include "kernels/device/cuda/launch_batch.h"
#include "kernels/device/cuda/own_ray.cuh"

namespace blitray {
namespace {

constexpr uint32_t kTileWidth = 8;
constexpr uint32_t kTileHeight = 8;
constexpr uint32_t kBlockSize = kTileWidth * kTileHeight;

constexpr int resident_blocks(Features mask) { return mask == kMatteShading ? 14 : (mask == kBatchShading ? 6 : 8); }

template <Features Mask, class Tracer, class Job>
__global__ void __launch_bounds__(kBlockSize, resident_blocks(Mask))
    run_views(const __grid_constant__ Job job, glm::uvec2 tiles) {
    __shared__ uint4 words[sizeof(BatchView) / sizeof(uint4)];
    const uint32_t view = blockIdx.x / (tiles.x * tiles.y);
    const uint32_t tile = blockIdx.x % (tiles.x * tiles.y);
    const DeviceSpan<const uint4> stored = job.views.subspan(view, 1).template as<const uint4>();
    for (uint32_t i = threadIdx.x; i < stored.size(); i += kBlockSize) words[i] = stored[i];
    __syncthreads();

    const uint32_t x = tile % tiles.x * kTileWidth + threadIdx.x % kTileWidth;
    const uint32_t y = tile / tiles.x * kTileHeight + threadIdx.x / kTileWidth;
    if (x >= job.size.x || y >= job.size.y) return;
    run_pixel<Mask>(job, reinterpret_cast<const BatchView&>(words),
                    {view, x, y, (size_t{view} * job.size.y + y) * job.size.x + x}, Tracer());
}

template <Features Mask, class Tracer, class Job>
void launch_tiles(cudaStream_t stream, const Job& job) {
    const glm::uvec2 tiles = (job.size - 1U) / glm::uvec2(kTileWidth, kTileHeight) + 1U;
    run_views<Mask, Tracer><<<job.views.size() * tiles.x * tiles.y, kBlockSize, 0, stream>>>(job, tiles);
}

void launch(cudaStream_t stream, const LightJob& job, const SceneView& all) {
    if (all.has(kLargeFeatures)) return launch_tiles<kBatchShading, CalledTracer<kCurves>>(stream, job);
    launch_tiles<kBasicShading, CalledTracer<0>>(stream, job);
}

void launch(cudaStream_t stream, const BatchLabelJob& job, const SceneView& all) {
    if ((all.has(kGraphs) && all.has(kBoundaries)) || all.has(kCurves))
        return launch_tiles<kBatchShading, CalledTracer<kCurves>>(stream, job);
    if (job.wants_surface || all.trees.may_refuse_hits)
        return launch_tiles<kBasicShading, InlineTracer<true>>(stream, job);
    launch_tiles<kMatteShading, InlineTracer<false>>(stream, job);
}

void launch(cudaStream_t stream, const GuideJob& job, const SceneView& /*all*/) {
    launch_tiles<kBatchShading, CalledTracer<kCurves>>(stream, job);
}

}  // namespace

cudaError_t launch_views(cudaStream_t stream, const ViewsJob& job, const SceneView& all) {
    std::visit([&](const auto& typed) { launch(stream, typed, all); }, job);
    return cudaGetLastError();
}

}  // namespace blitray
