// The buffers of what a camera sees apart from light, and the wavelet filter that they guide.
#pragma once

#include "device/device.h"

namespace blitray {

constexpr size_t kFilterScratchPerPixel = 3;

void run_wavelet_filter(Device& device, glm::uvec2 size, DeviceSpan<const DevelopedPixel> noisy,
                        DeviceSpan<const SurfacePixel> surfaces, DeviceSpan<Float4> scratch,
                        DeviceSpan<DevelopedPixel> result, const GivesUp& gives_up = {});

// Each buffer is made when it is first asked for. A span lasts until the next call of the same function.
class Guides {
public:
    explicit Guides(Device& device) : device_(device) {}

    // For when the scene, the camera or the size has changed.
    void forget() {
        identified_ = false;
        for (Survey& survey : surveys_) survey.samples = 0;
    }

    DeviceSpan<const PixelIdentity> identities(const RenderView& view, const GivesUp& gives_up = {});

    // Means over `samples` samples, or over kMostGuideSamples if that is fewer.
    DeviceSpan<const SurfacePixel> surfaces(const RenderView& view, uint32_t samples, bool follow_mirrors,
                                            glm::uvec4 window = {0, 0, UINT32_MAX, UINT32_MAX},
                                            const GivesUp& gives_up = {});

    DeviceSpan<const DevelopedPixel> filter(glm::uvec2 size, DeviceSpan<const DevelopedPixel> noisy,
                                            DeviceSpan<const SurfacePixel> surfaces);

    uint32_t surveyed(bool follow_mirrors) const { return surveys_[follow_mirrors ? 1 : 0].samples; }
    size_t bytes() const;

    // Keeps each launch short.
    static constexpr uint32_t kSamplesPerJob = 4;

    // By then the edges in the guides are smoother than the light.
    static constexpr uint32_t kMostGuideSamples = 64;

private:
    struct Survey {
        DeviceArray<SurfacePixel> means;
        uint32_t samples = 0;
    };

    Device& device_;
    DeviceArray<PixelIdentity> identities_;
    Survey surveys_[2];  // of first surfaces, and past mirrors
    DeviceArray<Float4> filter_buffers_;
    DeviceArray<DevelopedPixel> filtered_;
    bool identified_ = false;
};

}  // namespace blitray
