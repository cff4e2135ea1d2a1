#include "device/cpu/cpu_queue.h"

#include <tbb/parallel_for.h>

#include "device/cpu/cpu_tracer.h"

namespace blitray {
namespace {

class CpuQueue final : public WorkQueue {
public:
    CpuQueue(tbb::task_arena& arena, CpuForm form) : arena_(arena), tracer_{form} {}

    void run(const ItemJob& job, size_t count) override {
        std::visit([&](const auto& typed) { for_each(count, [&](size_t i) { run_any_item(typed, i, tracer_); }); },
                   job);
    }

    void run(const ViewsJob& job, const SceneView& all) override {
        const auto* light = std::get_if<LightJob>(&job);
        if (light != nullptr && !all.has(kLargeFeatures)) return run_rows<kBasicShading>(*light);
        std::visit([&](const auto& typed) { run_rows<kBatchShading>(typed); }, job);
    }

private:
    void for_each(size_t count, const std::function<void(size_t)>& work) {
        arena_.execute([&] { tbb::parallel_for(size_t{0}, count, work); });
    }

    template <Features Mask, class Job>
    void run_rows(const Job& job) {
        for_each(job.views.size() * job.size.y, [&](size_t row) {
            const auto view = static_cast<uint32_t>(row / job.size.y);
            const auto y = static_cast<uint32_t>(row % job.size.y);
            for (uint32_t x = 0; x < job.size.x; ++x)
                run_pixel<Mask>(job, job.views[view], {view, x, y, row * job.size.x + x}, tracer_);
        });
    }

    void copy_bytes(void* to, const void* from, size_t bytes) override { memcpy(to, from, bytes); }
    void zero_bytes(void* to, size_t bytes) override { memset(to, 0, bytes); }

    tbb::task_arena& arena_;
    OwnRayTracer tracer_;
};

}  // namespace

std::unique_ptr<WorkQueue> make_cpu_queue(tbb::task_arena& arena, CpuForm form) {
    return std::make_unique<CpuQueue>(arena, form);
}

}  // namespace blitray
