// Denoising a finished picture.
#pragma once

#include "device/device.h"
#include "film/pixel_window.h"

namespace blitray {

enum class Denoiser { automatic, oidn, wavelet };

// The window's pixels, on the device. If Open Image Denoise is missing or fails, this warns and takes the wavelet
// filter. Throws Interrupted if it gives up.
DeviceArray<DevelopedPixel> denoise(Device& device, const WindowOnDevice<DevelopedPixel>& noisy,
                                    const WindowOnDevice<SurfacePixel>& guides, Denoiser denoiser, Warnings& warnings,
                                    const GivesUp& gives_up = {});

// What the wavelet filter takes on the device, with its result. Open Image Denoise works in what is free.
size_t bytes_to_denoise(glm::uvec2 film_size, PixelWindow window);

}  // namespace blitray
