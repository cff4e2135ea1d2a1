#include "job/finishing.h"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "job/parts.h"
#include "scene/field_text.h"

namespace blitray {
namespace {

// OpenEXR's camera looks along +Z.
glm::mat4 world_to_exr_camera(const Camera& camera) {
    const Frame& frame = camera.frame;
    return glm::inverse(glm::mat4(vec4(frame.x, 0), vec4(frame.y, 0), vec4(-frame.z, 0), vec4(camera.position, 1)));
}

// Turns colliders into nodes. Returns the names of those in sight, as JSON.
std::string name_identities(std::vector<PixelIdentity>& identities, const PictureSource& source) {
    std::set<Index> seen;
    for (PixelIdentity& identity : identities) {
        if (identity.collider != kNone) seen.insert(identity.collider = source.collider_nodes[identity.collider]);
    }
    std::vector<std::string> entries;
    entries.reserve(seen.size());
    for (const Index node : seen)
        entries.push_back(fmt::format("\"{}\": {}", node + 1, quote(source.node_names[node])));
    return fmt::format("{{{}}}", fmt::join(entries, ", "));
}

FilmData cropped_film(FilmData film, uint32_t width, PixelWindow window) {
    const PixelWindow layered = window * PixelWindow(kCatcherLayers, 1, kCatcherLayers, 1);
    if (!film.catcher.empty()) film.catcher = cropped(std::move(film.catcher), kCatcherLayers * width, layered);
    return {cropped(std::move(film.sums), width, window), cropped(std::move(film.counts), width, window),
            std::move(film.catcher)};
}

}  // namespace

FinishedPicture finish_picture(Renderer& renderer, const PictureSource& source, const SamplingPlan& plan,
                               uint32_t samples, const OutputOptions& options, Warnings& warnings) {
    const PixelWindow window = plan.window;
    const RenderView& view = renderer.view();
    const auto read = [&](auto span) { return cropped(renderer.device().read(span), view.film.width, window); };
    const uint32_t end = plan.first + samples;
    Layers layers{{window.z, window.w, read(renderer.develop())}, {}, {}, {}};
    if (options.albedo || options.normal) layers.surfaces = read(renderer.guides().surfaces(view, end, false, window));
    if (options.denoiser) layers.guides = read(renderer.guides().surfaces(view, end, true, window));
    if (options.depth || options.id) layers.identities = read(renderer.guides().identities(view));

    std::optional<Picture> clean;
    if (options.denoiser && !source.part_of) clean = denoise(layers, *options.denoiser, renderer.device(), warnings);
    FinishedPicture finished = plain_picture(std::move(layers.picture), source.settings);
    finished.sixteen_bits = options.sixteen_bits;
    ExrFile& exr = finished.exr;
    exr.size = renderer.size();
    exr.window = window;
    exr.world_to_camera = world_to_exr_camera(view.camera);
    exr.notes.emplace_back("blitray.camera", source.settings.camera);
    if (source.frame) exr.notes.emplace_back("blitray.frame", std::to_string(*source.frame));
    if (options.id) exr.notes.emplace_back("blitray.ids", name_identities(layers.identities, source));
    add_layers(layers, options, exr);
    if (clean) take_denoised(std::move(*clean), finished);
    if (source.part_of) {
        make_part({*source.part_of, {{plan.first, end}}, source.settings.backdrop == Backdrop::transparent},
                  cropped_film(renderer.film().download(), view.film.width, window), layers.guides, finished);
    }
    return finished;
}

}  // namespace blitray
