#include "render/guides.h"

#include "kernels/pixels/wavelet.h"

namespace blitray {

DeviceSpan<const PixelIdentity> Guides::identities(const RenderView& view) {
    const DeviceSpan<PixelIdentity> span = identities_.at_least(device_, size_t{view.film.width} * view.film.height);
    if (!identified_) device_.run(IdentifyJob{view, span}, {view.film.width, view.film.height});
    identified_ = true;
    return span;
}

DeviceSpan<const SurfacePixel> Guides::surfaces(const RenderView& view, uint32_t samples, bool follow_mirrors,
                                                glm::uvec4 window) {
    // Keeps each launch short.
    constexpr uint32_t kSamplesPerJob = 4;
    const DeviceSpan<SurfacePixel> span = surfaces_.at_least(device_, size_t{view.film.width} * view.film.height);
    if (std::exchange(followed_mirrors_, follow_mirrors) != follow_mirrors) surveyed_ = 0;
    for (const uint32_t wanted = std::clamp(samples, 1U, kMostGuideSamples); surveyed_ < wanted;) {
        const uint32_t count = std::min(wanted - surveyed_, kSamplesPerJob);
        device_.run(SurveyJob{view, {surveyed_, count}, follow_mirrors, window, span},
                    {view.film.width, view.film.height});
        surveyed_ += count;
    }
    return span;
}

DeviceSpan<const DevelopedPixel> Guides::filter(glm::uvec2 size, DeviceSpan<const DevelopedPixel> noisy,
                                                DeviceSpan<const SurfacePixel> surfaces) {
    const size_t count = noisy.size();
    const DeviceSpan<Float4> all = filter_buffers_.at_least(device_, 3 * count);
    const DeviceSpan<DevelopedPixel> result = filtered_.at_least(device_, count);
    FilterBuffers buffers{size.x,
                          size.y,
                          noisy,
                          surfaces,
                          all.subspan(0, count),
                          all.subspan(count, count),
                          all.subspan(2 * count, count)};
    device_.run(StartFilterJob{buffers}, size);
    for (int pass = 0; pass < kFilterPasses; ++pass) {
        std::swap(buffers.from, buffers.to);
        device_.run(FilterJob{buffers, 1 << pass, pass + 1 == kFilterPasses ? result : DeviceSpan<DevelopedPixel>()},
                    size);
    }
    return result;
}

size_t Guides::bytes() const {
    return identities_.bytes() + surfaces_.bytes() + filter_buffers_.bytes() + filtered_.bytes();
}

}  // namespace blitray
