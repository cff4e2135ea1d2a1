// Sharing CUDA with a host program. These ask the driver directly, and only if somebody has loaded it.
#pragma once

#include <string>

namespace blitray {

// Throws, with its `name`, unless all of it is allocated on that GPU, or is managed memory.
void require_gpu_memory(const void* pointer, size_t bytes, int gpu, const std::string& name);

// Whether the host would fault on it.
bool is_gpu_only_memory(const void* pointer);

// Gives the thread back the CUDA context that it had, and with it the host program's choice of GPU.
class CudaContextKeeper {
public:
    CudaContextKeeper();
    CudaContextKeeper(const CudaContextKeeper&) = delete;
    CudaContextKeeper& operator=(const CudaContextKeeper&) = delete;
    ~CudaContextKeeper();

private:
    void* context_ = nullptr;
};

}  // namespace blitray
