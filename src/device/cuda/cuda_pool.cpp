#include "device/cuda/cuda_pool.h"

#include <algorithm>

namespace blitray {
namespace {

// A launch ends with a few long rays on an idle GPU. The more paths, the smaller a part that is. That
// outweighs the cache: a pool of 2^20 paths, which would fit there, is 11 to 31% slower.
constexpr uint32_t kMostPaths = 8u << 20;
constexpr size_t kMostBytes = 1'950'000'000;
constexpr uint32_t kLeastPaths = 1u << 16;
// Left for the driver, which keeps the threads' stacks in device memory.
constexpr size_t kReservePerMultiprocessor = size_t{6} << 20;

}  // namespace

// Calls `visit` with each span and its length.
template <class Visit>
void CudaPool::Shape::for_each_array(Wavefront& w, Visit visit) const {
    const size_t n = capacity;
    visit(w.counters, 1);
#define BLITRAY_VISIT(Type, name, of_part, kept) visit(w.paths.name, needs_part(features, of_part) ? 2 * n : 0);
    BLITRAY_PATH_PARTS(BLITRAY_VISIT)
#undef BLITRAY_VISIT
    visit(w.pending, 2 * n);
    visit(w.hits, n);
    visit(w.hit_colliders, n);
    visit(w.loose_packets, n / kWarpSize);
    visit(w.deferred, has_any(features, kRareFeatures) ? n : 0);
    visit(w.shadow_rays, n);
    visit(w.fates, n);
    visit(w.shadow_solids, has_any(features, kBoundaries) ? n : 0);
    visit(w.transmittances, has_any(features, kBoundaries) ? n : 0);
    visit(w.crossing, has_any(features, kBoundaries) ? 2 * n : 0);
}

size_t CudaPool::Shape::bytes() const {
    size_t total = 0;
    Wavefront unused{};
    for_each_array(unused, [&]<class T>(DeviceSpan<T>&, size_t count) { total += count * sizeof(T); });
    return total;
}

CudaPool::CudaPool(DeviceMemory& memory, const cudaDeviceProp& card)
    : memory_(memory), card_(card), started_(memory, 1), arrays_(memory) {
    for (Pipeline& pipeline : pipelines_) {
        pipeline.stream = make_stream();
        pipeline.reports = make_pinned<RoundReport>(kRoundsInFlight);
        for (auto& event : pipeline.reported) event = make_event();
    }
}

size_t CudaPool::reserve() const { return kReservePerMultiprocessor * card_.multiProcessorCount; }

size_t CudaPool::least_bytes() const { return bytes_ > 0 ? 0 : Shape{kLeastPaths, kFullShading}.bytes() + reserve(); }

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
    const Shape wanted{static_cast<uint32_t>(useful), (view.scene.features & ~(kGraphShading | kEffectFeatures)) |
                                                          (view.settings.guiding == Guiding::off ? 0U : kGuiding)};
    if (shape_.capacity >= wanted.capacity && (wanted.features & ~shape_.features) == 0) return;
    release();
    Shape each = wanted;
    while (each.bytes() > kMostBytes) each.capacity -= kLeastPaths;
    while (each.capacity / 2 >= kLeastPaths && each.bytes() + reserve() > memory_.free_bytes()) each.capacity /= 2;
    pipeline_count_ = each.capacity >= 4 * kLeastPaths ? pipelines_.size() : 1;
    each.capacity /= pipeline_count_;
    for (Pipeline& pipeline : std::span(pipelines_).first(pipeline_count_)) {
        pipeline.wavefront = {each.capacity, 0, started_.span()};
        each.for_each_array(pipeline.wavefront,
                            [&]<class T>(DeviceSpan<T>& span, size_t count) { span = arrays_.allocate<T>(count); });
    }
    shape_ = wanted;
    bytes_ = pipeline_count_ * each.bytes();
}

