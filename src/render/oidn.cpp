#include "render/oidn.h"

#include <dlfcn.h>

#include <span>

#include <fmt/format.h>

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
fs::path installed_folder() {
    const char* data = getenv("XDG_DATA_HOME");
    const char* home = getenv("HOME");
    return (data != nullptr && *data != 0 ? fs::path(data) : fs::path(home != nullptr ? home : "/") / ".local/share") /
           "blitray/oidn";
}

OidnLibrary load_oidn() {
    const fs::path name = "libOpenImageDenoise.so.2";
    const char* chosen = getenv("BLITRAY_OIDN");
    const fs::path own = (chosen != nullptr ? chosen : installed_folder()) / "lib" / name;
    std::error_code absent;
    const bool has_own = fs::exists(own, absent);
    void* handle = dlopen((has_own || chosen != nullptr ? own : name).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle != nullptr) return {handle, ""};
    if (has_own || chosen != nullptr) return {nullptr, fmt::format("Open Image Denoise does not load: {}", dlerror())};
    return {nullptr, "Open Image Denoise is not installed: './run denoiser' installs it"};
}

const OidnLibrary& oidn_library() {
    static const OidnLibrary library = load_oidn();
    return library;
}

// The arguments have to be of exactly the function's types.
template <class Result = void, class... Arguments>
Result call(const char* name, Arguments... arguments) {
    void* function = dlsym(oidn_library().handle, name);
    if (function == nullptr) throw Error(fmt::format("Open Image Denoise lacks {}", name));
    return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
}

using Handle = std::shared_ptr<void>;

Handle owned(void* pointer, const char* release) {
    return {pointer, [release](void* p) { call(release, p); }};
}

void check_oidn(const Handle& device) {
    const char* message = nullptr;
    if (call<int>("oidnGetDeviceError", device.get(), &message) != 0)
        throw Error(fmt::format("Open Image Denoise failed: {}; try --denoiser wavelet",
                                message != nullptr ? message : "no reason"));
}

}  // namespace

std::string why_no_oidn() { return oidn_library().problem; }

Picture denoise_with_oidn(const Picture& noisy, const std::vector<SurfacePixel>& guides) {
    const Handle device = owned(call<void*>("oidnNewDevice", kAnyDevice), "oidnReleaseDevice");
    call("oidnCommitDevice", device.get());
    check_oidn(device);
    // Through buffers of its own, since it may run on a GPU.
    const auto buffer_of = [&](const auto& pixels) {
        const size_t bytes = std::span(pixels).size_bytes();
        Handle buffer = owned(call<void*>("oidnNewBuffer", device.get(), bytes), "oidnReleaseBuffer");
        check_oidn(device);
        call("oidnWriteBuffer", buffer.get(), size_t{0}, bytes, static_cast<const void*>(pixels.data()));
        return buffer;
    };
    const Handle colors = buffer_of(noisy.pixels);
    const Handle surfaces = buffer_of(guides);
    const Handle filter = owned(call<void*>("oidnNewFilter", device.get(), "RT"), "oidnReleaseFilter");
    const auto set_image = [&](const char* name, const Handle& buffer, size_t offset, size_t stride) {
        call("oidnSetFilterImage", filter.get(), name, buffer.get(), kThreeFloats, size_t{noisy.width},
             size_t{noisy.height}, offset, stride, stride * noisy.width);
    };
    set_image("color", colors, 0, sizeof(DevelopedPixel));
    set_image("output", colors, 0, sizeof(DevelopedPixel));
    set_image("albedo", surfaces, offsetof(SurfacePixel, albedo), sizeof(SurfacePixel));
    set_image("normal", surfaces, offsetof(SurfacePixel, normal), sizeof(SurfacePixel));
    call("oidnSetFilterBool", filter.get(), "hdr", true);
    call("oidnCommitFilter", filter.get());
    call("oidnExecuteFilter", filter.get());
    Picture clean = noisy;
    call("oidnReadBuffer", colors.get(), size_t{0}, std::span(clean.pixels).size_bytes(),
         static_cast<void*>(clean.pixels.data()));
    check_oidn(device);
    return clean;
}

}  // namespace blitray
