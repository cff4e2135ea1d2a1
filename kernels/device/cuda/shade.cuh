// The shade stage. A first kernel takes every path, and defers those that need a larger mask to later ones.
#pragma once

#include "kernels/device/cuda/material_order.cuh"
#include "kernels/device/cuda/own_ray.cuh"
#include "kernels/device/cuda/path_arrays.cuh"
#include "kernels/integrator/shade.h"

namespace blitray {

__host__ __device__ constexpr bool is_full(Features mask) { return has_any(mask, kRareFeatures); }
__host__ __device__ constexpr bool is_matte(Features mask) { return (mask & ~kGuiding) == kMatteShading; }

// Whether kLayeredShading takes a deferred path that needs these features, in place of a full mask.
__host__ __device__ constexpr bool suits_layered_shading(Features scene, Features needed) {
    constexpr Features kOfEveryPath = kFog | kGraphFeatures | ~kStillFullShading;
    return !has_any(scene, (needed | kOfEveryPath) & ~kLayeredShading);
}

// Of a kernel for deferred paths.
__host__ __device__ constexpr Queue queue_of(Features mask) {
    return (mask & ~kGuiding) == kLayeredShading ? kForLayered : kForFull;
}

// Local lights, suns and the environment are each sampled by code of their own, and the draw that chooses among them
// is known already. So paths are sorted by that too. Random walks, which sample no light, are a fourth kind.
__device__ __forceinline__ uint32_t deferred_key(const RenderView& view, const Path& path, const Hit& hit) {
    const float local = view.scene.local_light_probability;
    const float environment = view.scene.environment.probability;
    uint32_t kind = 0;
    if (path.has(kInSubsurface)) {
        kind = 3;
    } else if (local < 1 && environment < 1) {
        const float u = path.sampler(view.settings).point(Draw::light).x;
        kind = u < local ? 0 : (u < 1 - environment ? 1 : 2);
    }
    return material_key(view.scene, hit) + kind * (kOrderBins / 4);
}

// The code of the larger masks far exceeds the instruction cache. So their blocks are large, and the warps start each
// path together and share the instructions that one of them has fetched. That doubles the speed of kFullShading.
constexpr int block_size(Features mask) { return is_full(mask) ? 384 : (is_matte(mask) ? 128 : 256); }
constexpr int resident_blocks(Features mask) { return is_full(mask) ? 1 : (is_matte(mask) ? 5 : 2); }

// A lane joins one of the path queues, or kQueues for none, and perhaps that of the shadow rays.
struct Entries {
    uint32_t path, shadow;
    uint32_t taken;  // with TakesMore, the lane's next path
};

template <bool TakesMore>
__device__ __forceinline__ Entries join_queues(WavefrontCounters& counters, Queue queue, bool casts_shadow) {
    uint32_t counted = 0;  // the lanes that join the queue with this lane's number
    BLITRAY_UNROLL
    for (uint32_t q = 0; q < kQueues; ++q) {
        const uint32_t joining = __ballot_sync(kAllLanes, q == kShadows ? casts_shadow : queue == q);
        if (lane() == q) counted = joining;
    }
    if (TakesMore && lane() == kQueues) counted = kAllLanes;
    const uint32_t first = counted != 0 ? atomicAdd(&counters.queued[lane()], __popc(counted)) : 0;
    const auto entry_in = [&](Queue q) {
        return rank_in(__shfl_sync(kAllLanes, counted, q)) + __shfl_sync(kAllLanes, first, q);
    };
    return {entry_in(queue), entry_in(kShadows), thread_count() + __shfl_sync(kAllLanes, first, kQueues) + lane()};
}

// Returns the queue that the path goes to, and sets `key` if that is of deferred paths.
template <Features Mask>
__device__ __forceinline__ Queue shade_path(const RenderView& view, const Wavefront& w, uint32_t index, bool is_new,
                                            Path& path, ShadeResult& result, uint32_t& key) {
    Hit hit = load_hit(view.scene, w, index);
    path = load_path<Mask>(w.paths, w.current + index, is_new);
    const PendingLight pending = is_new ? PendingLight{vec3(0), kNoRay} : stream_in(w.pending[w.current + index]);
    // The last shadow ray's fate and the triangle's collider are asked for together, to wait only once.
    const ShadowFate fate = fate_of(w, pending);
    if (hit.found()) hit.collider = collider_of(view.scene, hit);
    if (view.scene.has(kBoundaries)) {
        path.light.radiance += arrived(w, pending, fate);
    } else if (fate == ShadowFate::clear) {  // no branch has to wait for the fate here
        path.light.radiance += pending.radiance;
    }
    if (const Features rare = is_full(Mask) ? 0 : rare_features_of(view.scene, path, hit); rare != 0) {
        key = deferred_key(view, path, hit);
        return suits_layered_shading(view.scene.features, rare) ? kForLayered : kForFull;
    }
    if (has_any(Mask, kSortedLight) && view.scene.has(kSortedLight))
        add_sorted(view, path.light.pixel, path.sorting.shadow, arrived(w, pending, fate));
    // A pass ends with a few long random walks. Each step would be a round of launches, so they trace their own rays.
    constexpr int kMostStepsAlone = 64;
    for (int step = 1;; ++step) {
        result = shade<Mask>(view, path, hit);
        const bool walks =
            has_any(Mask, kRandomWalks) && result.continues && !result.casts_shadow && path.has(kInSubsurface);
        if (!walks || step == kMostStepsAlone || w.counters[0].paths > 2 * thread_count()) break;
        hit = CalledTracer<Mask & kTracedFeatures>().closest_hit(view.scene, Ray(path.ray));
        atomicAdd(&w.counters[0].rays, 1);
    }
    return result.continues ? kSurvivors : kEnded;
}

// The whole warp calls this. Returns the lane's next entry, for a kernel whose warps take them as they come.
template <Features Mask>
__device__ __forceinline__ uint32_t shade_entry(const RenderView& view, const Wavefront& w, uint32_t entry,
                                                bool is_queued, uint32_t first_new) {
    const uint32_t index = is_full(Mask) && is_queued ? w.deferred_path(queue_of(Mask), entry).index : entry;
    uint32_t key = 0;
    Path path;
    ShadeResult result;
    const Queue queue = is_queued ? shade_path<Mask>(view, w, index, index >= first_new, path, result, key) : kQueues;
    const Entries entries = join_queues<is_matte(Mask)>(w.counters[0], queue, result.casts_shadow);
    if (queue == kForLayered || queue == kForFull) w.deferred_path(queue, entries.path) = {index, key};
    if (queue != kSurvivors && queue != kEnded) return entries.taken;
    const uint32_t slot = result.continues ? w.next() + entries.path : w.ended_slot(entries.path);
    stream_out(w.pending[slot], {result.shadow.radiance, result.casts_shadow ? entries.shadow : kNoRay});
    store_path<Mask>(w.paths, slot, path, false, result.continues);
    if (result.casts_shadow) {
        stream_out(w.shadow_rays[entries.shadow], result.shadow.ray);
        if (has_any(Mask, kMedia | kVolumes) && starts_in_solid(result.shadow.ray.key))
            stream_out(w.shadow_solids[entries.shadow], result.shadow.solids);
    }
    return entries.taken;
}

template <Features Mask, bool Sorts = has_any(Mask, kLargeFeatures)>
__global__ void __launch_bounds__(block_size(Mask), resident_blocks(Mask))
    shade_paths(const __grid_constant__ RenderView view, const __grid_constant__ Wavefront w) {
    const uint32_t count = is_full(Mask) ? w.counters[0].queued[queue_of(Mask)] : w.counters[0].paths;
    const uint32_t first_new = w.counters[0].first_new_path;
    if constexpr (is_matte(Mask)) {
        // Without a barrier, warps take more paths as they come, so a block that starts late does not end late.
        for (uint32_t entry = thread_index(); entry - lane() < count;)
            entry = shade_entry<Mask>(view, w, entry, entry < count, first_new);
    } else if constexpr (!Sorts) {
        for (uint32_t entry = thread_index(); entry - threadIdx.x < count; entry += thread_count()) {
            __syncthreads();
            shade_entry<Mask>(view, w, entry, entry < count, first_new);
        }
    } else {
        __shared__ MaterialOrder<block_size(Mask)> order;
        WavefrontCounters& c = w.counters[0];
        uint32_t& cursor =
            !is_full(Mask) ? c.shade_cursor : (queue_of(Mask) == kForFull ? c.full_cursor : c.layered_cursor);
        const auto key_of = [&](uint32_t entry) {
            return is_full(Mask) ? w.deferred_path(queue_of(Mask), entry).key : material_key(view.scene, w, entry);
        };
        while (order.take(cursor, count)) {
            const uint32_t sorted = order.sort([](uint32_t /*entry*/) { return true; }, key_of);
            for (uint32_t place = threadIdx.x; place - threadIdx.x < sorted; place += blockDim.x) {
                __syncthreads();
                shade_entry<Mask>(view, w, place < sorted ? order.entry(place) : 0, place < sorted, first_new);
            }
        }
    }
}

template <Features Mask>
cudaError_t launch_shading(Launcher launcher, const RenderView& view, const Wavefront& wavefront) {
    auto kernel = shade_paths<Mask>;
    // Unsorted, the lanes of deferred paths would idle in every warp. Without those the sort costs more than it gains.
    if constexpr ((Mask & ~kGuiding) == kBasicShading) {
        if (view.scene.has(kRareFeatures)) kernel = shade_paths<Mask, true>;
    }
    return launch_resident(kernel, launcher, block_size(Mask), view, wavefront);
}

// For the smaller kernels, which a guide's code alone would slow down.
template <Features Mask>
cudaError_t launch_with_or_without_guide(Launcher launcher, const RenderView& view, const Wavefront& wavefront) {
    return (view.is_guided() ? launch_shading<Mask | kGuiding> : launch_shading<Mask>)(launcher, view, wavefront);
}

}  // namespace blitray
