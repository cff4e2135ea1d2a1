#include "session/finishing.h"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "film/boxes.h"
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
std::string names_in_sight(const ExrLayer& ids, glm::uvec2 size, const PictureSource& source) {
    std::set<Index> seen;
    for (const Rows rows : bands_of(size)) {
        for (const float id : ids.read(rows)) {
            if (id > 0) seen.insert(static_cast<Index>(id) - 1);
        }
    }
    std::vector<std::string> entries;
    entries.reserve(seen.size());
    for (const Index node : seen)
        entries.push_back(fmt::format("\"{}\": {}", node + 1, quote(source.node_names[node])));
    return fmt::format("{{{}}}", fmt::join(entries, ", "));
}

// As JSON.
std::string boxes_text(const std::vector<InstanceBox>& boxes) {
    std::vector<std::string> entries;
    entries.reserve(boxes.size());
    for (const InstanceBox& box : boxes) {
        entries.push_back(
            fmt::format(R"({{"instance_id": {}, "semantic_id": {}, "box": [{}, {}, {}, {}], "pixels": {}}})",
                        box.instance_id, box.semantic_id, box.low.x, box.low.y, box.high.x, box.high.y, box.pixels));
    }
    return fmt::format("[{}]", fmt::join(entries, ", "));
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
    const uint32_t mean_samples = source.is_hurried ? std::min(end, AuxiliaryBuffers::kSamplesPerJob) : end;
    const auto guides = [&] {
        return renderer.window_of(renderer.auxiliary().surfaces(view, mean_samples, true, window, gives_up), window);
    };
    const auto attempt = [&](bool is_wanted, std::string_view loss, const std::function<void()>& make) {
        constexpr size_t kMostBytesPerPixel = sizeof(PixelLabels);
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
    // The quick ones first, in case it has to give up.
    std::vector<const Pass*> passes = options.layers;
    std::ranges::stable_partition(passes, [](const Pass* pass) { return pass->source != PassSource::surfaces; });
    for (const Pass* pass : passes) {
        attempt(true, fmt::format("the layer '{}' is left out", pass->name), [&] {
            const bool is_id = pass->type == PassType::collider;
            ExrLayer layer =
                pass_layer(device, *pass, renderer.pass(*pass, mean_samples, window, gives_up), renderer.size().x,
                           window, is_id ? view.scene.collider_names : DeviceSpan<const ColliderName>());
            if (is_id) header.notes.emplace_back("blitray.ids", names_in_sight(layer, size_of(window), source));
            if (pass->name == "instance") {
                header.notes.emplace_back(
                    "blitray.boxes",
                    boxes_text(instance_boxes(renderer.window_of(renderer.auxiliary().labels(view), window))));
            }
            finished.layers.push_back(std::move(layer));
        });
    }
    attempt(options.denoiser && !source.part_of, "the picture is not denoised", [&] {
        take_denoised(device, denoise(device, noisy, guides(), *options.denoiser, warnings, gives_up), finished);
    });
    attempt(options.denoiser && source.part_of, "the part has no guides",
            [&] { finished.layers.push_back(guide_layer(guides())); });
    if (source.part_of) {
        make_part({*source.part_of, {{plan.first, end}}, source.settings.backdrop == Backdrop::transparent},
                  renderer.film(), window, finished);
    }
    return finished;
}

RenderNeeds needs_of_render(const BuiltScene& scene, const SamplingPlan& plan, const OutputOptions& options,
                            const std::vector<std::filesystem::path>& files, bool is_part) {
    const PackedScene& packed = scene.packed;
    const size_t pixels = size_t{1} * packed.size.x * packed.size.y;
    RenderNeeds needs{renderer_uses(scene, packed.size), {}};
    std::set<PassSource> sources = {PassSource::film};
    size_t layer_bytes = options.denoiser ? sizeof(SurfacePixel) : 0;
    size_t channels =
        4 + (options.denoiser ? 3 : 0) + (is_part ? most_channels_of_part(packed.constants.has(kShadowCatchers)) : 0);
    for (const Pass* pass : options.layers) {
        if (sources.insert(pass->source).second) layer_bytes += bytes_per_pixel(pass->source);
        channels += pass->channels.size();
    }
    needs.on_device.push_back({"layers and guides", pixels * layer_bytes});
    if (options.denoiser && !is_part)
        needs.on_device.push_back({"denoising", bytes_to_denoise(packed.size, plan.window)});

    size_t writing = 0;
    for (const std::filesystem::path& file : files)
        writing = std::max(writing,
                           bytes_to_write(size_of(plan.window), output_format(file), options.sixteen_bits, channels));
    needs.on_host = {{"writing the picture", writing},
                     {"sampling", pixels * sampling_bytes_per_pixel(plan, packed.size)}};
    return needs;
}

}  // namespace blitray
