// Runs the stages on all cores, which take tiles in turn.
#include <sys/mman.h>

#include <atomic>
#include <chrono>
#include <new>

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "device/cpu/cpu_paths.h"
#include "device/cpu/cpu_photons.h"
#include "device/cpu/cpu_queue.h"
#include "device/cpu/cpu_tracer.h"
#include "device/device.h"
#include "kernels/device/traversal_cost.h"
#include "kernels/guide/learning.h"
#include "kernels/integrator/camera_solids.h"
#include "kernels/integrator/coverage.h"
#include "kernels/integrator/labels.h"
#include "scene/error.h"
#include "scene/host_memory.h"

namespace blitray {
namespace {

constexpr uint32_t kPixelsPerTile = 64;
constexpr size_t kCacheLine = 64;
constexpr size_t kHugePage = size_t{2} << 20;

constexpr uint32_t kWalksPerGroup = 512;

// The walks that go on move to the front, and their rays are traced together.
template <class Job>
void walk_group(const Job& job, uint32_t first, uint32_t count, CpuForm form) {
    const CpuTracer trace(job.view.scene, Query::closest_hit, form);
    std::vector<Ray> rays(count);
    std::vector<Hit> hits(count);
    std::vector<decltype(start_walk(job, 0, rays[0]))> walks(count);
    for (uint32_t i = 0; i < count; ++i) walks[i] = start_walk(job, first + i, rays[i]);
    while (count > 0) {
        trace({rays.data(), count}, hits.data());
        uint32_t going_on = 0;
        for (uint32_t i = 0; i < count; ++i) {
            if (!continue_walk(job, walks[i], rays[i], hits[i])) continue;
            walks[going_on] = walks[i];
            rays[going_on++] = rays[i];
        }
        count = going_on;
    }
}

class CpuDevice final : public Device {
public:
    explicit CpuDevice(const DeviceChoice& choice)
        : arena_(choice.threads > 0 ? choice.threads : tbb::task_arena::automatic),
          form_{std::min(choice.most_vectors, widest_vectors()), choice.in_lanes} {}

    std::string id() const override { return "cpu"; }

    std::string description() const override {
        const int threads = arena_.max_concurrency();
        return fmt::format("{} thread{}, {}", threads, threads == 1 ? "" : "s", name_of(form_.vectors));
    }

    bool uses_host_memory() const override { return true; }
    size_t least_working_bytes() const override { return 0; }

    PassResult render(const RenderView& view, SampleRange samples, const Interruption& interrupted) override {
        std::atomic<uint64_t> total = 0;
        std::atomic<uint32_t> taken = 0;
        std::atomic<bool> is_whole = true;
        const auto stops = [&](Stop least) {
            if (!interrupted || interrupted() < least) return false;
            is_whole = false;
            return true;
        };
        const auto next_tile = [&]() -> Tile {
            const uint32_t first = taken.fetch_add(kPixelsPerTile);
            if (first >= view.pixel_count() || stops(Stop::between_pixels)) return {};
            return {first, std::min(first + kPixelsPerTile, view.pixel_count())};
        };
        const auto run_thread = [&](int /*thread*/) {
            total += run_paths(view, next_tile, samples, form_, [&] { return stops(Stop::at_once); });
        };
        arena_.execute([&] { tbb::parallel_for(0, arena_.max_concurrency(), run_thread, tbb::simple_partitioner()); });
        return {total, is_whole};
    }

    void trace_photons(const PhotonJob& job) override {
        arena_.execute([&] { run_photons(job, form_); });
    }

    TraceResult trace_batch(const SceneView& scene, Query query, const RayBatch& batch) override {
        constexpr size_t kRaysPerTask = 1024;
        const CpuTracer tracer(scene, query, form_);
        const auto start = std::chrono::steady_clock::now();
        std::atomic<size_t> first_bad = SIZE_MAX;
        const auto trace_part = [&](size_t first) {
            const size_t count = std::min(kRaysPerTask, batch.rays.size() - first);
            Ray rays[kRaysPerTask];
            Hit hits[kRaysPerTask];
            for (size_t i = first; i < first + count; ++i) {
                if (batch.admit(rays[i - first] = batch.rays[i])) continue;
                for (size_t known = first_bad; i < known && !first_bad.compare_exchange_weak(known, i);) continue;
            }
            tracer({rays, count}, hits);
            for (size_t i = 0; i < count; ++i) {
                if (batch.hits.empty()) {
                    batch.occluded[first + i] = hits[i].found() ? 1 : 0;
                } else {
                    batch.hits[first + i] = batch.result(scene, hits[i]);
                }
            }
        };
        arena_.execute([&] { tbb::parallel_for(size_t{0}, batch.rays.size(), kRaysPerTask, trace_part); });
        return {seconds_since(start), first_bad};
    }

    WorkQueue& queue() override { return *queue_; }

private:
    void run_job(const PixelJob& job, glm::uvec2 size, const GivesUp& gives_up) override {
        std::visit([&](const auto& typed) { run_pixels(typed, size.x * size.y, gives_up); }, job);
    }

    template <class Job>
    void run_pixels(const Job& job, uint32_t pixels, const GivesUp& gives_up) {
        constexpr uint32_t kPixelsPerQuestion = 1024;
        const auto run_one = [&](uint32_t i) {
            if (i % kPixelsPerQuestion == 0 && gives_up && gives_up()) throw Interrupted();
            run_pixel(job, i);
        };
        arena_.execute([&] { tbb::parallel_for(0U, pixels, run_one); });
    }

    void run_walks(const WalkJob& job, uint32_t count, const GivesUp& gives_up) override {
        const auto run_group = [&](uint32_t first) {
            if (gives_up && gives_up()) throw Interrupted();
            std::visit(
                [&](const auto& typed) { walk_group(typed, first, std::min(kWalksPerGroup, count - first), form_); },
                job);
        };
        arena_.execute([&] { tbb::parallel_for(0U, count, kWalksPerGroup, run_group); });
    }

    size_t query_free_bytes() const override { return free_host_bytes(); }
    void prepare_to_borrow(const void* /*pointer*/, size_t /*bytes*/, const std::string& name) override {
        throw Error(name + " is given as device memory, but this renderer runs on the CPU");
    }
    void require_own(const void* /*pointer*/, size_t /*bytes*/, const std::string& /*name*/) override {}
    // Rays read large arrays at random, which is faster with fewer, larger pages.
    void* allocate(size_t bytes) override {
        void* pointer = nullptr;
        if (posix_memalign(&pointer, bytes >= kHugePage ? kHugePage : kCacheLine, bytes) != 0) throw std::bad_alloc();
        if (bytes >= kHugePage) madvise(pointer, bytes, MADV_HUGEPAGE);
        return pointer;
    }
    void release(void* pointer) noexcept override { std::free(pointer); }
    void copy(void* to, const void* from, size_t bytes) override { memcpy(to, from, bytes); }
    void fill_zero(void* pointer, size_t bytes) override { memset(pointer, 0, bytes); }

    tbb::task_arena arena_;
    CpuForm form_;
    std::unique_ptr<WorkQueue> queue_ = make_cpu_queue(arena_, form_);
};

}  // namespace

std::unique_ptr<Device> open_cpu_device(const DeviceChoice& choice) { return std::make_unique<CpuDevice>(choice); }

}  // namespace blitray
