// The buffers of what a camera sees apart from light, and the wavelet filter that they guide.
#pragma once

#include "render/device.h"

namespace blitray {

// Each buffer is made when it is first asked for. A span lasts until the next call of the same function.
class Guides {
public:
    explicit Guides(Device& device) : device_(device) {}

    // For when the scene, the camera or the size has changed.
    void forget() {
        identified_ = false;
        surveyed_ = 0;
    }

    DeviceSpan<const PixelIdentity> identities(const RenderView& view);

    // Means over `samples` samples, or over kMostGuideSamples if that is fewer.
    DeviceSpan<const SurfacePixel> surfaces(const RenderView& view, uint32_t samples, bool follow_mirrors,
                                            glm::uvec4 window = {0, 0, UINT32_MAX, UINT32_MAX});

    DeviceSpan<const DevelopedPixel> filter(glm::uvec2 size, DeviceSpan<const DevelopedPixel> noisy,
                                            DeviceSpan<const SurfacePixel> surfaces);

    uint32_t surveyed() const { return surveyed_; }
    size_t bytes() const;

    // By then the edges in the guides are smoother than the light.
    static constexpr uint32_t kMostGuideSamples = 64;

private:
    Device& device_;
    DeviceArray<PixelIdentity> identities_;
    DeviceArray<SurfacePixel> surfaces_;
    DeviceArray<Float4> filter_buffers_;
    DeviceArray<DevelopedPixel> filtered_;
    bool identified_ = false;
    uint32_t surveyed_ = 0;
    bool followed_mirrors_ = false;
};

}  // namespace blitray