void CudaPool::queue_round(Pipeline& pipeline, const RenderView& view, SampleRange samples) {
    const size_t slot = pipeline.rounds++ % kRoundsInFlight;
    const Launcher launcher{pipeline.stream.get(), card_.multiProcessorCount};
    pipeline.wavefront.current = pipeline.wavefront.next();
    Wavefront wavefront = pipeline.wavefront;
    if (!view.is_guided() && !view.scene.has(kCaustics)) wavefront.paths.aids = {};
    check(launch_camera_stage(launcher, view, wavefront, samples, pipeline.reports.get() + slot), &card_);
    check(cudaEventRecord(pipeline.reported[slot].get(), launcher.stream), &card_);
    check(launch_trace_stage(launcher, view.scene, wavefront), &card_);
    check(launch_shade_stage(launcher, view, wavefront), &card_);
    check(launch_shadow_stage(launcher, view.scene, wavefront), &card_);
    check(launch_film_stage(launcher, view, wavefront), &card_);
}

// Returns whether the pass has been stopped meanwhile.
bool CudaPool::wait_for_report(cudaEvent_t reported, const Interruption& interrupted) {
    for (cudaError_t status = cudaErrorNotReady; status == cudaErrorNotReady;) {
        if (interrupted && interrupted() == Stop::at_once) {
            for (Pipeline& pipeline : pipelines_) {
                for (RoundReport& report : std::span(pipeline.reports.get(), kRoundsInFlight)) report.is_stopped = 1;
            }
            return true;
        }
        status = cudaEventQuery(reported);
        if (status != cudaErrorNotReady) check(status, &card_);
    }
    return false;
}

// The rounds that were already queued may have finished it after all.
PassResult CudaPool::result_of_stopped_pass(std::span<const Pipeline> pipelines, uint64_t paths) {
    PassResult result{0, started_.download()[0] >= paths};
    for (const Pipeline& pipeline : pipelines) {
        const WavefrontCounters counters = memory_.read(pipeline.wavefront.counters)[0];
        result.rays += counters.rays + counters.paths + counters.queued[kShadows];
        result.is_whole &= counters.queued[kSurvivors] + counters.dropped == 0;
    }
    return result;
}

// The host queues rounds ahead, and learns that a wavefront has drained from a report a few rounds old.
PassResult CudaPool::render(const RenderView& view, SampleRange samples, const Interruption& interrupted) {
    prepare(view);
    const bool fits_one = uint64_t{view.pixel_count()} * samples.count <= pipelines_[0].wavefront.capacity;
    const std::span<Pipeline> pipelines = std::span(pipelines_).first(fits_one ? 1 : pipeline_count_);
    const auto wait_for = [&](const Pipeline& pipeline) {
        check(cudaStreamSynchronize(pipeline.stream.get()), &card_);
    };
    check(cudaMemsetAsync(started_.address(), 0, sizeof(FilmWord), pipelines[0].stream.get()), &card_);
    if (pipelines.size() > 1) wait_for(pipelines[0]);
    for (Pipeline& pipeline : pipelines) {
        pipeline.rounds = 0;
        pipeline.is_drained = false;
        std::fill_n(pipeline.reports.get(), kRoundsInFlight, RoundReport{});
        check(cudaMemsetAsync(DeviceMemory::address(pipeline.wavefront.counters), 0, sizeof(WavefrontCounters),
                              pipeline.stream.get()),
              &card_);
    }
    uint64_t rays = 0;
    bool is_stopped = false;
    while (!std::ranges::all_of(pipelines, &Pipeline::is_drained)) {
        for (Pipeline& pipeline : pipelines) {
            if (!pipeline.is_drained && pipeline.rounds >= kRoundsInFlight) {
                const size_t slot = pipeline.rounds % kRoundsInFlight;
                is_stopped = is_stopped || wait_for_report(pipeline.reported[slot].get(), interrupted);
                const RoundReport& report = pipeline.reports.get()[slot];
                pipeline.is_drained = report.paths == 0 || is_stopped;
                rays += pipeline.is_drained ? report.rays : 0;
            }
            if (!pipeline.is_drained) queue_round(pipeline, view, samples);
        }
    }
    std::ranges::for_each(pipelines, wait_for);
    return is_stopped ? result_of_stopped_pass(pipelines, uint64_t{view.pixel_count()} * samples.count)
                      : PassResult{rays};
}

}  // namespace blitray
