#include "device/cuda/cuda_batches.h"

#include <algorithm>
#include <utility>

namespace blitray {

CudaBatches::CudaBatches(DeviceMemory& memory, const cudaDeviceProp& card, Launcher launcher)
    : memory_(memory), card_(card), launcher_(launcher), counters_(memory, 1) {
    *has_bad_ray_ = 0;
    memory_.zero(counters_.span());
}

size_t CudaBatches::take_first_bad_ray() {
    if (std::exchange(*has_bad_ray_, 0) == 0) return SIZE_MAX;
    const size_t first = ~counters_.download()[0].not_first_bad_ray;
    memory_.zero(counters_.span());
    return first;
}

TraceResult CudaBatches::trace(const SceneView& scene, Query query, const RayBatch& batch) {
    constexpr size_t kMostPerLaunch = size_t{1} << 26;
    const size_t count = batch.rays.size();
    const BatchWorkspace workspace{counters_.span(),
                                   loose_packets_.at_least(memory_, std::min(kMostPerLaunch, count) / kWarpSize),
                                   has_bad_ray_.get()};
    const DeviceSpan<TraceCursors> cursors = counters_.span().as<TraceCursors>().subspan(0, 1);
    check(cudaEventRecord(events_[0].get(), launcher_.stream), &card_);
    cudaError_t status = cudaSuccess;
    for (size_t first = 0; first < count && status == cudaSuccess; first += kMostPerLaunch) {
        if (first > 0) memory_.zero(cursors);
        const RayBatch part = batch.part(first, std::min(kMostPerLaunch, count - first));
        status = launch_trace(launcher_, scene, query, part, first, workspace);
    }
    check(cudaEventRecord(events_[1].get(), launcher_.stream), &card_);
    memory_.zero(cursors);
    check(cudaEventSynchronize(events_[1].get()), &card_);
    const size_t first_bad_ray = take_first_bad_ray();
    check(status, &card_);  // only now, with all as the next batch expects it
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, events_[0].get(), events_[1].get()), &card_);
    return {milliseconds / 1e3, first_bad_ray};
}

}  // namespace blitray
