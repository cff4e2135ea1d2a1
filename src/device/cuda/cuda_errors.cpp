#include "device/cuda/cuda_errors.h"

#include <fmt/format.h>

namespace blitray {

std::string cuda_version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

std::string explain(CudaProblem problem, const CudaFacts& facts) {
    // CUDA calls a driver that is not there "insufficient".
    if (facts.driver_version == 0)
        return "no NVIDIA driver is loaded: install one if this machine has an NVIDIA GPU (in a container, pass --gpus "
               "all)";
    const std::string driver = cuda_version_text(facts.driver_version);
    const std::string runtime = cuda_version_text(facts.runtime_version);
    const std::string card = facts.card.empty() ? "the GPU" : facts.card;
    if (facts.compute_capability > 0 && facts.compute_capability < kOldestComputeCapability) {
        return fmt::format(
            "{} has compute capability {}.{}, and blitray needs 7.0 or more: a V100, a GTX 16 or RTX card, or a later "
            "one",
            card, facts.compute_capability / 10, facts.compute_capability % 10);
    }
    const char* build = facts.is_packaged ? "build blitray from its sources" : "build";
    switch (problem) {
        case CudaProblem::driver_missing_or_old:
        case CudaProblem::ptx_too_new:
            return fmt::format(
                "the NVIDIA driver for {} supports CUDA {}, and this blitray was built with CUDA {}: update the "
                "driver, or {} with CUDA Toolkit {}",
                card, driver, runtime, build, driver);
        case CudaProblem::no_device: return "the NVIDIA driver sees no GPU: check nvidia-smi and CUDA_VISIBLE_DEVICES";
        case CudaProblem::no_code_for_device:
            return fmt::format(
                "{} has compute capability {}.{}, and this blitray (CUDA {}, driver {}) holds code for {}: {} with "
                "-DCMAKE_CUDA_ARCHITECTURES={}",
                card, facts.compute_capability / 10, facts.compute_capability % 10, runtime, driver, facts.built_for,
                build, facts.compute_capability);
        case CudaProblem::out_of_memory:
            return fmt::format("{} is out of memory: close other programs that use it (see nvidia-smi), lower --size",
                               card);
        default:
            return fmt::format("CUDA failed on {} (driver {}, runtime {}): {}; check nvidia-smi", card, driver, runtime,
                               facts.error_text);
    }
}

}  // namespace blitray
