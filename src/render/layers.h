// A picture with all that goes with it, on the host, and denoising it.
#pragma once

#include "render/renderer.h"

namespace blitray {

// Left, top, width and height.
using PixelWindow = glm::uvec4;

// Those but `picture` may be empty.
struct Layers {
    Picture picture;
    std::vector<SurfacePixel> surfaces;  // where the camera's rays first land
    std::vector<SurfacePixel> guides;    // where they land past mirrors and glass
    std::vector<PixelIdentity> identities;
};

// Of a whole film's pixels, those in the window.
template <class T>
std::vector<T> cropped(std::vector<T> pixels, uint32_t width, PixelWindow window) {
    if (window.z * size_t{window.w} == pixels.size()) return pixels;
    std::vector<T> kept;
    for (size_t y = window.y; y < window.y + window.w; ++y) {
        const auto first = pixels.begin() + static_cast<std::ptrdiff_t>(y * width + window.x);
        kept.insert(kept.end(), first, first + window.z);
    }
    return kept;
}

enum class Denoiser { automatic, oidn, wavelet };

// Needs the guides. `automatic` warns if it has to take the wavelet filter.
Picture denoise(const Layers& layers, Denoiser denoiser, Device& device, Warnings& warnings);

}  // namespace blitray
