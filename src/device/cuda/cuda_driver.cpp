#include "device/cuda/cuda_driver.h"

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <cstdint>
#include <utility>

#include <fmt/format.h>

#include "scene/error.h"

namespace blitray {
namespace {

// From cuda.h, which a build without the toolkit lacks.
enum PointerAttribute { kMemoryType = 2, kIsManaged = 8, kDeviceOrdinal = 9, kRangeStart = 11, kRangeSize = 12 };
constexpr unsigned kDeviceMemoryType = 2;

// Looking for it searches the disk, so that is only done again once another library has been loaded.
void* loaded_driver() {
    static std::atomic<void*> driver = nullptr;
    thread_local unsigned long long loads_seen = 0;
    if (driver != nullptr) return driver;
    unsigned long long loads = 0;
    const auto count_loads = [](dl_phdr_info* info, size_t, void* count) {
        *static_cast<unsigned long long*>(count) = info->dlpi_adds;
        return 1;
    };
    dl_iterate_phdr(count_loads, &loads);
    if (std::exchange(loads_seen, loads) == loads) return nullptr;
    if (void* found = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD)) driver = found;
    return driver;
}

// Returns whether the driver is there and the call succeeded.
template <class... Arguments>
bool call_driver(const char* function, Arguments... arguments) {
    void* entry = loaded_driver() == nullptr ? nullptr : dlsym(loaded_driver(), function);
    return entry != nullptr && reinterpret_cast<int (*)(Arguments...)>(entry)(arguments...) == 0;
}

// All zero for memory that CUDA does not know.
struct PointerFacts {
    unsigned type = 0;
    unsigned is_managed = 0;
    int gpu = 0;
    uint64_t start = 0;
    size_t size = 0;

    explicit PointerFacts(uint64_t address) {
        PointerAttribute attributes[] = {kMemoryType, kIsManaged, kDeviceOrdinal, kRangeStart, kRangeSize};
        void* values[] = {&type, &is_managed, &gpu, &start, &size};
        if (!call_driver("cuPointerGetAttributes", 5U, attributes, values, address)) type = is_managed = 0;
    }
};

}  // namespace

void require_gpu_memory(const void* pointer, size_t bytes, int gpu, const std::string& name) {
    const auto first = reinterpret_cast<uint64_t>(pointer);
    const PointerFacts facts(first);
    if (facts.type != kDeviceMemoryType && facts.is_managed == 0)
        throw Error(fmt::format("{} is given as device memory, but points to the host's or to nothing", name));
    if (facts.is_managed == 0 && facts.gpu != gpu)
        throw Error(fmt::format("{} is on cuda:{}, and blitray on cuda:{}", name, facts.gpu, gpu));
    // An allocator may reserve a range, and map it in pieces.
    size_t mapped = 0;
    while (mapped < bytes && first + mapped < facts.start + facts.size) {
        uint64_t start = 0;
        size_t size = 0;
        if (!call_driver("cuMemGetAddressRange_v2", &start, &size, first + mapped)) break;
        mapped = start + size - first;
    }
    if (mapped < bytes)
        throw Error(fmt::format("{} needs {} bytes, but its allocation ends after {}", name, bytes, mapped));
}

bool is_gpu_only_memory(const void* pointer) {
    const PointerFacts facts(reinterpret_cast<uint64_t>(pointer));
    return facts.type == kDeviceMemoryType && facts.is_managed == 0;
}

CudaContextKeeper::CudaContextKeeper() { call_driver("cuCtxGetCurrent", &context_); }

CudaContextKeeper::~CudaContextKeeper() {
    if (context_ != nullptr) call_driver("cuCtxSetCurrent", context_);
}

}  // namespace blitray
