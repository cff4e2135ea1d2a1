// A thread follows each photon.
#include "kernels/device/cuda/launch.h"
#include "kernels/device/cuda/own_ray.cuh"
#include "kernels/device/cuda/warp.cuh"
#include "kernels/integrator/photons.h"

namespace blitray {
namespace {

constexpr uint32_t kBlockSize = 128;

__global__ void __launch_bounds__(kBlockSize, 4) trace_photons(const __grid_constant__ PhotonJob job) {
    if (thread_index() < job.photons) trace_photon(job, thread_index(), CalledTracer<kTracedFeatures>());
}

}  // namespace

cudaError_t launch_photons(Launcher launcher, const PhotonJob& job) {
    trace_photons<<<(job.photons + kBlockSize - 1) / kBlockSize, kBlockSize, 0, launcher.stream>>>(job);
    return cudaGetLastError();
}

}  // namespace blitray
