// What the host's CUDA code shares.
#pragma once

#include <memory>

#include <cuda_runtime_api.h>

namespace blitray {

// Throws an Error that says what to do.
void check(cudaError_t status, const cudaDeviceProp* card = nullptr);

// Releasing can only fail after an error that was already thrown, so its status is dropped.
template <auto Release>
struct Releaser {
    template <class Handle>
    void operator()(Handle handle) const {
        Release(handle);
    }
};

template <class Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;

Owned<cudaStream_t, cudaStreamDestroy> make_stream();
Owned<cudaEvent_t, cudaEventDestroy> make_event();

// Host memory that kernels can write to.
template <class T>
Owned<T*, cudaFreeHost> make_pinned(size_t count) {
    void* pinned = nullptr;
    check(cudaMallocHost(&pinned, count * sizeof(T)));
    return Owned<T*, cudaFreeHost>(static_cast<T*>(pinned));
}

}  // namespace blitray
