// Runs the stages as wavefronts over a fixed pool of paths.
#pragma once

#include <array>

#include "device/cuda/cuda_status.h"
#include "device/device.h"
#include "kernels/device/cuda/launch.h"

namespace blitray {

// The pool is two wavefronts, each on a stream of its own. While a launch of one waits for its last few rays,
// the other has the GPU. More wavefronts lose more in some scenes than they gain in others. The calling thread has to
// have selected the device.
class CudaPool {
public:
    CudaPool(DeviceMemory& memory, const cudaDeviceProp& card);

    PassResult render(const RenderView& view, SampleRange samples, const Interruption& interrupted);

    // As Device has them.
    size_t least_bytes() const;
    size_t bytes() const { return bytes_; }
    void release();

private:
    // How far the host runs ahead of the device.
    static constexpr size_t kRoundsInFlight = 3;

    // The arrays of a Wavefront that a scene needs.
    struct Shape {
        uint32_t capacity = 0;
        Features features = 0;

        template <class Visit>
        void for_each_array(Wavefront& w, Visit visit) const;
        size_t bytes() const;
    };

    // A wavefront with its stream.
    struct Pipeline {
        Wavefront wavefront{};
        Owned<cudaStream_t, cudaStreamDestroy> stream;
        Owned<RoundReport*, cudaFreeHost> reports;
        std::array<Owned<cudaEvent_t, cudaEventDestroy>, kRoundsInFlight> reported;
        size_t rounds = 0;
        bool is_drained = false;
    };

    void prepare(const RenderView& view);
    void queue_round(Pipeline& pipeline, const RenderView& view, SampleRange samples);
    bool wait_for_report(cudaEvent_t reported, const Interruption& interrupted);
    PassResult result_of_stopped_pass(std::span<const Pipeline> pipelines, uint64_t paths);
    size_t reserve() const;

    DeviceMemory& memory_;
    const cudaDeviceProp& card_;
    std::array<Pipeline, 2> pipelines_;
    size_t pipeline_count_ = 0;
    DeviceArray<FilmWord> started_;
    DeviceArena arrays_;
    Shape shape_;  // of all wavefronts together, as it was asked for
    size_t bytes_ = 0;
};

}  // namespace blitray
