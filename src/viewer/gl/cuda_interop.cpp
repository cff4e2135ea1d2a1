#include <epoxy/gl.h>
// After epoxy, which stands in for the GL header that this includes.
#include <cuda_gl_interop.h>

#include <vector>

#include "scene/error.h"
#include "viewer/gl/interop.h"

namespace blitray {
namespace {

void check_interop(cudaError_t status) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // or the next call would report it again
    throw Error(cudaGetErrorString(status));
}

class CudaInterop final : public Interop {
public:
    // Nothing is left to do about an error here, but it must not linger.
    ~CudaInterop() override {
        for (cudaGraphicsResource_t resource : resources_) cudaGraphicsUnregisterResource(resource);
        if (stream_ != nullptr) cudaStreamDestroy(stream_);
        cudaGetLastError();
    }

    void start(int gpu, std::span<const unsigned> textures) {
        check_interop(cudaSetDevice(gpu));
        int lowest = 0;
        int highest = 0;
        check_interop(cudaDeviceGetStreamPriorityRange(&lowest, &highest));
        // Its own stream, so that a frame does not queue behind a pass.
        check_interop(cudaStreamCreateWithPriority(&stream_, cudaStreamNonBlocking, highest));
        for (const unsigned texture : textures) {
            cudaGraphicsResource_t resource = nullptr;
            check_interop(
                cudaGraphicsGLRegisterImage(&resource, texture, GL_TEXTURE_2D, cudaGraphicsRegisterFlagsWriteDiscard));
            resources_.push_back(resource);
        }
    }

    void copy(std::span<const Source> sources, size_t rows) override {
        const auto count = static_cast<int>(sources.size());
        check_interop(cudaGraphicsMapResources(count, resources_.data(), stream_));
        cudaError_t status = cudaSuccess;
        for (size_t i = 0; i < sources.size() && status == cudaSuccess; ++i) {
            cudaArray_t array = nullptr;
            status = cudaGraphicsSubResourceGetMappedArray(&array, resources_[i], 0, 0);
            if (status != cudaSuccess) break;
            status = cudaMemcpy2DToArrayAsync(array, 0, 0, sources[i].rows, sources[i].row_bytes, sources[i].row_bytes,
                                              rows, cudaMemcpyDeviceToDevice, stream_);
        }
        check_interop(cudaGraphicsUnmapResources(count, resources_.data(), stream_));
        check_interop(status);
        check_interop(cudaStreamSynchronize(stream_));
    }

private:
    cudaStream_t stream_ = nullptr;
    std::vector<cudaGraphicsResource_t> resources_;
};

}  // namespace

std::unique_ptr<Interop> register_textures(int gpu, std::span<const unsigned> textures) {
    auto interop = std::make_unique<CudaInterop>();
    interop->start(gpu, textures);
    return interop;
}

}  // namespace blitray
