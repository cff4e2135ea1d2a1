#include "device/cuda/cuda_pool.h"

#include <algorithm>

namespace blitray {
namespace {

// A launch ends with a few long rays on an idle GPU. The more paths, the smaller a part that is.
constexpr uint32_t kMostPaths = 8u << 20;
constexpr size_t kMostBytes = 1'950'000'000;
constexpr uint32_t kLeastPaths = 1u << 16;
// Left for the driver, which keeps the threads' stacks in device memory.
constexpr size_t kReservePerMultiprocessor = size_t{3} << 20;

}  // namespace

// Calls `visit` with each span and its length.
template <class Visit>
void CudaPool::Shape::for_each_array(Wavefront& w, Visit visit) const {
    const size_t n = capacity;
    visit(w.counters, 1);
    visit(w.rays, 2 * n);
    visit(w.lights, 2 * n);
    visit(w.histories, 2 * n);
    visit(w.weights, 2 * n);
    visit(w.pending, 2 * n);
    visit(w.interiors, extended ? 2 * n : 0);
    visit(w.hits, n);
    visit(w.hit_colliders, n);
    visit(w.loose_packets, n / kWarpSize);
    visit(w.deferred, extended ? n : 0);
    visit(w.shadow_rays, n);
    visit(w.occluded, n);
    visit(w.shadow_solids, boundaries ? n : 0);
    visit(w.transmittances, boundaries ? n : 0);
}

size_t CudaPool::Shape::bytes() const {
    size_t total = 0;
    Wavefront unused{};
    for_each_array(unused, [&]<class T>(DeviceSpan<T>&, size_t count) { total += count * sizeof(T); });
    return total;
}

CudaPool::CudaPool(DeviceMemory& memory, const cudaDeviceProp& card)
    : memory_(memory), card_(card), started_(memory, 1), arrays_(memory) {
    for (Lane& lane : lanes_) {
        lane.stream = make_stream();
        lane.reports = make_pinned<RoundReport>(kRoundsInFlight);
        for (auto& event : lane.reported) event = make_event();
    }
}

size_t CudaPool::reserve() const { return kReservePerMultiprocessor * card_.multiProcessorCount; }

size_t CudaPool::least_bytes() const { return bytes_ > 0 ? 0 : Shape{kLeastPaths, true, true}.bytes() + reserve(); }

void CudaPool::release() {
    shape_ = {};
    bytes_ = 0;
    arrays_.clear();
}

// Its size depends on the picture and on free memory, never on the number of samples.
void CudaPool::prepare(const RenderView& view) {
    constexpr uint64_t kPathsPerPixel = 256;
    const uint64_t useful =
        std::clamp<uint64_t>(kPathsPerPixel * view.film.width * view.film.height, kLeastPaths, kMostPaths);
    const Shape wanted{static_cast<uint32_t>(useful), view.scene.has_extended_shading, view.scene.has_boundaries};
    if (shape_.capacity >= wanted.capacity && shape_.extended >= wanted.extended &&
        shape_.boundaries >= wanted.boundaries)
        return;
    release();
    Shape each = wanted;
    while (each.bytes() > kMostBytes) each.capacity -= kLeastPaths;
    while (each.capacity / 2 >= kLeastPaths && each.bytes() + reserve() > memory_.free_bytes()) each.capacity /= 2;
    lane_count_ = each.capacity >= 4 * kLeastPaths ? lanes_.size() : 1;
    each.capacity /= lane_count_;
    for (Lane& lane : std::span(lanes_).first(lane_count_)) {
        lane.wavefront = {each.capacity, 0, started_.span()};
        each.for_each_array(lane.wavefront,
                            [&]<class T>(DeviceSpan<T>& span, size_t count) { span = arrays_.allocate<T>(count); });
    }
    shape_ = wanted;
    bytes_ = lane_count_ * each.bytes();
}

void CudaPool::queue_round(Lane& lane, const RenderView& view, SampleRange samples) {
    const size_t slot = lane.rounds++ % kRoundsInFlight;
    const Launcher launcher{lane.stream.get(), card_.multiProcessorCount};
    Wavefront& wavefront = lane.wavefront;
    wavefront.current = wavefront.next();
    check(launch_camera_stage(launcher, view, wavefront, samples, lane.reports.get() + slot), &card_);
    check(cudaEventRecord(lane.reported[slot].get(), launcher.stream), &card_);
    check(launch_trace_stage(launcher, view.scene, wavefront), &card_);
    check(launch_shade_stage(launcher, view, wavefront), &card_);
    check(launch_shadow_stage(launcher, view.scene, wavefront), &card_);
    check(launch_film_stage(launcher, view, wavefront), &card_);
}

// The rounds that were already queued may have finished it after all.
PassResult CudaPool::result_of_stopped_pass(std::span<const Lane> lanes, uint64_t paths) {
    PassResult result{0, started_.download()[0] >= paths};
    for (const Lane& lane : lanes) {
        const WavefrontCounters counters = memory_.read(lane.wavefront.counters)[0];
        result.rays += counters.rays + counters.paths + counters.queued[kShadows];
        result.is_whole &= counters.queued[kSurvivors] == 0;
    }
    return result;
}

// The host queues rounds ahead, and learns that a wavefront has drained from a report a few rounds old.
PassResult CudaPool::render(const RenderView& view, SampleRange samples, const Interruption& interrupted) {
    prepare(view);
    const bool fits_one = uint64_t{view.pixel_count()} * samples.count <= lanes_[0].wavefront.capacity;
    const std::span<Lane> lanes = std::span(lanes_).first(fits_one ? 1 : lane_count_);
    const auto wait_for = [&](const Lane& lane) { check(cudaStreamSynchronize(lane.stream.get()), &card_); };
    check(cudaMemsetAsync(started_.address(), 0, sizeof(FilmWord), lanes[0].stream.get()), &card_);
    if (lanes.size() > 1) wait_for(lanes[0]);
    for (Lane& lane : lanes) {
        lane.rounds = 0;
        lane.is_drained = false;
        check(cudaMemsetAsync(DeviceMemory::address(lane.wavefront.counters), 0, sizeof(WavefrontCounters),
                              lane.stream.get()),
              &card_);
    }
    uint64_t rays = 0;
    bool is_stopped = false;
    while (!std::ranges::all_of(lanes, &Lane::is_drained)) {
        for (Lane& lane : lanes) {
            if (!lane.is_drained && lane.rounds >= kRoundsInFlight) {
                const size_t slot = lane.rounds % kRoundsInFlight;
                check(cudaEventSynchronize(lane.reported[slot].get()), &card_);
                const RoundReport& report = lane.reports.get()[slot];
                is_stopped = is_stopped || (interrupted && interrupted() == Stop::at_once);
                lane.is_drained = report.paths == 0 || is_stopped;
                rays += lane.is_drained ? report.rays : 0;
            }
            if (!lane.is_drained) queue_round(lane, view, samples);
        }
    }
    std::ranges::for_each(lanes, wait_for);
    return is_stopped ? result_of_stopped_pass(lanes, uint64_t{view.pixel_count()} * samples.count) : PassResult{rays};
}

}  // namespace blitray
