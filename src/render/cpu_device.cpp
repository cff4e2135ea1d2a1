// Runs the stages in a loop for each path, a tile to a task.
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <new>

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include "kernels/path/shade.h"
#include "kernels/pixels/run.h"
#include "render/device.h"
#include "scene/error.h"

#ifdef __x86_64__
#include "kernels/geometry/node_test_avx2.h"
#endif

namespace blitray {
namespace {

constexpr uint32_t kPixelsPerTask = 64;
constexpr size_t kCacheLine = 64;
constexpr size_t kHugePage = size_t{2} << 20;

using Tracer = Hit (*)(const SceneView&, const Ray&);

template <Query Kind, bool TwoLevel>
__attribute__((flatten)) Hit trace_portable(const SceneView& scene, const Ray& ray) {
    return traverse<Kind, TwoLevel, PortableNodeTest>(scene, ray);
}

#ifdef __x86_64__
// Flattening compiles all of traversal for AVX2 in here, and nowhere that another CPU could reach.
template <Query Kind, bool TwoLevel>
BLITRAY_AVX2 __attribute__((flatten)) Hit trace_avx2(const SceneView& scene, const Ray& ray) {
    return traverse<Kind, TwoLevel, Avx2NodeTest>(scene, ray);
}

bool has_avx2() {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
}
#else
bool has_avx2() { return false; }
#endif

template <Query Kind>
Tracer choose_tracer(const SceneView& scene, [[maybe_unused]] bool avx2) {
#ifdef __x86_64__
    if (avx2) return scene.has_objects() ? trace_avx2<Kind, true> : trace_avx2<Kind, false>;
#endif
    return scene.has_objects() ? trace_portable<Kind, true> : trace_portable<Kind, false>;
}

struct PathRunner {
    const RenderView& view;
    Tracer closest_hit;
    Tracer any_hit;

    vec3 transmittance(const ShadowRay& shadow) const {
        if (!view.scene.has_boundaries) return vec3(any_hit(view.scene, shadow.ray).found() ? 0 : 1);
        return transmittance_through_boundaries(view.scene, shadow.ray, shadow.solids,
                                                [&](const Ray& ray) { return closest_hit(view.scene, ray); });
    }

    // Returns how many rays it traced.
    uint64_t run(Path path) const {
        uint64_t rays = 0;
        for (bool continues = true; continues;) {
            const Hit hit = closest_hit(view.scene, path.ray);
            const ShadeResult result = needs_extended_shading(view.scene, path, hit) ? shade<true>(view, path, hit)
                                                                                     : shade<false>(view, path, hit);
            if (result.casts_shadow) path.light.radiance += result.shadow.radiance * transmittance(result.shadow);
            rays += result.casts_shadow ? 2 : 1;
            continues = result.continues;
        }
        add_sample(view.film, path.light);
        return rays;
    }
};

class CpuDevice final : public Device {
public:
    explicit CpuDevice(const DeviceChoice& choice)
        : arena_(choice.threads > 0 ? choice.threads : tbb::task_arena::automatic),
          avx2_(!choice.portable && has_avx2()) {}

    std::string id() const override { return "cpu"; }

    std::string description() const override {
        const int threads = arena_.max_concurrency();
        return fmt::format("{} thread{}, {}", threads, threads == 1 ? "" : "s", avx2_ ? "AVX2" : "portable");
    }

    size_t least_working_bytes() const override { return 0; }

    uint64_t render(const RenderView& view, SampleRange samples, const Interruption& interrupted) override {
        const PathRunner runner{view, choose_tracer<Query::closest_hit>(view.scene, avx2_),
                                choose_tracer<Query::any_hit>(view.scene, avx2_)};
        std::atomic<uint64_t> total = 0;
        const auto render_tile = [&](const tbb::blocked_range<uint32_t>& tile) {
            if (interrupted && interrupted() != Stop::no) return;
            uint64_t rays = 0;
            for (uint32_t entry = tile.begin(); entry < tile.end(); ++entry) {
                const glm::uvec2 pixel = view.pixel_at(entry);
                for (uint32_t i = 0; i < samples.count; ++i)
                    rays += runner.run(start_path(view, pixel.x, pixel.y, samples.first + i));
            }
            total += rays;
        };
        arena_.execute([&] {
            tbb::parallel_for(tbb::blocked_range<uint32_t>(0, view.pixel_count(), kPixelsPerTask), render_tile,
                              tbb::simple_partitioner());
        });
        return total;
    }

    TraceResult trace_batch(const SceneView& scene, Query query, const RayBatch& batch) override {
        const Tracer tracer = query == Query::closest_hit ? choose_tracer<Query::closest_hit>(scene, avx2_)
                                                          : choose_tracer<Query::any_hit>(scene, avx2_);
        const auto start = std::chrono::steady_clock::now();
        std::atomic<size_t> first_bad = SIZE_MAX;
        const auto trace_one = [&](size_t i) {
            Ray ray = batch.rays[i];
            if (!batch.admit(ray)) {
                for (size_t known = first_bad; i < known && !first_bad.compare_exchange_weak(known, i);) continue;
            }
            const Hit hit = tracer(scene, ray);
            if (batch.hits.empty()) {
                batch.occluded[i] = hit.found() ? 1 : 0;
            } else {
                batch.hits[i] = batch.result(scene, hit);
            }
        };
        arena_.execute([&] { tbb::parallel_for(size_t{0}, batch.rays.size(), trace_one); });
        return {std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(), first_bad};
    }

    SolidStack find_solids(const SceneView& scene, vec3 point) override {
        return solids_around(
            scene, point, [&](const Ray& ray) { return choose_tracer<Query::closest_hit>(scene, avx2_)(scene, ray); });
    }

    void run(const PixelJob& job, glm::uvec2 size) override {
        std::visit([&](const auto& typed) { run_job(typed, size.x * size.y); }, job);
    }

private:
    template <class Job>
    void run_job(const Job& job, uint32_t pixels) {
        const auto for_each_pixel = [&](const auto& tracer) {
            arena_.execute([&] { tbb::parallel_for(0U, pixels, [&](uint32_t i) { run_pixel(job, i, tracer); }); });
        };
        if constexpr (requires { job.view; }) {
            const Tracer tracer = choose_tracer<Query::closest_hit>(job.view.scene, avx2_);
            for_each_pixel([&](const Ray& ray) { return tracer(job.view.scene, ray); });
        } else {
            for_each_pixel(nullptr);
        }
    }

    // The system makes room by dropping caches, so all that the machine has counts.
    size_t query_free_bytes() const override {
        const auto total = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
        return total - std::min(total, bytes_in_use());
    }
    void prepare_to_borrow(const void* /*pointer*/, size_t /*bytes*/, const std::string& name) override {
        throw Error(name + " is given as device memory, but this renderer runs on the CPU");
    }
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
    bool avx2_;
};

}  // namespace

std::unique_ptr<Device> open_cpu_device(const DeviceChoice& choice) { return std::make_unique<CpuDevice>(choice); }

}  // namespace blitray
