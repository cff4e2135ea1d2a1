#include "device/cuda/cuda_queue.h"

#include <utility>

#include "device/cuda/cuda_batch_pool.h"

namespace blitray {
namespace {

// A stream of the caller's may have been destroyed by the next call, so that goes by an event.
class CudaQueue final : public WorkQueue {
public:
    CudaQueue(DeviceMemory& memory, const cudaDeviceProp& card, cudaStream_t stream)
        : card_(card), stream_(stream), pool_(memory, card) {}

    void use(Stream stream) override {
        if (std::exchange(stream_, static_cast<cudaStream_t>(stream)) != stream) lead(stream);
    }
    void mark() override { check(cudaEventRecord(marked_.get(), stream_), &card_); }
    void wait_for_mark() override { check(cudaEventSynchronize(marked_.get()), &card_); }

    void follow(Stream other) override {
        check(cudaEventRecord(followed_.get(), static_cast<cudaStream_t>(other)), &card_);
        check(cudaStreamWaitEvent(stream_, followed_.get()), &card_);
    }
    void lead(Stream other) override {
        check(cudaStreamWaitEvent(static_cast<cudaStream_t>(other), marked_.get()), &card_);
    }

    void run(const ItemJob& job, size_t count) override {
        if (count > 0) check(launch_items(stream_, job, count), &card_);
    }
    void run(const ViewsJob& job, const SceneView& all) override {
        const auto* light = std::get_if<LightJob>(&job);
        if (light != nullptr && CudaBatchPool::suits(*light, all)) return pool_.render(stream_, *light, all);
        check(launch_views(stream_, job, all), &card_);
    }

    size_t bytes() const override { return pool_.bytes(); }

private:
    void copy_bytes(void* to, const void* from, size_t bytes) override {
        cudaPointerAttributes source{};
        check(cudaPointerGetAttributes(&source, from), &card_);
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), &card_);
        // CUDA takes ordinary memory at once, but pinned and managed memory only when the stream gets there.
        if (source.type == cudaMemoryTypeHost || source.type == cudaMemoryTypeManaged) finish();
    }
    void zero_bytes(void* to, size_t bytes) override { check(cudaMemsetAsync(to, 0, bytes, stream_), &card_); }

    const cudaDeviceProp& card_;
    cudaStream_t stream_;
    CudaBatchPool pool_;
    Owned<cudaEvent_t, cudaEventDestroy> marked_ = make_event();
    Owned<cudaEvent_t, cudaEventDestroy> followed_ = make_event();
};

}  // namespace

std::unique_ptr<WorkQueue> make_cuda_queue(DeviceMemory& memory, const cudaDeviceProp& card, cudaStream_t stream) {
    return std::make_unique<CudaQueue>(memory, card, stream);
}

}  // namespace blitray
