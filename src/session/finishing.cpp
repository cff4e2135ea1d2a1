#include "session/finishing.h"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "session/parts.h"
#include "session/room.h"

namespace blitray {
namespace {

// OpenEXR's camera looks along +Z.
glm::mat4 world_to_exr_camera(const Camera& camera) {
    const Frame& frame = camera.frame;
    return glm::inverse(glm::mat4(vec4(frame.x, 0), vec4(frame.y, 0), vec4(-frame.z, 0), vec4(camera.position, 1)));
}

// As JSON: the nodes that are in sight, by their ids.
std::string names_in_sight(const WindowOnDevice<PixelIdentity>& identities, const PictureSource& source) {
    std::set<Index> seen;
    for (const Rows rows : bands_of(size_of(identities.window))) {
        for (const PixelIdentity& identity : identities(rows)) {
            if (identity.collider != kNone) seen.insert(source.collider_nodes[identity.collider]);
        }
    }
    std::vector<std::string> entries;
    entries.reserve(seen.size());
    for (const Index node : seen)
        entries.push_back(fmt::format("\"{}\": {}", node + 1, quote(source.node_names[node])));
    return fmt::format("{{{}}}", fmt::join(entries, ", "));
}

ExrLayer id_layer(const WindowOnDevice<PixelIdentity>& identities, const std::vector<Index>& collider_nodes) {
    return {{"id"}, [=](Rows rows) {
                std::vector<float> ids;
                for (const PixelIdentity& identity : identities(rows))
                    ids.push_back(
                        identity.collider == kNone ? 0 : static_cast<float>(collider_nodes[identity.collider] + 1));
                return ids;
            }};
}

}  // namespace

FinishedPicture finish_picture(Renderer& renderer, const PictureSource& source, const SamplingPlan& plan,
                               uint32_t samples, const OutputOptions& options, Warnings& warnings,
                               const GivesUp& gives_up) {
    const PixelWindow window = plan.window;
    const RenderView& view = renderer.view();
    Device& device = renderer.device();
    const WindowOnDevice<DevelopedPixel> noisy = renderer.window_of(renderer.develop(), window);
    FinishedPicture finished = plain_picture({size_of(window), noisy}, source.settings);
    finished.sixteen_bits = options.sixteen_bits;
    ExrHeader& header = finished.header;
    header.size = renderer.size();
    header.window = window;
    header.world_to_camera = world_to_exr_camera(view.camera);
    header.notes.emplace_back("blitray.camera", source.settings.camera);
    if (source.frame) header.notes.emplace_back("blitray.frame", std::to_string(*source.frame));

    const uint32_t end = plan.first + samples;
    const auto survey = [&](bool follow_mirrors) {
        const uint32_t count = source.is_hurried ? std::min(end, Guides::kSamplesPerJob) : end;
        return renderer.window_of(renderer.guides().surfaces(view, count, follow_mirrors, window, gives_up), window);
    };
    const auto attempt = [&](bool is_wanted, std::string_view loss, const std::function<void()>& make) {
        constexpr size_t kMostBytesPerPixel = sizeof(SurfacePixel);
        if (!is_wanted) return;
        try {
            if (kMostBytesPerPixel * renderer.film().pixel_count() > device.free_bytes())
                device.release_working_memory();
            make();
        } catch (const std::exception&) {
            const Error error = current_error();
            finished.losses.emplace_back(fmt::format("{}: {}", loss, error.cause()), error.fault());
        }
    };
    attempt(options.depth || options.id, "depth and id are left out", [&] {
        const auto identities = renderer.window_of(renderer.guides().identities(view, gives_up), window);
        if (options.depth)
            finished.layers.push_back(exr_layer<PixelIdentity>({"Z"}, identities, offsetof(PixelIdentity, depth)));
        if (!options.id) return;
        header.notes.emplace_back("blitray.ids", names_in_sight(identities, source));
        finished.layers.push_back(id_layer(identities, source.collider_nodes));
    });
    attempt(options.albedo || options.normal, "albedo and normals are left out", [&] {
        const RowReader<SurfacePixel> surfaces = survey(false);
        if (options.albedo)
            finished.layers.push_back(
                exr_layer({"albedo.R", "albedo.G", "albedo.B"}, surfaces, offsetof(SurfacePixel, albedo)));
        if (options.normal)
            finished.layers.push_back(
                exr_layer({"normal.X", "normal.Y", "normal.Z"}, surfaces, offsetof(SurfacePixel, normal)));
    });
    attempt(options.denoiser && !source.part_of, "the picture is not denoised", [&] {
        take_denoised(device, denoise(device, noisy, survey(true), *options.denoiser, warnings, gives_up), finished);
    });
    attempt(options.denoiser && source.part_of, "the part has no guides",
            [&] { finished.layers.push_back(guide_layer(survey(true))); });
    if (source.part_of) {
        make_part({*source.part_of, {{plan.first, end}}, source.settings.backdrop == Backdrop::transparent},
                  renderer.film(), window, finished);
    }
    return finished;
}

RenderNeeds needs_of_render(const PackedScene& packed, const SamplingPlan& plan, const OutputOptions& options,
                            const std::vector<std::filesystem::path>& files, bool is_part) {
    const size_t pixels = size_t{1} * packed.size.x * packed.size.y;
    RenderNeeds needs{renderer_uses(packed, packed.size), {}};
    const size_t layer_bytes = (options.depth || options.id ? sizeof(PixelIdentity) : 0) +
                               (options.albedo || options.normal ? sizeof(SurfacePixel) : 0) +
                               (options.denoiser ? sizeof(SurfacePixel) : 0);
    needs.on_device.push_back({"layers and guides", pixels * layer_bytes});
    if (options.denoiser && !is_part)
        needs.on_device.push_back({"denoising", bytes_to_denoise(packed.size, plan.window)});

    const size_t channels = 4 + (options.albedo ? 3 : 0) + (options.normal ? 3 : 0) + (options.depth ? 1 : 0) +
                            (options.id ? 1 : 0) + (options.denoiser ? 3 : 0) +
                            (is_part ? most_channels_of_part(packed.constants.has(kShadowCatchers)) : 0);
    size_t writing = 0;
    for (const std::filesystem::path& file : files)
        writing = std::max(writing,
                           bytes_to_write(size_of(plan.window), output_format(file), options.sixteen_bits, channels));
    needs.on_host = {{"writing the picture", writing},
                     {"sampling", pixels * sampling_bytes_per_pixel(plan, packed.size)}};
    return needs;
}

}  // namespace blitray
