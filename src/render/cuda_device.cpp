// A CUDA GPU as a Device.
#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "kernels/cuda/launch.h"
#include "render/cuda_driver.h"
#include "render/cuda_errors.h"
#include "render/cuda_pool.h"
#include "render/device.h"
#include "scene/error.h"

namespace blitray {
namespace {

int count_devices() {
    int count = 0;
    check(cudaGetDeviceCount(&count));
    if (count == 0) check(cudaErrorNoDevice);
    return count;
}

cudaDeviceProp properties_of(int index) {
    cudaDeviceProp card{};
    check(cudaGetDeviceProperties(&card, index));
    return card;
}

std::string describe(const cudaDeviceProp& card) {
    return fmt::format("{}, {}, compute capability {}.{}", card.name, format_bytes(card.totalGlobalMem), card.major,
                       card.minor);
}

class CudaDevice final : public Device {
public:
    explicit CudaDevice(int index) : index_(index), card_(properties_of(index)) {
        select();
        check(probe_kernels(), &card_);
        stream_ = make_stream();
        for (auto& event : events_) event = make_event();
        results_ = {*this, std::max(sizeof(BatchCounters), sizeof(SolidStack))};
        pool_.emplace(*this, card_);
    }

    std::string id() const override { return fmt::format("cuda:{}", index_); }
    std::string description() const override { return describe(card_); }
    bool finishes_passes() const override { return true; }
    size_t least_working_bytes() const override { return pool_->least_bytes(); }
    size_t working_bytes() const override { return pool_->bytes(); }
    void release_working_memory() override { pool_->release(); }

    uint64_t render(const RenderView& view, SampleRange samples, const Interruption& interrupted) override {
        select();
        finish();  // the film may still be being emptied
        return pool_->render(view, samples, interrupted);
    }

    TraceResult trace_batch(const SceneView& scene, Query query, const RayBatch& batch) override {
        constexpr size_t kMostPerLaunch = size_t{1} << 26;
        select();
        const DeviceSpan<BatchCounters> counters = results_.span().as<BatchCounters>().subspan(0, 1);
        const DeviceSpan<uint32_t> loose =
            loose_packets_.at_least(*this, std::min(kMostPerLaunch, batch.rays.size()) / kWarpSize);
        zero(counters);
        check(cudaEventRecord(events_[0].get(), stream_.get()), &card_);
        for (size_t first = 0; first < batch.rays.size(); first += kMostPerLaunch) {
            if (first > 0) zero(counters.as<TraceCursors>().subspan(0, 1));
            const RayBatch part = batch.part(first, std::min(kMostPerLaunch, batch.rays.size() - first));
            check(launch_trace(launcher(), scene, query, part, first, counters, loose), &card_);
        }
        check(cudaEventRecord(events_[1].get(), stream_.get()), &card_);
        const size_t first_bad_ray = ~read(counters)[0].not_first_bad_ray;
        float milliseconds = 0;
        check(cudaEventElapsedTime(&milliseconds, events_[0].get(), events_[1].get()), &card_);
        return {milliseconds / 1e3, first_bad_ray};
    }

    QuickBuild tree_builder() const override {
        return [index = index_](std::span<const PairCorners> pairs) { return build_quick_tree_on_gpu(index, pairs); };
    }

    SolidStack find_solids(const SceneView& scene, vec3 point) override {
        const DeviceSpan<SolidStack> result = results_.span().as<SolidStack>().subspan(0, 1);
        select();
        check(launch_find_solids(launcher(), scene, point, result), &card_);
        return read(result)[0];
    }

    void run(const PixelJob& job, glm::uvec2 size) override {
        select();
        check(std::visit([&](const auto& typed) { return launch_pixels(launcher(), typed, size); }, job), &card_);
        finish();
    }

private:
    // The current device belongs to the calling thread.
    void select() const { check(cudaSetDevice(index_), &card_); }
    void finish() const { check(cudaStreamSynchronize(stream_.get()), &card_); }
    Launcher launcher() const { return {stream_.get(), card_.multiProcessorCount}; }

    size_t query_free_bytes() const override {
        size_t free = 0;
        size_t total = 0;
        select();
        check(cudaMemGetInfo(&free, &total), &card_);
        return free;
    }
    void prepare_to_borrow(const void* pointer, size_t bytes, const std::string& name) override {
        select();
        require_gpu_memory(pointer, bytes, index_, name);
        check(cudaDeviceSynchronize(), &card_);  // the caller may still be writing to it, on any stream
    }
    void* allocate(size_t bytes) override {
        void* pointer = nullptr;
        select();
        check(cudaMalloc(&pointer, bytes), &card_);
        return pointer;
    }
    void release(void* pointer) noexcept override { cudaFree(pointer); }
    void copy(void* to, const void* from, size_t bytes) override {
        select();
        // Not cudaMemcpy, which returns before a copy within the device is done.
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_.get()), &card_);
        finish();
    }
    void fill_zero(void* pointer, size_t bytes) override {
        select();
        check(cudaMemsetAsync(pointer, 0, bytes, stream_.get()), &card_);
    }

    int index_;
    cudaDeviceProp card_;
    Owned<cudaStream_t, cudaStreamDestroy> stream_;
    std::array<Owned<cudaEvent_t, cudaEventDestroy>, 2> events_;
    DeviceArray<uint8_t> results_;
    DeviceArray<uint32_t> loose_packets_;  // of a batch
    std::optional<CudaPool> pool_;
};

}  // namespace

std::vector<std::string> list_cuda_devices() {
    std::vector<std::string> descriptions(count_devices());
    for (size_t i = 0; i < descriptions.size(); ++i) descriptions[i] = describe(properties_of(static_cast<int>(i)));
    return descriptions;
}

std::unique_ptr<Device> open_cuda_device(int index) {
    const int count = count_devices();
    if (index >= count)
        throw Error(
            fmt::format("there is no cuda:{}: this machine has {}; choose from 'blitray devices'", index, count));
    return std::make_unique<CudaDevice>(index);
}

std::string cuda_build_description() {
    return fmt::format("CUDA {} for {}", cuda_version_text(CUDART_VERSION), BLITRAY_CUDA_ARCHITECTURES);
}

}  // namespace blitray
