#include "film/auxiliary_buffers.h"

namespace blitray {

DeviceSpan<const PixelIdentity> AuxiliaryBuffers::identities(const RenderView& view, const GivesUp& gives_up) {
    const DeviceSpan<PixelIdentity> span = identities_.at_least(device_, size_t{view.film.width} * view.film.height);
    if (!has_identities_) device_.walk(IdentityJob{view, span}, span.size(), gives_up);
    has_identities_ = true;
    return span;
}

DeviceSpan<const PixelLabels> AuxiliaryBuffers::labels(const RenderView& view, const GivesUp& gives_up) {
    const DeviceSpan<PixelLabels> span = labels_.at_least(device_, size_t{view.film.width} * view.film.height);
    if (has_labels_) return span;
    const PackedPast still{view.camera, {}, {}};
    const PackedPast& past = past_ ? *past_ : still;
    const DeviceArray<ColliderPast> colliders(device_, past.colliders);
    const DeviceArray<vec3> corners(device_, past.corners);
    device_.walk(LabelJob{view, {past.camera, colliders.span(), corners.span()}, span}, span.size(), gives_up);
    has_labels_ = true;
    return span;
}

DeviceSpan<const float> AuxiliaryBuffers::costs(const RenderView& view, const GivesUp& gives_up) {
    const DeviceSpan<float> span = costs_.at_least(device_, size_t{view.film.width} * view.film.height);
    if (!has_costs_) device_.run(CostJob{view, span}, {view.film.width, view.film.height}, gives_up);
    has_costs_ = true;
    return span;
}

DeviceSpan<const SurfacePixel> AuxiliaryBuffers::surfaces(const RenderView& view, uint32_t samples, bool follow_mirrors,
                                                          std::optional<glm::uvec4> window, const GivesUp& gives_up) {
    Means& means = means_[follow_mirrors ? 1 : 0];
    const DeviceSpan<SurfacePixel> span = means.pixels.at_least(device_, size_t{view.film.width} * view.film.height);
    const glm::uvec4 part = window.value_or(glm::uvec4(0, 0, view.film.width, view.film.height));
    uint32_t done = std::exchange(means.samples, 0);  // a job that is given up spoils the means
    if (done == 0) device_.zero(span);
    for (const uint32_t wanted = std::clamp(samples, 1U, kMostSamples); done < wanted;) {
        const uint32_t count = std::min(wanted - done, kSamplesPerJob);
        device_.walk(SurfaceJob{view, {done, count}, follow_mirrors, part, span}, part.z * part.w, gives_up);
        done += count;
    }
    means.samples = done;
    return span;
}

DeviceSpan<const PixelCoverage> AuxiliaryBuffers::coverage(const RenderView& view, uint32_t samples, glm::uvec4 window,
                                                           const GivesUp& gives_up) {
    const DeviceSpan<PixelCoverage> span = coverage_.at_least(device_, size_t{view.film.width} * view.film.height);
    device_.zero(span);
    for (uint32_t done = 0; done < std::min(samples, kMostCoverageSamples); done += kSamplesPerJob)
        device_.walk(CoverageJob{view, {done, std::min(samples - done, kSamplesPerJob)}, window, span},
                     window.z * window.w, gives_up);
    return span;
}

size_t AuxiliaryBuffers::bytes() const {
    return identities_.bytes() + labels_.bytes() + costs_.bytes() + means_[0].pixels.bytes() +
           means_[1].pixels.bytes() + coverage_.bytes();
}

}  // namespace blitray
