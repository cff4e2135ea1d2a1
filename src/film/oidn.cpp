#include "film/oidn.h"

#include <dlfcn.h>

#include <fmt/format.h>

#include "scene/host_memory.h"
#include "scene/installation.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

// From the library's manual. Its handles are plain pointers, so its header is not needed to build.
constexpr int kAnyDevice = 0;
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

Handle open_oidn_device() {
    if (!why_no_oidn().empty()) throw Error(why_no_oidn());
    Handle device = owned(call<void*>("oidnNewDevice", kAnyDevice), "oidnReleaseDevice");
    if (device != nullptr) call("oidnCommitDevice", device.get());
    check_oidn(device);
    return device;
}

// Left to itself it takes gigabytes, and past a cgroup's limit the process would be killed. In less it works in tiles.
void limit_scratch(const Handle& filter) {
    constexpr size_t kPlenty = size_t{8} << 30;
    constexpr size_t kLeast = size_t{400} << 20;
    const size_t free = free_host_bytes();
    if (free < kLeast) throw Error("too little memory is free for Open Image Denoise", Fault::memory);
    if (free < kPlenty) call("oidnSetFilterInt", filter.get(), "maxMemoryMB", static_cast<int>(free / 2 >> 20));
}

struct OidnPixel {
    vec3 color, albedo, normal;
};

}  // namespace

std::string why_no_oidn() { return oidn_library().problem; }

void require_oidn() { open_oidn_device(); }

void denoise_with_oidn(glm::uvec2 size, const RowReader<DevelopedPixel>& noisy, const RowReader<SurfacePixel>& guides,
                       const std::function<void(Rows, std::span<const DevelopedPixel>)>& take,
                       const GivesUp& gives_up) {
    const Handle device = open_oidn_device();
    // Through a buffer of its own, since it may run on a GPU.
    const size_t row_bytes = sizeof(OidnPixel) * size.x;
    const Handle buffer = owned(call<void*>("oidnNewBuffer", device.get(), row_bytes * size.y), "oidnReleaseBuffer");
    check_oidn(device);
    std::vector<OidnPixel> band;
    for (const Rows rows : bands_of(size)) {
        const std::vector<DevelopedPixel> pixels = noisy(rows);
        const std::vector<SurfacePixel> surfaces = guides(rows);
        band.resize(pixels.size());
        for (size_t i = 0; i < band.size(); ++i) band[i] = {pixels[i].color, surfaces[i].albedo, surfaces[i].normal};
        call("oidnWriteBuffer", buffer.get(), row_bytes * rows.first, row_bytes * rows.count,
             static_cast<const void*>(band.data()));
    }

    const Handle filter = owned(call<void*>("oidnNewFilter", device.get(), "RT"), "oidnReleaseFilter");
    const auto set_image = [&](const char* name, size_t offset) {
        call("oidnSetFilterImage", filter.get(), name, buffer.get(), kThreeFloats, size_t{size.x}, size_t{size.y},
             offset, sizeof(OidnPixel), row_bytes);
    };
    set_image("color", offsetof(OidnPixel, color));
    set_image("output", offsetof(OidnPixel, color));
    set_image("albedo", offsetof(OidnPixel, albedo));
    set_image("normal", offsetof(OidnPixel, normal));
    call("oidnSetFilterBool", filter.get(), "hdr", true);
    limit_scratch(filter);
    const auto goes_on = +[](const void* asked, double /*share*/) { return !(*static_cast<const GivesUp*>(asked))(); };
    if (gives_up)
        call("oidnSetFilterProgressMonitorFunction", filter.get(), goes_on, static_cast<const void*>(&gives_up));
    call("oidnCommitFilter", filter.get());
    call("oidnExecuteFilter", filter.get());
    if (gives_up && gives_up()) throw Interrupted();
    check_oidn(device);

    for (const Rows rows : bands_of(size)) {
        std::vector<DevelopedPixel> pixels = noisy(rows);
        band.resize(pixels.size());
        call("oidnReadBuffer", buffer.get(), row_bytes * rows.first, row_bytes * rows.count,
             static_cast<void*>(band.data()));
        for (size_t i = 0; i < band.size(); ++i) pixels[i].color = vec4(band[i].color, pixels[i].color.w);
        take(rows, pixels);
    }
    check_oidn(device);
}

}  // namespace blitray
