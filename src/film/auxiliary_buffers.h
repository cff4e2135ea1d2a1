// The buffers of what a camera sees apart from light.
#pragma once

#include "device/device.h"
#include "pack/past.h"

namespace blitray {

// Each buffer is made when it is first asked for. A span lasts until the next call of the same function.
class AuxiliaryBuffers {
public:
    explicit AuxiliaryBuffers(Device& device) : device_(device) {}

    // For when the scene, the camera or the size has changed.
    void forget() {
        forget_labels();
        has_costs_ = false;
        for (Means& means : means_) means.samples = 0;
    }
    void forget_labels() { has_identities_ = has_labels_ = false; }

    // Without one, nothing has moved.
    void set_past(std::optional<PackedPast> past) {
        past_ = std::move(past);
        has_labels_ = false;
    }

    DeviceSpan<const PixelIdentity> identities(const RenderView& view, const GivesUp& gives_up = {});
    DeviceSpan<const PixelLabels> labels(const RenderView& view, const GivesUp& gives_up = {});
    DeviceSpan<const float> costs(const RenderView& view, const GivesUp& gives_up = {});

    // Means over `samples` samples, or over kMostSamples if that is fewer. Outside the window they are zero.
    DeviceSpan<const SurfacePixel> surfaces(const RenderView& view, uint32_t samples, bool follow_mirrors,
                                            std::optional<glm::uvec4> window = {}, const GivesUp& gives_up = {});

    // Of the first `samples`, or of kMostCoverageSamples if that is fewer.
    DeviceSpan<const PixelCoverage> coverage(const RenderView& view, uint32_t samples, glm::uvec4 window,
                                             const GivesUp& gives_up = {});

    uint32_t surface_samples(bool follow_mirrors) const { return means_[follow_mirrors ? 1 : 0].samples; }
    size_t bytes() const;

    // Keeps each launch short.
    static constexpr uint32_t kSamplesPerJob = 4;

    // By then the edges in the guides are smoother than the light.
    static constexpr uint32_t kMostSamples = 64;
    static constexpr uint32_t kMostCoverageSamples = 1024;

private:
    struct Means {
        DeviceArray<SurfacePixel> pixels;
        uint32_t samples = 0;
    };

    Device& device_;
    DeviceArray<PixelIdentity> identities_;
    DeviceArray<PixelLabels> labels_;
    std::optional<PackedPast> past_;
    DeviceArray<float> costs_;
    Means means_[2];  // of first surfaces, and past mirrors
    DeviceArray<PixelCoverage> coverage_;
    bool has_identities_ = false;
    bool has_labels_ = false;
    bool has_costs_ = false;
};

}  // namespace blitray
