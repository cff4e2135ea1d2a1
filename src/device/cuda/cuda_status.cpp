#include "device/cuda/cuda_status.h"

#include "device/cuda/cuda_errors.h"
#include "scene/error.h"
#include "scene/installation.h"

namespace blitray {
namespace {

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

}  // namespace

void check(cudaError_t status, const cudaDeviceProp* card) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // or the next launch would report it again
    CudaFacts facts{0, CUDART_VERSION, "", 0, BLITRAY_CUDA_ARCHITECTURES, cudaGetErrorString(status), is_packaged()};
    if (cudaDriverGetVersion(&facts.driver_version) != cudaSuccess) facts.driver_version = 0;
    if (card != nullptr) {
        facts.card = card->name;
        facts.compute_capability = 10 * card->major + card->minor;
    }
    throw Error(explain(problem_of(status), facts),
                status == cudaErrorMemoryAllocation ? Fault::memory : Fault::device);
}

Owned<cudaStream_t, cudaStreamDestroy> make_stream() {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreate(&stream));
    return Owned<cudaStream_t, cudaStreamDestroy>(stream);
}

Owned<cudaEvent_t, cudaEventDestroy> make_event() {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event));
    return Owned<cudaEvent_t, cudaEventDestroy>(event);
}

}  // namespace blitray
