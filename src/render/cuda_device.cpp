// Runs the stages as a wavefront over a fixed pool of paths.
#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "kernels/cuda/launch.h"
#include "render/cuda_driver.h"
#include "render/cuda_errors.h"
#include "render/device.h"
#include "scene/error.h"

namespace blitray {
namespace {

// Enough that the tail of each launch, when the GPU is not full, is a small part of it.
constexpr uint32_t kMostPaths = 1u << 22;
constexpr uint32_t kLeastPaths = 1u << 16;
// Left for the driver, which keeps the threads' stacks in device memory.
constexpr size_t kReservePerMultiprocessor = size_t{3} << 20;
// How far the host runs ahead of the device.
constexpr size_t kRoundsInFlight = 3;

CudaProblem problem_of(cudaError_t status) {
    switch (status) {
        case cudaErrorInsufficientDriver:
        case cudaErrorCallRequiresNewerDriver: return CudaProblem::driver_missing_or_old;
        case cudaErrorNoDevice: return CudaProblem::no_device;
        case cudaErrorNoKernelImageForDevice:
        case cudaErrorInvalidDeviceFunction: return CudaProblem::no_code_for_device;
        case cudaErrorUnsupportedPtxVersion: return CudaProblem::ptx_too_new;
        case cudaErrorMemoryAllocation: return CudaProblem::out_of_memory;
        default: return CudaProblem::other;
    }
}

void check(cudaError_t status, const cudaDeviceProp* card = nullptr) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // or the next launch would report it again
    CudaFacts facts{0, CUDART_VERSION, "", 0, BLITRAY_CUDA_ARCHITECTURES, cudaGetErrorString(status)};
    if (cudaDriverGetVersion(&facts.driver_version) != cudaSuccess) facts.driver_version = 0;
    if (card != nullptr) {
        facts.card = card->name;
        facts.compute_capability = 10 * card->major + card->minor;
    }
    throw Error(explain(problem_of(status), facts),
                status == cudaErrorMemoryAllocation ? Fault::memory : Fault::device);
}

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

// Releasing can only fail after an error that was already thrown, so its status is dropped.
template <class Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, decltype([](Handle handle) { Release(handle); })>;

// The arrays of a Wavefront that a scene needs.
struct PoolShape {
    uint32_t capacity = 0;
    bool extended = false;
    bool boundaries = false;

    bool covers(const PoolShape& other) const {
        return capacity >= other.capacity && (extended || !other.extended) && (boundaries || !other.boundaries);
    }

    // Calls `visit` with each span and its length.
    template <class Visit>
    void for_each_array(Wavefront& w, Visit visit) const {
        const size_t n = capacity;
        visit(w.rays, 2 * n);
        visit(w.weights, 2 * n);
        visit(w.lights, 2 * n);
        visit(w.histories, 2 * n);
        visit(w.interiors, extended ? 2 * n : 0);
        visit(w.hits, n);
        visit(w.ended, n);
        visit(w.deferred, extended ? n : 0);
        visit(w.shadow_rays, n);
        visit(w.shadow_lights, n);
        visit(w.shadow_solids, boundaries ? n : 0);
    }

    size_t bytes() const {
        size_t total = 0;
        Wavefront unused{};
        for_each_array(unused, [&]<class T>(DeviceSpan<T>&, size_t count) { total += count * sizeof(T); });
        return total;
    }
};

class CudaDevice final : public Device {
public:
    explicit CudaDevice(int index) : index_(index), card_(properties_of(index)), pool_(*this) {
        select();
        check(probe_kernels(), &card_);
        cudaStream_t stream = nullptr;
        check(cudaStreamCreate(&stream), &card_);
        stream_.reset(stream);
        void* pinned = nullptr;
        check(cudaMallocHost(&pinned, kRoundsInFlight * sizeof(WavefrontCounters)), &card_);
        reports_.reset(static_cast<WavefrontCounters*>(pinned));
        for (auto& owned : events_) {
            cudaEvent_t event = nullptr;
            check(cudaEventCreate(&event), &card_);
            owned.reset(event);
        }
        counters_ = {*this, 1};
    }

    std::string id() const override { return fmt::format("cuda:{}", index_); }
    std::string description() const override { return describe(card_); }
    size_t least_working_bytes() const override {
        return shape_.capacity > 0 ? 0 : PoolShape{kLeastPaths, true, true}.bytes() + reserve();
    }

