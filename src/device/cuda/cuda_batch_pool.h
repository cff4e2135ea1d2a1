// Renders the light of a batch's views as a wavefront. It queues a fixed number of rounds, so the host never waits.
#pragma once

#include "device/device_memory.h"
#include "kernels/device/cuda/launch_batch.h"

namespace blitray {

class CudaBatchPool {
public:
    CudaBatchPool(DeviceMemory& memory, const cudaDeviceProp& card) : memory_(memory), card_(card), arrays_(memory) {}

    // If not, a thread takes each pixel. That is one launch, but over three times as slow for paths that bounce.
    static bool suits(const LightJob& job, const SceneView& all);

    void render(cudaStream_t stream, const LightJob& job, const SceneView& all);
    size_t bytes() const { return bytes_; }

private:
    void reserve(size_t paths, bool has_interiors);

    DeviceMemory& memory_;
    const cudaDeviceProp& card_;
    DeviceArena arrays_;
    BatchWavefront wavefront_{};
    size_t asked_for_ = 0;
    size_t bytes_ = 0;
};

}  // namespace blitray
