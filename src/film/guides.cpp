#include "film/guides.h"

#include "kernels/integrator/wavelet.h"

namespace blitray {

void run_wavelet_filter(Device& device, glm::uvec2 size, DeviceSpan<const DevelopedPixel> noisy,
                        DeviceSpan<const SurfacePixel> surfaces, DeviceSpan<Float4> scratch,
                        DeviceSpan<DevelopedPixel> result, const GivesUp& gives_up) {
    const size_t count = noisy.size();
    FilterBuffers buffers{size.x,
                          size.y,
                          noisy,
                          surfaces,
                          scratch.subspan(0, count),
                          scratch.subspan(count, count),
                          scratch.subspan(2 * count, count)};
    device.run(StartFilterJob{buffers}, size, gives_up);
    for (int pass = 0; pass < kFilterPasses; ++pass) {
        std::swap(buffers.from, buffers.to);
        device.run(FilterJob{buffers, 1 << pass, pass + 1 == kFilterPasses ? result : DeviceSpan<DevelopedPixel>()},
                   size, gives_up);
    }
}

DeviceSpan<const PixelIdentity> Guides::identities(const RenderView& view, const GivesUp& gives_up) {
    const DeviceSpan<PixelIdentity> span = identities_.at_least(device_, size_t{view.film.width} * view.film.height);
    if (!identified_) device_.run(IdentifyJob{view, span}, {view.film.width, view.film.height}, gives_up);
    identified_ = true;
    return span;
}

DeviceSpan<const SurfacePixel> Guides::surfaces(const RenderView& view, uint32_t samples, bool follow_mirrors,
                                                glm::uvec4 window, const GivesUp& gives_up) {
    Survey& survey = surveys_[follow_mirrors ? 1 : 0];
    const DeviceSpan<SurfacePixel> span = survey.means.at_least(device_, size_t{view.film.width} * view.film.height);
    uint32_t done = std::exchange(survey.samples, 0);  // a job that is given up spoils the means
    for (const uint32_t wanted = std::clamp(samples, 1U, kMostGuideSamples); done < wanted;) {
        const uint32_t count = std::min(wanted - done, kSamplesPerJob);
        device_.run(SurveyJob{view, {done, count}, follow_mirrors, window, span}, {view.film.width, view.film.height},
                    gives_up);
        done += count;
    }
    survey.samples = done;
    return span;
}

DeviceSpan<const DevelopedPixel> Guides::filter(glm::uvec2 size, DeviceSpan<const DevelopedPixel> noisy,
                                                DeviceSpan<const SurfacePixel> surfaces) {
    const DeviceSpan<DevelopedPixel> result = filtered_.at_least(device_, noisy.size());
    run_wavelet_filter(device_, size, noisy, surfaces,
                       filter_buffers_.at_least(device_, kFilterScratchPerPixel * noisy.size()), result);
    return result;
}

size_t Guides::bytes() const {
    return identities_.bytes() + surveys_[0].means.bytes() + surveys_[1].means.bytes() + filter_buffers_.bytes() +
           filtered_.bytes();
}

}  // namespace blitray
