// A CUDA GPU as a Device.
#include <fmt/format.h>

#include "device/cuda/cuda_batches.h"
#include "device/cuda/cuda_driver.h"
#include "device/cuda/cuda_errors.h"
#include "device/cuda/cuda_pool.h"
#include "device/cuda/cuda_queue.h"
#include "device/cuda/cuda_walks.h"
#include "device/device.h"
#include "kernels/device/cuda/launch.h"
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

bool is_too_old(const cudaDeviceProp& card) { return 10 * card.major + card.minor < kOldestComputeCapability; }

std::string describe(const cudaDeviceProp& card) {
    return fmt::format("{}, {}, compute capability {}.{}{}", card.name, format_bytes(card.totalGlobalMem), card.major,
                       card.minor, is_too_old(card) ? " (too old to be used)" : "");
}

class CudaDevice final : public Device {
public:
    explicit CudaDevice(int index) : index_(index), card_(properties_of(index)) {
        select();
        check(is_too_old(card_) ? cudaErrorNoKernelImageForDevice : probe_kernels(), &card_);
        stream_ = make_stream();
        batches_.emplace(*this, card_, launcher());
        walks_.emplace(*this, card_, launcher(), *batches_);
        pool_.emplace(*this, card_);
        queue_ = make_cuda_queue(*this, card_, stream_.get());
    }

    std::string id() const override { return fmt::format("cuda:{}", index_); }
    std::string description() const override { return describe(card_); }
    bool uses_host_memory() const override { return false; }
    size_t total_bytes() const override { return card_.totalGlobalMem; }
    bool finishes_passes() const override { return true; }
    size_t least_working_bytes() const override { return pool_->least_bytes(); }
    size_t working_bytes() const override { return pool_->bytes() + walks_->bytes(); }
    void release_working_memory() override {
        pool_->release();
        walks_->release();
    }

    PassResult render(const RenderView& view, SampleRange samples, const Interruption& interrupted) override {
        select();
        finish();  // the film may still be being emptied
        return pool_->render(view, samples, interrupted);
    }

    void trace_photons(const PhotonJob& job) override {
        select();
        check(launch_photons(launcher(), job), &card_);
        finish();
    }

    TraceResult trace_batch(const SceneView& scene, Query query, const RayBatch& batch) override {
        select();
        return batches_->trace(scene, query, batch);
    }

    WorkQueue& queue() override {
        select();
        return *queue_;
    }

    QuickBuild tree_builder() const override {
        return [index = index_](std::span<const PairCorners> pairs) { return build_quick_tree_on_gpu(index, pairs); };
    }

private:
    void run_job(const PixelJob& job, glm::uvec2 size, const GivesUp& gives_up) override {
        if (gives_up && gives_up()) throw Interrupted();
        select();
        check(std::visit([&](const auto& typed) { return launch_pixels(launcher(), typed, size); }, job), &card_);
        finish();
    }

    void run_walks(const WalkJob& job, uint32_t count, const GivesUp& gives_up) override {
        select();
        walks_->run(job, count, gives_up);
    }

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
    void require_own(const void* pointer, size_t bytes, const std::string& name) override {
        select();
        require_gpu_memory(pointer, bytes, index_, name);
    }
    void prepare_to_borrow(const void* pointer, size_t bytes, const std::string& name) override {
        require_own(pointer, bytes, name);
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
    std::optional<CudaBatches> batches_;
    std::optional<CudaWalks> walks_;
    std::optional<CudaPool> pool_;
    std::unique_ptr<WorkQueue> queue_;
};

}  // namespace

std::vector<std::string> list_cuda_devices() {
    std::vector<std::string> descriptions(count_devices());
    for (size_t i = 0; i < descriptions.size(); ++i) descriptions[i] = describe(properties_of(static_cast<int>(i)));
    return descriptions;
}

int nth_usable_gpu(int n) {
    std::vector<int> usable;
    for (int i = 0, count = count_devices(); i < count; ++i) {
        int major = 0;
        check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, i));
        if (10 * major >= kOldestComputeCapability) usable.push_back(i);
    }
    return usable.empty() ? 0 : usable[n % usable.size()];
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
