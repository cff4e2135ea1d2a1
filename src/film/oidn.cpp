#include "film/oidn.h"

#include <dlfcn.h>

#include <fmt/format.h>

#include "scene/host_memory.h"
#include "scene/installation.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

// From the library's manual. Its handles are plain pointers, so its header is not needed to build.
constexpr int kCpuDevice = 1;
constexpr int kFastQuality = 4;
constexpr int kHighQuality = 6;
constexpr int kThreeFloats = 3;

struct OidnLibrary {
    void* handle = nullptr;
    std::string problem;
};

// Where `./run denoiser` puts it.
fs::path installed_folder() { return user_folder("XDG_DATA_HOME", ".local/share") / "oidn"; }

OidnLibrary load_oidn() {
    const fs::path name = "libOpenImageDenoise.so.2";
    const char* chosen = getenv("BLITRAY_OIDN");
    const fs::path own = (chosen != nullptr ? chosen : installed_folder()) / "lib" / name;
    std::error_code absent;
    const bool has_own = fs::exists(own, absent);
    void* handle = dlopen((has_own || chosen != nullptr ? own : name).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle != nullptr) return {handle, ""};
    if (has_own || chosen != nullptr) return {nullptr, fmt::format("Open Image Denoise does not load: {}", dlerror())};
    if (!is_packaged()) return {nullptr, "Open Image Denoise is not installed: './run denoiser' installs it"};
    return {nullptr,
            "Open Image Denoise is not installed: unpack a release of version 2, and name its folder in BLITRAY_OIDN"};
}

const OidnLibrary& oidn_library() {
    static const OidnLibrary library = load_oidn();
    return library;
}

void* function_named(const char* name) {
    void* function = dlsym(oidn_library().handle, name);
    if (function == nullptr) throw Error(fmt::format("Open Image Denoise lacks {}", name));
    return function;
}

// The arguments have to be of exactly the function's types.
template <class Result = void, class... Arguments>
Result call(const char* name, Arguments... arguments) {
    return reinterpret_cast<Result (*)(Arguments...)>(function_named(name))(arguments...);
}

using Handle = std::shared_ptr<void>;

Handle owned(void* pointer, const char* release) {
    return {pointer, reinterpret_cast<void (*)(void*)>(function_named(release))};
}

void check_oidn(const Handle& device) {
    const char* message = nullptr;
    if (call<int>("oidnGetDeviceError", device.get(), &message) != 0)
        throw Error(fmt::format("Open Image Denoise failed: {}", message != nullptr ? message : "no reason"));
}

// Without a GPU's number, on the CPU.
Handle open_oidn_device(std::optional<int> gpu) {
    if (!why_no_oidn().empty()) throw Error(why_no_oidn());
    void* const stream = Oidn::kStream;
    Handle device = owned(gpu ? call<void*>("oidnNewCUDADevice", static_cast<const int*>(&*gpu), &stream, 1)
                              : call<void*>("oidnNewDevice", kCpuDevice),
                          "oidnReleaseDevice");
    if (device != nullptr) call("oidnCommitDevice", device.get());
    check_oidn(device);
    return device;
}

// Left to itself it takes gigabytes, and past a cgroup's limit the process would be killed. In less it works in tiles.
void limit_scratch(const Handle& filter, size_t free) {
    constexpr size_t kPlenty = size_t{8} << 30;
    constexpr size_t kLeast = size_t{400} << 20;
    if (free < kLeast) throw Error("too little memory is free for Open Image Denoise", Fault::memory);
    if (free < kPlenty) call("oidnSetFilterInt", filter.get(), "maxMemoryMB", static_cast<int>(free / 2 >> 20));
}

}  // namespace

std::string why_no_oidn() { return oidn_library().problem; }

void require_oidn() { open_oidn_device(std::nullopt); }

Oidn::Oidn(Device& device) : device_(device) {
    try {
        if (!device.uses_host_memory()) handle_ = open_oidn_device(parse_device_choice(device.id())->index);
    } catch (const Error&) {
        handle_ = nullptr;  // this build has no CUDA device
    }
    is_on_gpu_ = handle_ != nullptr;
    if (!is_on_gpu_) handle_ = open_oidn_device(std::nullopt);
    filter_ = owned(call<void*>("oidnNewFilter", handle_.get(), "RT"), "oidnReleaseFilter");
    check_oidn(handle_);
    call("oidnSetFilterBool", filter_.get(), "hdr", true);
    limit_scratch(filter_, is_on_gpu_ ? device.free_bytes() : free_host_bytes());
}

void Oidn::start(glm::uvec2 size, DeviceSpan<const DevelopedPixel> noisy, DeviceSpan<const SurfacePixel> guides,
                 DeviceSpan<DevelopedPixel> clean, bool at_best, const GivesUp& gives_up) {
    const bool needs_copies = !is_on_gpu_ && !device_.uses_host_memory();
    std::vector<DevelopedPixel> own_pixels = needs_copies ? device_.read(noisy) : std::vector<DevelopedPixel>();
    const std::vector<SurfacePixel> own_guides = needs_copies ? device_.read(guides) : std::vector<SurfacePixel>();
    const auto set_image = [&]<class Pixel>(const char* name, const Pixel* pixels, size_t offset) {
        call("oidnSetSharedFilterImage", filter_.get(), name, static_cast<const void*>(pixels), kThreeFloats,
             size_t{size.x}, size_t{size.y}, offset, sizeof(Pixel), sizeof(Pixel) * size.x);
    };
    const SurfacePixel* surfaces = needs_copies ? own_guides.data() : DeviceMemory::address(guides);
    set_image("color", needs_copies ? own_pixels.data() : DeviceMemory::address(noisy),
              offsetof(DevelopedPixel, color));
    set_image("output", needs_copies ? own_pixels.data() : DeviceMemory::address(clean),
              offsetof(DevelopedPixel, color));
    set_image("albedo", surfaces, offsetof(SurfacePixel, albedo));
    set_image("normal", surfaces, offsetof(SurfacePixel, normal));
    call("oidnSetFilterInt", filter_.get(), "quality", at_best ? kHighQuality : kFastQuality);
    const auto goes_on = +[](const void* asked, double /*share*/) { return !(*static_cast<const GivesUp*>(asked))(); };
    call("oidnSetFilterProgressMonitorFunction", filter_.get(), gives_up && !is_on_gpu_ ? goes_on : nullptr,
         static_cast<const void*>(&gives_up));
    call("oidnCommitFilter", filter_.get());
    call(is_on_gpu_ ? "oidnExecuteFilterAsync" : "oidnExecuteFilter", filter_.get());
    if (!needs_copies) return;
    finish(gives_up);
    device_.write<DevelopedPixel>(clean, own_pixels);
}

void Oidn::finish(const GivesUp& gives_up) {
    call("oidnSyncDevice", handle_.get());
    if (gives_up && gives_up()) throw Interrupted();
    check_oidn(handle_);
}

}  // namespace blitray
