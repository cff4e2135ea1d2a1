// The shade stage. The basic kernel takes every path, and hands those that it cannot shade to the extended one.
#include "kernels/cuda/warp.cuh"
#include "kernels/path/shade.h"

namespace blitray {
namespace {

// The code is far larger than the instruction cache. So blocks are large, and their warps start each path together and
// share what one of them has fetched. That doubles the extended kernel's speed.
template <bool Extended>
constexpr int kBlockSize = Extended ? 384 : 256;

template <bool Extended>
__device__ __forceinline__ Path load_path(const Wavefront& w, uint32_t slot) {
    Path path{stream_in(w.rays[slot]),
              stream_in(w.weights[slot]),
              stream_in(w.lights[slot]),
              stream_in(w.histories[slot]),
              {}};
    if (Extended && path.has(kHasInterior)) path.interior = stream_in(w.interiors[slot]);
    return path;
}

template <bool Extended>
__global__ void __launch_bounds__(kBlockSize<Extended>, Extended ? 1 : 2)
    shade_paths(const __grid_constant__ RenderView view, const __grid_constant__ Wavefront w) {
    WavefrontCounters& counters = w.counters[0];
    const uint32_t count = Extended ? counters.deferred : counters.paths;
    for (uint32_t entry = thread_index(); entry - threadIdx.x < count; entry += thread_count()) {
        __syncthreads();
        const uint32_t index = Extended && entry < count ? w.deferred[entry] : entry;
        Path path;
        Hit hit;
        if (entry < count) {
            path = load_path<Extended>(w, w.current + index);
            hit = stream_in(w.hits[index]);
        }
        const bool defers = !Extended && entry < count && needs_extended_shading(view.scene, path, hit);
        if (!Extended && view.scene.has_extended_shading) {
            const uint32_t deferring = __ballot_sync(kAllLanes, defers);
            const uint32_t first = warp_add<uint32_t>(counters.deferred, __popc(deferring));
            if (defers) w.deferred[first + rank_in(deferring)] = index;
        }
        const bool shades = entry < count && !defers;
        ShadeResult result;
        if (shades) result = shade<Extended>(view, path, hit);

        const uint32_t surviving = __ballot_sync(kAllLanes, result.continues);
        const uint32_t shadowing = __ballot_sync(kAllLanes, result.casts_shadow);
        const FilmWord firsts = warp_add(counters.survivors_and_shadows,
                                         static_cast<FilmWord>(__popc(shadowing)) << 32 | __popc(surviving));
        if (!shades) continue;
        const uint32_t slot =
            result.continues ? w.next() + static_cast<uint32_t>(firsts) + rank_in(surviving) : w.current + index;
        w.ended[index] = result.continues ? 0 : 1;
        stream_out(w.lights[slot], path.light);
        if (result.continues) {
            stream_out(w.rays[slot], path.ray);
            stream_out(w.weights[slot], path.weight);
            stream_out(w.histories[slot], path.history);
            if (Extended && path.has(kHasInterior)) stream_out(w.interiors[slot], path.interior);
        }
        if (result.casts_shadow) {
            const uint32_t shadow = static_cast<uint32_t>(firsts >> 32) + rank_in(shadowing);
            stream_out(w.shadow_rays[shadow], result.shadow.ray);
            stream_out(w.shadow_lights[shadow], {result.shadow.radiance, slot});
            if (view.scene.has_boundaries) stream_out(w.shadow_solids[shadow], result.shadow.solids);
        }
    }
}

}  // namespace

cudaError_t launch_shade_stage(Launcher launcher, const RenderView& view, const Wavefront& wavefront) {
    const cudaError_t status = launch_resident(shade_paths<false>, launcher, kBlockSize<false>, 1, view, wavefront);
    if (status != cudaSuccess || !view.scene.has_extended_shading) return status;
    return launch_resident(shade_paths<true>, launcher, kBlockSize<true>, 1, view, wavefront);
}

}  // namespace blitray
