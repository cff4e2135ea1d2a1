// The shade stage. The basic kernel takes every path, and hands those that it cannot shade to the extended one.
#include "kernels/device/cuda/warp.cuh"
#include "kernels/integrator/shade.h"

namespace blitray {
namespace {

// The code of the larger forms far exceeds the instruction cache. So their blocks are large, and the warps start each
// path together and share what one of them has fetched. That doubles the extended form's speed.
constexpr int block_size(Shading form) {
    return form == Shading::extended ? 384 : (form == Shading::basic ? 256 : 128);
}
constexpr int resident_blocks(Shading form) { return form == Shading::extended ? 1 : (form == Shading::basic ? 2 : 5); }

template <bool Extended>
__device__ __forceinline__ Path load_path(const Wavefront& w, uint32_t slot, bool is_new) {
    Path path{stream_in(w.rays[slot]), {}, stream_in(w.lights[slot]), stream_in(w.histories[slot]), {}};
    if (!is_new) path.weight = stream_in(w.weights[slot]);
    if (Extended && path.has(kHasInterior)) path.interior = stream_in(w.interiors[slot]);
    return path;
}

__device__ __forceinline__ Hit load_hit(const SceneView& scene, const Wavefront& w, uint32_t index) {
    const PrimitiveHit hit = stream_in(w.hits[index]);
    return {hit.t, hit.u, hit.v, hit.primitive, scene.has_objects() ? w.hit_colliders[index] : kNone};
}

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

template <bool Extended>
__device__ __forceinline__ void store_path(const Wavefront& w, uint32_t slot, const Path& path) {
    stream_out(w.rays[slot], path.ray);
    stream_out(w.weights[slot], path.weight);
    stream_out(w.histories[slot], path.history);
    if (Extended && path.has(kHasInterior)) stream_out(w.interiors[slot], path.interior);
}

// Returns the queue that the path goes to.
template <Shading Form>
__device__ __forceinline__ Queue shade_path(const RenderView& view, const Wavefront& w, uint32_t index, bool is_new,
                                            Path& path, ShadeResult& result) {
    constexpr bool kExtended = Form == Shading::extended;
    Hit hit = load_hit(view.scene, w, index);
    path = load_path<kExtended>(w, w.current + index, is_new);
    const PendingLight pending = is_new ? PendingLight{vec3(0), kNoRay} : stream_in(w.pending[w.current + index]);
    // The last shadow ray's fate and the triangle's collider are asked for together, to wait only once.
    const bool is_plain = !view.scene.has_boundaries;
    const uint32_t occluded = is_plain && pending.shadow != kNoRay ? w.occluded[pending.shadow] : 1;
    if (hit.found()) hit.collider = collider_of(view.scene, hit);
    if (!is_plain) path.light.radiance += arrived(view.scene, w, pending);
    if (occluded == 0) path.light.radiance += pending.radiance;
    if (!kExtended && needs_extended_shading(view.scene, path, hit)) return kDeferred;
    result = shade<Form>(view, path, hit);
    return result.continues ? kSurvivors : kEnded;
}

template <Shading Form>
__global__ void __launch_bounds__(block_size(Form), resident_blocks(Form))
    shade_paths(const __grid_constant__ RenderView view, const __grid_constant__ Wavefront w) {
    constexpr bool kExtended = Form == Shading::extended;
    WavefrontCounters& counters = w.counters[0];
    const uint32_t count = kExtended ? counters.queued[kDeferred] : counters.paths;
    const uint32_t first_new = counters.first_new_path;
    // Without a barrier, warps take more paths as they come, so a block that starts late does not end late.
    constexpr bool kInStep = Form != Shading::matte;
    for (uint32_t entry = thread_index(); entry - (kInStep ? threadIdx.x : lane()) < count;) {
        if (kInStep) __syncthreads();
        const uint32_t index = kExtended && entry < count ? w.deferred[entry] : entry;
        Path path;
        ShadeResult result;
        const Queue queue =
            entry < count ? shade_path<Form>(view, w, index, index >= first_new, path, result) : kQueues;

        const Entries entries = join_queues<!kInStep>(counters, queue, result.casts_shadow);
        entry = kInStep ? entry + thread_count() : entries.taken;
        if (queue == kDeferred) w.deferred[entries.path] = index;
        if (queue != kSurvivors && queue != kEnded) continue;
        const uint32_t slot = result.continues ? w.next() + entries.path : w.ended_slot(entries.path);
        stream_out(w.lights[slot], path.light);
        stream_out(w.pending[slot], {result.shadow.radiance, result.casts_shadow ? entries.shadow : kNoRay});
        if (result.continues) store_path<kExtended>(w, slot, path);
        if (result.casts_shadow) {
            stream_out(w.shadow_rays[entries.shadow], result.shadow.ray);
            if (view.scene.has_boundaries) stream_out(w.shadow_solids[entries.shadow], result.shadow.solids);
        }
    }
}

template <Shading Form>
cudaError_t launch_form(Launcher launcher, const RenderView& view, const Wavefront& wavefront) {
    return launch_resident(shade_paths<Form>, launcher, block_size(Form), view, wavefront);
}

}  // namespace

cudaError_t launch_shade_stage(Launcher launcher, const RenderView& view, const Wavefront& wavefront) {
    const auto first = view.scene.is_matte ? launch_form<Shading::matte> : launch_form<Shading::basic>;
    const cudaError_t status = first(launcher, view, wavefront);
    if (status != cudaSuccess || !view.scene.has_extended_shading) return status;
    return launch_form<Shading::extended>(launcher, view, wavefront);
}

}  // namespace blitray
