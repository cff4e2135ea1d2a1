// Denoising pictures where they lie, with their alpha.
#pragma once

#include "film/oidn.h"
#include "film/pixel_window.h"
#include "scene/scene.h"

namespace blitray {

enum class DenoisePace {
    final,   // Open Image Denoise runs wherever it can, at its best
    live,    // only if it has the picture's own GPU, and quickly
    queued,  // likewise, on the device's queue, for any number of pictures
};

struct DenoiseRequest {
    glm::uvec2 size;
    DeviceSpan<const DevelopedPixel> noisy;
    DeviceSpan<const SurfacePixel> guides;
    Denoiser denoiser;
    bool has_alpha;
    DenoisePace pace;
};

// It keeps its buffers and filters from one picture to the next.
class PictureDenoiser {
public:
    explicit PictureDenoiser(Device& device) : device_(device) {}

    // The result lasts until the next call. If Open Image Denoise is missing or fails, this takes the wavelet filter,
    // and warns of that for a final picture. Throws Interrupted if it gives up.
    DeviceSpan<const DevelopedPixel> run(const DenoiseRequest& request, Warnings& warnings,
                                         const GivesUp& gives_up = {});

    DeviceArray<DevelopedPixel> take_result() { return std::move(clean_); }
    bool has_used_oidn() const { return has_used_oidn_; }
    size_t bytes() const {
        return clean_.bytes() + clearness_.bytes() + clean_clearness_.bytes() + guides_.bytes() + scratch_.bytes();
    }

private:
    template <class Job>
    void run_job(const DenoiseRequest& request, const Job& job, const GivesUp& gives_up);
    bool try_oidn(const DenoiseRequest& request, DeviceSpan<DevelopedPixel> clean, Warnings& warnings,
                  const GivesUp& gives_up);
    void run_wavelets(const DenoiseRequest& request, DeviceSpan<DevelopedPixel> clean, const GivesUp& gives_up);

    Device& device_;
    std::unique_ptr<Oidn> oidn_;
    bool is_oidn_broken_ = false;
    bool has_used_oidn_ = false;
    DeviceArray<DevelopedPixel> clean_, clearness_, clean_clearness_;
    DeviceArray<SurfacePixel> guides_;
    DeviceArray<Float4> scratch_;
};

// A final picture's window.
DeviceArray<DevelopedPixel> denoise(Device& device, const WindowOnDevice<DevelopedPixel>& noisy,
                                    const WindowOnDevice<SurfacePixel>& guides, Denoiser denoiser, bool has_alpha,
                                    Warnings& warnings, const GivesUp& gives_up = {});

// What the wavelet filter takes on the device, with its result. Open Image Denoise works in what is free.
size_t bytes_to_denoise(glm::uvec2 film_size, PixelWindow window, bool has_alpha);

}  // namespace blitray
