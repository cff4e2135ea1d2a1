// The shade and film stages of a batch's wavefront. Rays that plainly miss are dealt with on the spot, and the rest are
// queued, so that the trace stage has whole warps of rays that need it.
#include "kernels/device/cuda/launch_batch.h"
#include "kernels/device/cuda/own_ray.cuh"
#include "kernels/device/cuda/warp.cuh"

namespace blitray {
namespace {

// Large blocks share the instructions that they fetch, as in shade.cu. Spills cost less here than fewer warps do.
constexpr uint32_t block_size(Features mask) { return mask == kBatchShading ? 384 : 256; }
constexpr int resident_blocks(Features mask) { return mask == kBatchShading ? 1 : 3; }

template <Features Mask>
__device__ __forceinline__ Path load_queued(const BatchWavefront& w, uint32_t round, uint32_t index,
                                            const ViewPixel& pixel) {
    const QueuedPaths& queue = w.paths[round % 2];
    Path path{};
    path.ray = stream_in(queue.rays[index]);
    path.light = {vec3(0), pixel.y * w.size.x + pixel.x};
    path.history = stream_in(queue.histories[index]);
    path.weight = stream_in(queue.weights[index]);
    if (has_any(Mask, kRareFeatures) && path.has(kHasInterior)) path.interior = stream_in(queue.interiors[index]);
    return path;
}

template <Features Mask>
__device__ __forceinline__ void queue_path(const BatchWavefront& w, uint32_t round, const Path& path, uint32_t slot) {
    const QueuedPaths& queue = w.paths[round % 2];
    const uint32_t index = atomicAdd(&w.rounds[round].paths, 1);
    stream_out(queue.rays[index], path.ray);
    stream_out(queue.histories[index], path.history);
    stream_out(queue.weights[index], path.weight);
    if (has_any(Mask, kRareFeatures) && path.has(kHasInterior)) stream_out(queue.interiors[index], path.interior);
    queue.slots[index] = slot;
}

// Returns what the path's slot gains at once.
template <Features Mask>
__device__ __forceinline__ Float4 shade_and_queue(const BatchWavefront& w, uint32_t round, const RenderView& view,
                                                  Path& path, const Hit& hit, uint32_t slot) {
    const SceneView& scene = view.scene;
    PixelTotals totals;
    const ShadeResult result = shade<Mask | kOwnPixel>(view, path, hit, nullptr, &totals);
    if (result.casts_shadow) {
        if (has_any(Mask, kBoundaries) && scene.has(kBoundaries)) {
            path.light.radiance += light_through<Mask>(scene, result.shadow, CalledTracer<Mask & kCurves>());
        } else if (plainly_misses(scene, result.shadow.ray)) {
            path.light.radiance += result.shadow.radiance;
        } else {
            const uint32_t index = atomicAdd(&w.rounds[round].shadows, 1);
            stream_out(w.shadow_rays[index], result.shadow.ray);
            stream_out(w.shadow_lights[index], {result.shadow.radiance, slot});
        }
    }
    if (result.continues) {
        if (has_any(Mask, kMedia) || !plainly_misses(scene, path.ray)) {
            queue_path<Mask>(w, round + 1, path, slot);
        } else {
            Step<Mask | kOwnPixel> last(view, path, nullptr, &totals);
            shade_miss(last);
        }
    }
    const vec3 radiance = path.light.radiance;
    return {radiance.x, radiance.y, radiance.z, static_cast<float>(totals.count.transparent)};
}

__device__ __forceinline__ void add_gain(Float4& slot, Float4 gain) {
    if (const vec3 radiance(gain.x, gain.y, gain.z); radiance != vec3(0)) add_to_slot(slot, radiance);
    if (gain.w != 0) slot.w = 1;
}

// A pixel's samples start together, so a warp's rays are alike and are traced where they are.
template <Features Mask, class Tracer>
__global__ void __launch_bounds__(block_size(Mask), resident_blocks(Mask))
    start_paths(const __grid_constant__ BatchWavefront w) {
    const uint32_t slot = thread_index();
    if (slot >= w.entries * w.samples) return;
    const ViewPixel pixel = w.pixel_of(slot / w.samples);
    const RenderView& view = w.views[pixel.view].render;
    Path path = start_path(view, pixel.x, pixel.y, slot % w.samples);
    const Hit hit = Tracer().closest_hit(view.scene, path.ray);
    stream_out(w.slots[slot], shade_and_queue<Mask>(w, 0, view, path, hit, slot));
}

template <Features Mask>
__global__ void __launch_bounds__(block_size(Mask), resident_blocks(Mask))
    shade_paths(const __grid_constant__ BatchWavefront w, uint32_t round) {
    const uint32_t count = w.rounds[round].paths;
    for (uint32_t index = thread_index(); index - threadIdx.x < count; index += thread_count()) {
        __syncthreads();
        if (index >= count) continue;
        const uint32_t slot = w.paths[round % 2].slots[index];
        const ViewPixel pixel = w.pixel_of(slot / w.samples);
        const BatchView& view = w.views[pixel.view];
        Path path = load_queued<Mask>(w, round, index, pixel);
        const PrimitiveHit found = stream_in(w.hits[index]);
        const int32_t collider = w.hit_colliders[index];
        const Hit hit{found.t, found.u, found.v, found.primitive,
                      collider == kNone ? kNone : collider - view.first_collider};
        add_gain(w.slots[slot], shade_and_queue<Mask>(w, round, view.render, path, hit, slot));
    }
}

template <Features Mask>
__global__ void __launch_bounds__(block_size(Mask), resident_blocks(Mask))
    end_paths(const __grid_constant__ BatchWavefront w, uint32_t round) {
    for (uint32_t index = thread_index(); index < w.rounds[round].paths; index += thread_count()) {
        const uint32_t slot = w.paths[round % 2].slots[index];
        const ViewPixel pixel = w.pixel_of(slot / w.samples);
        Path path = load_queued<Mask>(w, round, index, pixel);
        PixelTotals totals;
        while (take_step<Mask>(w.views[pixel.view].render, path, totals, CalledTracer<Mask & kCurves>())) continue;
        const vec3 radiance = path.light.radiance;
        add_gain(w.slots[slot], {radiance.x, radiance.y, radiance.z, static_cast<float>(totals.count.transparent)});
    }
}

__global__ void sum_slots(const __grid_constant__ BatchWavefront w, const __grid_constant__ LightJob job) {
    const uint32_t entry = thread_index();
    if (entry >= w.entries) return;
    PixelTotals totals;
    for (uint32_t sample = 0; sample < w.samples; ++sample) {
        const Float4 slot = w.slots[entry * w.samples + sample];
        totals.add_sample({{slot.x, slot.y, slot.z}, 0}, false);
        totals.count.transparent += slot.w != 0 ? 1 : 0;
    }
    const ViewPixel pixel = w.pixel_of(entry);
    finish_pixel(job, w.views[pixel.view].render, pixel, totals);
}

uint32_t blocks_for(uint32_t threads, uint32_t block) { return (threads + block - 1) / block; }

template <Features Mask, class Tracer>
cudaError_t launch_shading(Launcher launcher, const BatchWavefront& w, uint32_t round) {
    if (round > 0) return launch_resident(shade_paths<Mask>, launcher, block_size(Mask), w, round);
    constexpr uint32_t kBlockSize = block_size(Mask);
    start_paths<Mask, Tracer><<<blocks_for(w.entries * w.samples, kBlockSize), kBlockSize, 0, launcher.stream>>>(w);
    return cudaGetLastError();
}

}  // namespace

cudaError_t launch_batch_shade(Launcher launcher, const SceneView& all, const BatchWavefront& w, uint32_t round) {
    if (all.has(kLargeFeatures)) return launch_shading<kBatchShading, CalledTracer<kCurves>>(launcher, w, round);
    if (all.trees.may_refuse_hits) return launch_shading<kBasicShading, CalledTracer<0>>(launcher, w, round);
    return launch_shading<kBasicShading, InlineTracer<false>>(launcher, w, round);
}

cudaError_t launch_batch_film(Launcher launcher, const BatchWavefront& w, uint32_t round, const LightJob& job) {
    constexpr uint32_t kBlockSize = 256;
    const cudaError_t status = launch_resident(end_paths<kBatchShading>, launcher, block_size(kBatchShading), w, round);
    if (status != cudaSuccess) return status;
    sum_slots<<<blocks_for(w.entries, kBlockSize), kBlockSize, 0, launcher.stream>>>(w, job);
    return cudaGetLastError();
}

}  // namespace blitray
