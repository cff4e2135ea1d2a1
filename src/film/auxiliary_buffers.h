// The buffers of what a camera sees apart from light, and the wavelet filter that they guide.
#pragma once

#include "device/device.h"

namespace blitray {

constexpr size_t kWaveletScratchPerPixel = 3;

void run_wavelet_filter(Device& device, glm::uvec2 size, DeviceSpan<const DevelopedPixel> noisy,
                        DeviceSpan<const SurfacePixel> surfaces, DeviceSpan<Float4> scratch,
                        DeviceSpan<DevelopedPixel> result, const GivesUp& gives_up = {});

// Each buffer is made when it is first asked for. A span lasts until the next call of the same function.
class AuxiliaryBuffers {
public:
    explicit AuxiliaryBuffers(Device& device) : device_(device) {}

    // For when the scene, the camera or the size has changed.
    void forget() {
        has_identities_ = has_costs_ = false;
        for (Means& means : means_) means.samples = 0;
    }

    DeviceSpan<const PixelIdentity> identities(const RenderView& view, const GivesUp& gives_up = {});
    DeviceSpan<const float> costs(const RenderView& view, const GivesUp& gives_up = {});

    // Means over `samples` samples, or over kMostSamples if that is fewer. Outside the window they are zero.
    DeviceSpan<const SurfacePixel> surfaces(const RenderView& view, uint32_t samples, bool follow_mirrors,
                                            std::optional<glm::uvec4> window = {}, const GivesUp& gives_up = {});

    DeviceSpan<const DevelopedPixel> denoise(glm::uvec2 size, DeviceSpan<const DevelopedPixel> noisy,
                                             DeviceSpan<const SurfacePixel> surfaces);

    uint32_t surface_samples(bool follow_mirrors) const { return means_[follow_mirrors ? 1 : 0].samples; }
    size_t bytes() const;

    // Keeps each launch short.
    static constexpr uint32_t kSamplesPerJob = 4;

    // By then the edges in the guides are smoother than the light.
    static constexpr uint32_t kMostSamples = 64;

private:
    struct Means {
        DeviceArray<SurfacePixel> pixels;
        uint32_t samples = 0;
    };

    Device& device_;
    DeviceArray<PixelIdentity> identities_;
    DeviceArray<float> costs_;
    Means means_[2];  // of first surfaces, and past mirrors
    DeviceArray<Float4> wavelet_scratch_;
    DeviceArray<DevelopedPixel> denoised_;
    bool has_identities_ = false;
    bool has_costs_ = false;
};

}  // namespace blitray
