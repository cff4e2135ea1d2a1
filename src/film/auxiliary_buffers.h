// The buffers of what a camera sees apart from light, and the wavelet filter that they guide.
#pragma once

#include "device/device.h"
#include "pack/past.h"

namespace blitray {

constexpr size_t kWaveletScratchPerPixel = 3;

// Calls `run` with each step of the filter in turn.
template <class Run>
void for_each_wavelet_job(glm::uvec2 size, DeviceSpan<const DevelopedPixel> noisy,
                          DeviceSpan<const SurfacePixel> surfaces, DeviceSpan<Float4> scratch,
                          DeviceSpan<DevelopedPixel> result, Run run) {
    const auto part = [&](size_t i) { return scratch.subspan(i * noisy.size(), noisy.size()); };
    WaveletBuffers buffers{size.x, size.y, noisy, surfaces, part(0), part(1), part(2)};
    run(StartWaveletJob{buffers});
    for (int pass = 0; pass < kWaveletPasses; ++pass) {
        std::swap(buffers.from, buffers.to);
        run(WaveletJob{buffers, 1 << pass, pass + 1 == kWaveletPasses ? result : DeviceSpan<DevelopedPixel>()});
    }
}

void run_wavelet_filter(Device& device, glm::uvec2 size, DeviceSpan<const DevelopedPixel> noisy,
                        DeviceSpan<const SurfacePixel> surfaces, DeviceSpan<Float4> scratch,
                        DeviceSpan<DevelopedPixel> result, const GivesUp& gives_up = {});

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
    DeviceArray<PixelLabels> labels_;
    std::optional<PackedPast> past_;
    DeviceArray<float> costs_;
    Means means_[2];  // of first surfaces, and past mirrors
    DeviceArray<Float4> wavelet_scratch_;
    DeviceArray<DevelopedPixel> denoised_;
    bool has_identities_ = false;
    bool has_labels_ = false;
    bool has_costs_ = false;
};

}  // namespace blitray
