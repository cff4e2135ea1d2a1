// Jobs that trace rays outside a render. The host has the trace stage answer a queue between two of these kernels.
#include "kernels/device/cuda/warp.cuh"
#include "kernels/integrator/camera_solids.h"
#include "kernels/integrator/coverage.h"
#include "kernels/integrator/labels.h"

namespace blitray {
namespace {

constexpr uint32_t kBlockSize = 128;

template <class Job>
using WalkOf = decltype(start_walk(std::declval<const Job&>(), 0, std::declval<Ray&>()));

uint32_t blocks_for(const WalkQueue& queue) { return (queue.rays.size() + kBlockSize - 1) / kBlockSize; }

template <class Job>
__global__ void __launch_bounds__(kBlockSize)
    start_walks(const __grid_constant__ Job job, uint32_t first, DeviceSpan<WalkOf<Job>> states, WalkQueue queue) {
    static_assert(sizeof(WalkOf<Job>) <= kMostBytesOfWalk);
    const uint32_t i = thread_index();
    if (i >= queue.rays.size()) return;
    Ray ray;
    states[i] = start_walk(job, first + i, ray);
    queue.rays[i] = ray;
    queue.walks[i] = i;
}

template <class Job>
__global__ void __launch_bounds__(kBlockSize)
    continue_walks(const __grid_constant__ Job job, DeviceSpan<WalkOf<Job>> states, WalkQueue queue,
                   DeviceSpan<const Hit> hits, WalkQueue next, DeviceSpan<uint32_t> count) {
    const uint32_t i = thread_index();
    Ray ray;
    bool goes_on = false;
    if (i < queue.rays.size()) {
        ray = queue.rays[i];
        WalkOf<Job> walk = states[queue.walks[i]];
        goes_on = continue_walk(job, walk, ray, hits[i]);
        if (goes_on) states[queue.walks[i]] = walk;
    }
    const uint32_t going_on = __ballot_sync(kAllLanes, goes_on);
    const uint32_t entry = warp_add<uint32_t>(count[0], __popc(going_on)) + rank_in(going_on);
    if (!goes_on) return;
    next.rays[entry] = ray;
    next.walks[entry] = queue.walks[i];
}

}  // namespace

template <class Job>
cudaError_t launch_start_walks(Launcher launcher, const Job& job, uint32_t first, DeviceSpan<uint8_t> states,
                               WalkQueue queue) {
    start_walks<<<blocks_for(queue), kBlockSize, 0, launcher.stream>>>(job, first, states.as<WalkOf<Job>>(), queue);
    return cudaGetLastError();
}

template <class Job>
cudaError_t launch_continue_walks(Launcher launcher, const Job& job, DeviceSpan<uint8_t> states, WalkQueue queue,
                                  DeviceSpan<const Hit> hits, WalkQueue next, DeviceSpan<uint32_t> count) {
    continue_walks<<<blocks_for(queue), kBlockSize, 0, launcher.stream>>>(job, states.as<WalkOf<Job>>(), queue, hits,
                                                                          next, count);
    return cudaGetLastError();
}

#define BLITRAY_INSTANTIATE(Job)                                                                             \
    template cudaError_t launch_start_walks(Launcher, const Job&, uint32_t, DeviceSpan<uint8_t>, WalkQueue); \
    template cudaError_t launch_continue_walks(Launcher, const Job&, DeviceSpan<uint8_t>, WalkQueue,         \
                                               DeviceSpan<const Hit>, WalkQueue, DeviceSpan<uint32_t>);
BLITRAY_INSTANTIATE(IdentityJob)
BLITRAY_INSTANTIATE(LabelJob)
BLITRAY_INSTANTIATE(SurfaceJob)
BLITRAY_INSTANTIATE(SolidsJob)
BLITRAY_INSTANTIATE(CoverageJob)

}  // namespace blitray
