#include "batch/frames.h"

#include <algorithm>

#include "film/auxiliary_buffers.h"

namespace blitray {

// Some of the views, with their part of each array.
struct FrameRenderer::Group {
    const FrameRequest& request;
    SceneView all;
    Views views;
    size_t first_pixel, pixels;
    DeviceSpan<glm::uvec4> boxes;

    DeviceSpan<uint32_t> layer(const Pass& pass) const {
        const DeviceSpan<uint32_t> whole = request.layer(pass.name);
        return whole.empty() ? whole : whole.subspan(first_pixel * pass.words, pixels * pass.words);
    }

    PictureTargets targets(const char* color, const char* display, const RenderSettings& settings) const {
        return {layer(pass_named(color)).as<Float4>(), layer(pass_named(display)), settings.tonemap,
                exp2f(settings.exposure)};
    }
};

namespace {

bool wants(const FrameRequest& request, const std::function<bool(const Pass&)>& is_meant) {
    return std::ranges::any_of(request.layers, [&](const auto& layer) { return is_meant(*layer.first); });
}

bool is_label(const Pass& pass) { return pass.source == PassSource::identities || pass.source == PassSource::labels; }
bool is_mean(const Pass& pass) { return pass.source == PassSource::surfaces; }
bool is_light(const Pass& pass) { return !is_label(pass) && !is_mean(pass); }
bool is_denoised(const Pass& pass) { return pass.source == PassSource::denoised_picture; }
bool needs_developed(const Pass& pass) {
    return is_denoised(pass) || (pass.source == PassSource::film && pass.name != "color");
}

}  // namespace

DeviceSpan<uint32_t> FrameRequest::layer(std::string_view name) const {
    const auto found =
        std::ranges::find(layers, name, [](const auto& entry) { return std::string_view(entry.first->name); });
    return found == layers.end() ? DeviceSpan<uint32_t>() : found->second;
}

void FrameRenderer::render_labels(const Group& group) {
    static_assert(offsetof(PixelLabels, identity) == 0);
    const size_t instances = group.boxes.size() / group.views.views.size();
    BatchLabelJob job{group.views, {}, {}, false, group.boxes, static_cast<uint32_t>(instances)};
    for (const auto& entry : group.request.layers) {
        const Pass& pass = *entry.first;
        if (!is_label(pass)) continue;
        const DeviceSpan<uint32_t> layer = group.layer(pass);
        for (size_t i = 0, word = pass.offset / sizeof(uint32_t); i < pass.words; ++i, ++word) {
            job.targets[word] = layer.subspan(i, layer.size() - i);
            job.strides[word] = pass.words;
        }
        job.wants_surface |= pass.offset >= offsetof(PixelLabels, normal);
    }
    WorkQueue& queue = device_.queue();
    queue.zero(group.boxes);
    queue.run(job, group.all);
    queue.run(BoxJob{group.boxes, group.views.size}, group.boxes.size());
}

void FrameRenderer::extract(const Group& group, PassSource source,
                            const std::function<PassWords(const Pass&)>& words_of_pass) {
    for (const auto& entry : group.request.layers) {
        const Pass& pass = *entry.first;
        if (pass.source != source || pass.name == "color") continue;
        device_.queue().run(ExtractJob{1, words_of_pass(pass), {}, group.layer(pass), 0, pass.words}, group.pixels);
    }
}

DeviceSpan<const SurfacePixel> FrameRenderer::render_guides(const Group& group, bool follow_mirrors) {
    const DeviceSpan<SurfacePixel> surfaces = surfaces_.at_least(device_, group.pixels);
    const uint32_t samples = std::min(group.request.samples, AuxiliaryBuffers::kMostSamples);
    device_.queue().run(GuideJob{group.views, samples, follow_mirrors, surfaces}, group.all);
    return surfaces;
}

void FrameRenderer::render_means(const Group& group) {
    const DeviceSpan<const SurfacePixel> surfaces = render_guides(group, false);
    extract(group, PassSource::surfaces, [&](const Pass& pass) { return words_of(pass, surfaces); });
}

void FrameRenderer::render_light(const Group& group, const RenderSettings& settings) {
    WorkQueue& queue = device_.queue();
    const DeviceSpan<DevelopedPixel> noisy =
        developed_.at_least(device_, wants(group.request, needs_developed) ? group.pixels : 0);
    queue.run(LightJob{group.views, group.request.samples, static_cast<uint32_t>(settings.bounces),
                       group.targets("color", "display", settings), noisy},
              group.all);
    extract(group, PassSource::film, [&](const Pass& pass) { return words_of<DevelopedPixel>(pass, noisy); });
    if (!wants(group.request, is_denoised)) return;

    const glm::uvec2 size = group.views.size;
    Warnings none;
    const bool has_alpha = settings.backdrop == Backdrop::transparent || settings.backdrop == Backdrop::exact;
    const DeviceSpan<const DevelopedPixel> clean = denoiser_.run(
        {size, noisy, render_guides(group, true), settings.denoiser, has_alpha, DenoisePace::queued}, none);
    queue.run(PictureJob{clean, size_t{size.x} * size.y, group.targets("denoised", "denoised_display", settings)},
              group.pixels);
}

void FrameRenderer::render(const DeviceWorlds& worlds, const FrameRequest& request, const RenderSettings& settings) {
    if (wants(request, [](const Pass& pass) { return pass.source == PassSource::sorted; }))
        throw Error("a batch has no shading passes");
    // The first is enough to fill a GPU, and takes 600 MB to denoise. The second keeps a launch within CUDA's limits.
    const bool needs_buffers = wants(request, needs_developed) || wants(request, is_mean);
    const size_t most_pixels = size_t{1} << (needs_buffers ? 22 : 30);
    const glm::uvec2 size(settings.size);
    const size_t pixels = size_t{size.x} * size.y;
    const DeviceSpan<const BatchView> views = worlds.worlds().views;
    const size_t instances = request.boxes.size() / views.size();
    for (size_t first = 0, count = 0; first < views.size(); first += count) {
        count = std::clamp<size_t>(most_pixels / pixels, 1, views.size() - first);
        const Group group{request,        worlds.all(),   {views.subspan(first, count), size},
                          first * pixels, count * pixels, request.boxes.subspan(first * instances, count * instances)};
        if (wants(request, is_label) || instances > 0) render_labels(group);
        if (wants(request, is_light)) render_light(group, settings);
        if (wants(request, is_mean)) render_means(group);
    }
}

}  // namespace blitray