    bool finishes_passes() const override { return true; }
    size_t working_bytes() const override { return pool_bytes_; }
    void release_working_memory() override {
        shape_ = {};
        pool_bytes_ = 0;
        pool_.clear();
    }

    // The host queues rounds ahead, and learns that the pool has drained from a report a few rounds old.
    uint64_t render(const RenderView& view, SampleRange samples, const Interruption& interrupted) override {
        select();
        prepare_pool(view);
        check(cudaMemsetAsync(counters_.address(), 0, sizeof(WavefrontCounters), stream_.get()), &card_);
        for (size_t round = 0;; ++round) {
            const size_t slot = round % kRoundsInFlight;
            WavefrontCounters& report = reports_.get()[slot];
            if (round >= kRoundsInFlight) {
                check(cudaEventSynchronize(events_[slot].get()), &card_);
                if (report.paths == 0 || (interrupted && interrupted() == Stop::at_once)) {
                    finish();
                    return report.rays;
                }
            }
            wavefront_.current = wavefront_.next();
            check(launch_camera_stage(launcher(), view, wavefront_, samples), &card_);
            check(cudaMemcpyAsync(&report, counters_.address(), sizeof report, cudaMemcpyDeviceToHost, stream_.get()),
                  &card_);
            check(cudaEventRecord(events_[slot].get(), stream_.get()), &card_);
            check(launch_trace_stage(launcher(), view.scene, wavefront_), &card_);
            check(launch_shade_stage(launcher(), view, wavefront_), &card_);
            check(launch_shadow_stage(launcher(), view.scene, wavefront_), &card_);
            check(launch_film_stage(launcher(), view.film, wavefront_), &card_);
        }
    }

    TraceResult trace_batch(const SceneView& scene, Query query, const RayBatch& batch) override {
        constexpr size_t kMostPerLaunch = size_t{1} << 26;
        select();
        const DeviceSpan<BatchCounters> counters = counters_.span().as<BatchCounters>().subspan(0, 1);
        zero(counters);
        check(cudaEventRecord(events_[0].get(), stream_.get()), &card_);
        for (size_t first = 0; first < batch.rays.size(); first += kMostPerLaunch) {
            if (first > 0) zero(counters.as<uint32_t>().subspan(0, 1));
            const RayBatch part = batch.part(first, std::min(kMostPerLaunch, batch.rays.size() - first));
            check(launch_trace(launcher(), scene, query, part, first, counters), &card_);
        }
        check(cudaEventRecord(events_[1].get(), stream_.get()), &card_);
        const size_t first_bad_ray = ~read(counters)[0].not_first_bad_ray;
        float milliseconds = 0;
        check(cudaEventElapsedTime(&milliseconds, events_[0].get(), events_[1].get()), &card_);
        return {milliseconds / 1e3, first_bad_ray};
    }

    SolidStack find_solids(const SceneView& scene, vec3 point) override {
        const DeviceSpan<SolidStack> result = counters_.span().as<SolidStack>().subspan(0, 1);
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
    size_t reserve() const { return kReservePerMultiprocessor * card_.multiProcessorCount; }

    // Its size depends on the picture and on free memory, never on the number of samples.
    void prepare_pool(const RenderView& view) {
        constexpr uint64_t kPathsPerPixel = 256;
        const uint64_t useful =
            std::clamp<uint64_t>(kPathsPerPixel * view.film.width * view.film.height, kLeastPaths, kMostPaths);
        const PoolShape wanted{static_cast<uint32_t>(useful), view.scene.has_extended_shading,
                               view.scene.has_boundaries};
        if (shape_.covers(wanted)) return;
        release_working_memory();
        PoolShape fitting = wanted;
        while (fitting.capacity / 2 >= kLeastPaths && fitting.bytes() + reserve() > free_bytes()) fitting.capacity /= 2;
        wavefront_.capacity = fitting.capacity;
        wavefront_.current = 0;
        wavefront_.counters = counters_.span();
        fitting.for_each_array(wavefront_,
                               [&]<class T>(DeviceSpan<T>& span, size_t count) { span = pool_.allocate<T>(count); });
        shape_ = wanted;
        pool_bytes_ = fitting.bytes();
    }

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
    Owned<WavefrontCounters*, cudaFreeHost> reports_;
    std::array<Owned<cudaEvent_t, cudaEventDestroy>, kRoundsInFlight> events_;
    DeviceArray<WavefrontCounters> counters_;
    DeviceArena pool_;
    PoolShape shape_;
    size_t pool_bytes_ = 0;
    Wavefront wavefront_{};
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
