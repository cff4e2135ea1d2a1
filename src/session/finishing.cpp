#include "session/finishing.h"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "film/boxes.h"
#include "formats/output_file.h"
#include "scene/light_groups.h"
#include "session/cryptomatte.h"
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
        entries.push_back(fmt::format("\"{}\": {}", node + 1, quote(source.labels.nodes[node])));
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

void add_light_groups(Renderer& renderer, const std::vector<std::string>& names, PixelWindow window,
                      FinishedPicture& finished) {
    const SceneView& scene = renderer.view().scene;
    if (scene.light_group_count != names.size())
        throw Error("the film has none: name them in render.layers before rendering");
    const DeviceSpan<const vec3> sorted = renderer.develop_sorted();
    const size_t count = renderer.film().pixel_count();
    NameIndex distinct("light group");
    for (size_t i = 0; i < names.size(); ++i) {
        std::string name = name_for_file(names[i]);
        std::ranges::replace(name, '.', '_');
        name = distinct.enter(name.insert(0, kLightGroupPrefix), 0);
        finished.layers.push_back(
            exr_layer<vec3>({name + ".R", name + ".G", name + ".B"},
                            renderer.window_of(sorted.subspan((scene.shading_passes + i) * count, count), window)));
    }
}

void add_mattes(Renderer& renderer, const SceneLabels& labels, uint32_t samples, PixelWindow window,
                FinishedPicture& finished, const GivesUp& gives_up) {
    samples = std::clamp(samples, 1U, AuxiliaryBuffers::kMostCoverageSamples);
    const SceneView& scene = renderer.view().scene;
    const WindowOnDevice<PixelCoverage> coverage =
        renderer.window_of(renderer.auxiliary().coverage(renderer.view(), samples, window, gives_up), window);
    const auto name_among = [](const std::vector<std::string>& names, size_t i) {
        return i < names.size() ? std::string_view(names[i]) : "default";
    };
    std::vector<std::string_view> objects, materials;
    for (const ColliderName& each : renderer.device().read(scene.collider_names))
        objects.push_back(name_among(labels.nodes, each.node));
    for (const Collider& each : renderer.device().read(scene.colliders))
        materials.push_back(name_among(labels.materials, each.material));
    add_cryptomatte("CryptoObject", objects, coverage, samples, finished);
    add_cryptomatte("CryptoMaterial", materials, coverage, samples, finished);
}

}  // namespace

SceneLabels labels_for(const Scene& scene, const OutputOptions& options) {
    const ExrLayers& layers = options.layers;
    SceneLabels labels;
    if (layers.cryptomatte || std::ranges::count(layers.passes, PassType::collider, &Pass::type) > 0) {
        for (const Node& node : scene.nodes) labels.nodes.push_back(node.name);
        for (const SceneMaterial& material : scene.materials) labels.materials.push_back(material.name);
    }
    if (layers.light_groups) labels.light_groups = LightGroups(scene).names;
    return labels;
}

FinishedPicture finish_picture(Renderer& renderer, const PictureSource& source, const SamplingPlan& plan,
                               uint32_t samples, const OutputOptions& options, Warnings& warnings,
                               const GivesUp& gives_up) {
    const PixelWindow window = plan.window;
    const RenderView& view = renderer.view();
    Device& device = renderer.device();
    const WindowOnDevice<DevelopedPixel> noisy = renderer.window_of(renderer.develop(), window);
    FinishedPicture finished = plain_picture({size_of(window), noisy}, source.settings);
    finished.take_formats(options);
    ExrHeader& header = finished.header;
    header.size = renderer.size();
    header.window = window;
    header.world_to_camera = world_to_exr_camera(view.camera);
    header.notes.emplace_back("blitray.camera", source.settings.camera);
    if (source.frame) header.notes.emplace_back("blitray.frame", std::to_string(*source.frame));

    const uint32_t end = plan.first + samples;
    const uint32_t mean_samples = source.is_hurried ? std::min(end, AuxiliaryBuffers::kSamplesPerJob) : end;
    // A denoiser keeps whatever noise the guides share with the picture.
    const uint32_t guide_samples = source.is_hurried ? mean_samples : 4 * end;
    const auto guides = [&] {
        return renderer.window_of(renderer.auxiliary().surfaces(view, guide_samples, true, window, gives_up), window);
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
    attempt(options.layers.light_groups, "the light groups are left out",
            [&] { add_light_groups(renderer, source.labels.light_groups, window, finished); });
    std::vector<const Pass*> passes = options.layers.passes;
    std::stable_partition(passes.begin(), passes.end(),
                          [](const Pass* pass) { return pass->source != PassSource::surfaces; });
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
    attempt(options.layers.cryptomatte, "the mattes are left out",
            [&] { add_mattes(renderer, source.labels, mean_samples, window, finished, gives_up); });
    attempt(options.denoiser && !source.part_of, "the picture is not denoised", [&] {
        take_denoised(device,
                      denoise(device, noisy, guides(), *options.denoiser, finished.picture.summary().has_transparency,
                              warnings, gives_up),
                      finished);
    });
    attempt(options.denoiser && source.part_of, "the part has no guides",
            [&] { finished.layers.push_back(guide_layer(guides())); });
    if (source.part_of) {
        make_part({*source.part_of, {{plan.first, end}}, view.settings.backdrop == Backdrop::transparent},
                  renderer.film(), window, finished);
    }
    return finished;
}

RenderNeeds needs_of_render(const Device& device, const BuiltScene& scene, const SamplingPlan& plan,
                            const OutputOptions& options, const std::vector<std::filesystem::path>& files,
                            bool is_part) {
    const PackedScene& packed = scene.packed;
    const size_t pixels = size_t{1} * packed.size.x * packed.size.y;
    RenderNeeds needs{renderer_uses(scene, packed.size), {}};
    std::set<PassSource> sources = {PassSource::film};
    size_t layer_bytes = options.denoiser ? sizeof(SurfacePixel) : 0;
    size_t channels =
        4 + (options.denoiser ? 3 : 0) + (is_part ? most_channels_of_part(packed.constants.has(kShadowCatchers)) : 0);
    layer_bytes += options.layers.cryptomatte ? sizeof(PixelCoverage) : 0;
    channels +=
        (options.layers.cryptomatte ? kCryptomatteChannels : 0) + size_t{3} * packed.constants.light_group_count;
    for (const Pass* pass : options.layers.passes) {
        if (sources.insert(pass->source).second) layer_bytes += bytes_per_pixel(pass->source);
        channels += pass->channels.size();
    }
    needs.on_device.push_back({"layers and guides", pixels * layer_bytes});
    needs.on_device.push_back({"guiding", Guide::bytes_needed(device, packed.settings, packed.size, plan.end)});
    needs.on_device.push_back({"the photon map", PhotonMaps::bytes_needed(packed.settings, packed.size)});
    if (options.denoiser && !is_part)
        needs.on_device.push_back({"denoising", bytes_to_denoise(packed.size, plan.window,
                                                                 packed.settings.backdrop == Backdrop::transparent)});

    size_t writing = 0;
    for (const std::filesystem::path& file : files)
        writing = std::max(writing,
                           bytes_to_write(size_of(plan.window), output_format(file), options.sixteen_bits, channels));
    needs.on_host = {{"writing the picture", writing},
                     {"sampling", pixels * sampling_bytes_per_pixel(plan, packed.size)}};
    return needs;
}

}  // namespace blitray
