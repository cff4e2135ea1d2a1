#include "film/denoise.h"

#include "film/auxiliary_buffers.h"
#include "film/oidn.h"

namespace blitray {

DeviceArray<DevelopedPixel> denoise(Device& device, const WindowOnDevice<DevelopedPixel>& noisy,
                                    const WindowOnDevice<SurfacePixel>& guides, Denoiser denoiser, Warnings& warnings,
                                    const GivesUp& gives_up) {
    const glm::uvec2 size = size_of(noisy.window);
    const size_t count = size_t{size.x} * size.y;
    const glm::uvec2 film_size(noisy.width, noisy.whole.size() / noisy.width);
    if (bytes_to_denoise(film_size, noisy.window) > device.free_bytes()) device.release_working_memory();
    DeviceArray<DevelopedPixel> clean(device, count);
    if (denoiser != Denoiser::wavelet) {
        const auto take = [&](Rows rows, std::span<const DevelopedPixel> pixels) {
            device.write(clean.span().subspan(size_t{rows.first} * size.x, pixels.size()), pixels);
        };
        try {
            denoise_with_oidn(size, noisy, guides, take, gives_up);
            return clean;
        } catch (const Interrupted&) {
            throw;
        } catch (const std::exception&) {
            warnings.add({}, "denoising with the built-in filter, because " + current_error().cause());
        }
    }
    DeviceArray<DevelopedPixel> cropped_pixels;
    DeviceArray<SurfacePixel> cropped_guides;
    const DeviceArray<Float4> scratch(device, kWaveletScratchPerPixel * count);
    run_wavelet_filter(device, size, noisy.gathered(cropped_pixels), guides.gathered(cropped_guides), scratch.span(),
                       clean.span(), gives_up);
    return clean;
}

size_t bytes_to_denoise(glm::uvec2 film_size, PixelWindow window) {
    const size_t copies = size_of(window) == film_size ? 0 : sizeof(DevelopedPixel) + sizeof(SurfacePixel);
    return size_t{window.z} * window.w * (copies + kWaveletScratchPerPixel * sizeof(Float4) + sizeof(DevelopedPixel));
}

}  // namespace blitray
