// What to tell the user when CUDA cannot start. Free of CUDA's headers, so that it is tested on any machine.
#pragma once

#include <string>

namespace blitray {

// Volta. The kernels take their parameters as __grid_constant__. cmake/GpuArchitectures.cmake has the same number.
constexpr int kOldestComputeCapability = 70;

enum class CudaProblem { driver_missing_or_old, no_device, no_code_for_device, ptx_too_new, out_of_memory, other };

struct CudaFacts {
    int driver_version = 0;  // as CUDA counts: 12040 is 12.4. Zero if there is no driver
    int runtime_version = 0;
    std::string card;
    int compute_capability = 0;  // 90 is 9.0
    std::string built_for;
    std::string error_text;
    bool is_packaged = false;  // so that building again starts with getting the sources
};

// The cause, and what to do about it.
std::string explain(CudaProblem problem, const CudaFacts& facts);

std::string cuda_version_text(int version);

}  // namespace blitray
