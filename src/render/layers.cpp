#include "render/layers.h"

#include "render/oidn.h"

namespace blitray {

Picture denoise(const Layers& layers, Denoiser denoiser, Device& device, Warnings& warnings) {
    if (denoiser != Denoiser::wavelet) {
        const std::string problem = why_no_oidn();
        if (problem.empty()) return denoise_with_oidn(layers.picture, layers.guides);
        if (denoiser == Denoiser::oidn) throw Error(problem);
        warnings.add({}, "denoising with the built-in filter, because " + problem);
    }
    const Picture& noisy = layers.picture;
    constexpr size_t kBytesPerPixel = 2 * sizeof(DevelopedPixel) + sizeof(SurfacePixel) + 3 * sizeof(Float4);
    if (kBytesPerPixel * noisy.pixels.size() > device.free_bytes()) device.release_working_memory();
    const DeviceArray<DevelopedPixel> pixels(device, noisy.pixels);
    const DeviceArray<SurfacePixel> surfaces(device, layers.guides);
    Guides guides(device);
    return {noisy.width, noisy.height,
            device.read(guides.filter({noisy.width, noisy.height}, pixels.span(), surfaces.span()))};
}

}  // namespace blitray
