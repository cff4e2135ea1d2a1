// A WorkQueue on a CUDA stream.
#pragma once

#include "device/cuda/cuda_status.h"
#include "device/work_queue.h"

namespace blitray {

// It starts on `stream`. The calling thread has to have selected the device.
std::unique_ptr<WorkQueue> make_cuda_queue(DeviceMemory& memory, const cudaDeviceProp& card, cudaStream_t stream);

}  // namespace blitray
