// Traces batches of rays outside a render.
#pragma once

#include <array>

#include "device/cuda/cuda_status.h"
#include "device/device.h"
#include "kernels/device/cuda/launch.h"

namespace blitray {

// A batch can take less than half a millisecond, so the host waits for nothing but its kernels. The calling thread has
// to have selected the device.
class CudaBatches {
public:
    // `memory` zeroes in the launcher's stream.
    CudaBatches(DeviceMemory& memory, const cudaDeviceProp& card, Launcher launcher);

    TraceResult trace(const SceneView& scene, Query query, const RayBatch& batch);

private:
    size_t take_first_bad_ray();

    DeviceMemory& memory_;
    const cudaDeviceProp& card_;
    Launcher launcher_;
    std::array<Owned<cudaEvent_t, cudaEventDestroy>, 2> events_{make_event(), make_event()};
    Owned<uint32_t*, cudaFreeHost> has_bad_ray_ = make_pinned<uint32_t>(1);
    DeviceArray<BatchCounters> counters_;  // zero between batches
    DeviceArray<uint32_t> loose_packets_;
};

}  // namespace blitray
