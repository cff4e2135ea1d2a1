#include "device/cuda/cuda_batch_pool.h"

#include "device/cuda/cuda_status.h"

namespace blitray {
namespace {

// Each launch ends with a few long rays on an idle GPU, so the more the better. These take 1.8 GB; twice as many are 5%
// faster.
constexpr size_t kMostBatchPaths = size_t{8} << 20;
constexpr size_t kLeastBatchPaths = size_t{1} << 16;  // one pixel's samples at most

// Calls `visit` with each array that has an element for every path.
template <class Visit>
void for_each_array(BatchWavefront& w, bool has_interiors, Visit visit) {
    const auto each = [&](auto&... spans) { (visit(spans), ...); };
    each(w.slots, w.hits, w.hit_colliders, w.shadow_rays, w.shadow_lights);
    for (QueuedPaths& queue : w.paths) {
        each(queue.rays, queue.histories, queue.weights, queue.slots);
        if (has_interiors) visit(queue.interiors);
    }
}

}  // namespace

// A slot has no room for a shadow catcher's layers.
bool CudaBatchPool::suits(const LightJob& job, const SceneView& all) {
    const size_t paths = job.views.size() * job.size.x * job.size.y * job.samples;
    return paths > kLeastBatchPaths && !all.has(kShadowCatchers);
}

void CudaBatchPool::reserve(size_t paths, bool has_interiors) {
    paths = std::min(paths, kMostBatchPaths);
    if (paths <= asked_for_ && has_interiors == !wavefront_.paths[0].interiors.empty()) return;
    arrays_.clear();
    wavefront_ = {};
    asked_for_ = bytes_ = 0;
    size_t per_path = 0;
    for_each_array(wavefront_, has_interiors, [&]<class T>(DeviceSpan<T>&) { per_path += sizeof(T); });
    const size_t capacity = std::max(std::min(paths, memory_.free_bytes() / 2 / per_path), kLeastBatchPaths);
    for_each_array(wavefront_, has_interiors,
                   [&]<class T>(DeviceSpan<T>& span) { span = arrays_.allocate<T>(capacity); });
    wavefront_.rounds = arrays_.allocate<RoundCounters>(kMostBatchRounds + 2);
    asked_for_ = paths;
    bytes_ = capacity * per_path;
}

void CudaBatchPool::render(cudaStream_t stream, const LightJob& job, const SceneView& all) {
    const size_t entries = job.views.size() * job.size.x * job.size.y;
    reserve(entries * job.samples, all.has(kLargeFeatures));
    const Launcher launcher{stream, card_.multiProcessorCount};
    const uint32_t last_round = std::min(job.bounces, kMostBatchRounds);
    BatchWavefront w = wavefront_;
    w.views = job.views;
    w.size = job.size;
    w.samples = job.samples;
    for (; w.first_entry < entries; w.first_entry += w.entries) {
        w.entries = std::min(w.slots.size() / job.samples, entries - w.first_entry);
        check(cudaMemsetAsync(DeviceMemory::address(w.rounds), 0, w.rounds.size() * sizeof(RoundCounters), stream),
              &card_);
        for (uint32_t round = 0; round <= last_round; ++round) {
            if (round > 0) check(launch_batch_trace(launcher, all, w, round), &card_);
            check(launch_batch_shade(launcher, all, w, round), &card_);
            check(launch_batch_shadows(launcher, all, w, round), &card_);
        }
        check(launch_batch_film(launcher, w, last_round + 1, job), &card_);
    }
}

}  // namespace blitray
