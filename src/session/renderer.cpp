#include "session/renderer.h"

#include <fmt/format.h>

#include "accel/bvh_accelerator.h"
#include "session/room.h"

namespace blitray {
namespace {

Device& with_room_for(Device& device, const BuiltScene& scene, glm::uvec2 size) {
    const std::vector<MemoryUse> uses = renderer_uses(scene, size);
    require_room(device, total_of(uses), uses);
    return device;
}

}  // namespace

Renderer::Renderer(Device& device, const PackedScene& packed)
    : Renderer(device, {packed, BvhAccelerator(packed)}, packed.size) {}

Renderer::Renderer(Device& device, const BuiltScene& scene, glm::uvec2 size)
    : device_(with_room_for(device, scene, size)),
      scene_(device, scene),
      film_(device),
      auxiliary_(device),
      denoiser_(device),
      history_(device),
      guide_(device),
      photons_(device) {
    photons_.take_scene(scene.packed);
    view_.scene = scene_.view();
    view_.settings = scene.packed.settings;
    restart(scene.packed.camera, size);
}

void Renderer::update(const BuiltScene& scene, const PackChanges* changes) {
    if (const size_t bytes = scene_.bytes_to_add(scene, changes); bytes > 0)
        require_room(device_, bytes, memory_uses(scene));
    if (changes != nullptr) {
        scene_.update(scene, *changes);
    } else {
        scene_ = DeviceScene(device_, scene, &scene_);
    }
    if (view_.settings != scene.packed.settings ||
        view_.scene.has(kRareFeatures) != scene.packed.constants.has(kRareFeatures))
        paths_per_second_ = 0;
    view_.scene = scene_.view();
    view_.settings = scene.packed.settings;
    if (changes == nullptr) auxiliary_.forget();  // the colliders may be numbered anew
    auxiliary_.forget_labels();
    auxiliary_.set_past({});
    history_.forget();
    if (changes != nullptr && !changes->affects_picture) return;
    guide_.forget();
    photons_.take_scene(scene.packed);
}

void Renderer::restart(const Camera& camera, glm::uvec2 size, bool keeps_guide) {
    if (!film_.has_room_for(size, film_layers_of(view_.scene))) {
        const MemoryUse use = film_use(size, film_layers_of(view_.scene));
        require_room(device_, use.bytes, {use});
    }
    film_.reset(size, film_layers_of(view_.scene));
    auxiliary_.forget();
    history_.start_frame();
    photons_.forget();
    if (keeps_guide) {
        guide_.keep_for_other_view();
    } else {
        guide_.forget();
    }
    view_.film = film_.view();
    view_.chosen_pixels = {};
    set_camera(view_, camera);
}

void Renderer::set_camera(RenderView& view, const Camera& camera) {
    view.camera = camera;
    view.camera_solids = {};
    if (!view.scene.has(kSolids)) return;
    device_.walk(SolidsJob{view, camera_solids_.at_least(device_, 1)}, 1);
    view.camera_solids = camera_solids_.download()[0];
}

Picture Renderer::probe(const Camera& camera, glm::uvec2 size) {
    constexpr uint32_t kLongestSide = 64;
    constexpr uint32_t kSamples = 16;
    constexpr uint32_t kMostBounces = 8;  // as in the viewer's drafts
    size = glm::max(size * kLongestSide / std::max(size.x, size.y), 1U);
    Film film(device_);
    film.reset(size, film_layers_of(view_.scene));
    RenderView view = view_;
    view.film = film.view();
    view.chosen_pixels = {};
    view.settings.seed = 0;
    view.settings.bounces = std::min(view.settings.bounces, kMostBounces);
    set_camera(view, camera);
    device_.render(view, {0, kSamples}, {});
    device_.run(DevelopJob{view.film, view.settings.backdrop == Backdrop::transparent, film.developed()}, size);
    return {size.x, size.y, device_.read(DeviceSpan<const DevelopedPixel>(film.developed()))};
}

void Renderer::restrict_to(std::span<const uint32_t> pixels) {
    const DeviceSpan<uint32_t> span = pixels_.at_least(device_, pixels.size());
    device_.write(span, pixels);
    view_.chosen_pixels = span;
}

PassResult Renderer::render_pass(SampleRange samples, const Interruption& interrupted) {
    if (uint64_t{samples.first} + samples.count > kMaxSamples)
        throw Error(fmt::format("a pixel can have at most {} samples", kMaxSamples));
    PassResult result{0, true, 0, samples.count};
    const auto add = [&](const PassResult& more) {
        result.rays += more.rays;
        result.is_whole = more.is_whole;
    };
    while (result.is_whole && result.unstarted > 0) {
        if (result.finished > 0 && interrupted && interrupted() != Stop::no) {
            result.is_whole = false;
            break;
        }
        const uint32_t next = samples.first + result.finished;
        add(guide_.prepare(view_, photons_, next, interrupted));
        if (!result.is_whole) break;
        uint32_t count = std::min(result.unstarted, guide_.end() - next);
        if (photons_.are_used())
            count = std::min(count, PhotonMaps::kSamplesPerMap - next % PhotonMaps::kSamplesPerMap);
        RenderView view = photons_.with_map(view_, next);
        if (guide_.pays()) view.guide = guide_.view();
        add(device_.render(view, {next, count}, interrupted));
        result.unstarted -= count;
        if (result.is_whole) result.finished += count;
    }
    return result;
}

DeviceSpan<const DevelopedPixel> Renderer::develop() {
    device_.run(DevelopJob{view_.film, view_.settings.backdrop == Backdrop::transparent, film_.developed()}, size());
    return film_.developed();
}

DeviceSpan<const vec3> Renderer::develop_sorted() {
    const SceneView& scene = view_.scene;
    develop();
    for (const auto& [first, count] :
         {std::pair(0U, scene.shading_passes), {scene.shading_passes, scene.light_group_count}}) {
        if (count > 0)
            device_.run(DevelopSortedJob{view_.film, first, count, film_.developed(), film_.developed_sorted()},
                        size());
    }
    return film_.developed_sorted();
}

DeviceSpan<const DevelopedPixel> Renderer::relight(std::span<const vec3> gains) {
    const size_t count = film_.pixel_count();
    if (gains.empty() || gains.size() != view_.scene.light_group_count) return develop();
    RelightJob job{
        develop_sorted().subspan(view_.scene.shading_passes * count, gains.size() * count), {}, film_.developed()};
    std::ranges::copy(gains, job.gains);
    device_.run(job, size());
    return film_.developed();
}

DeviceSpan<const DevelopedPixel> Renderer::denoise(DeviceSpan<const DevelopedPixel> noisy, uint32_t guide_samples,
                                                   Denoiser denoiser) {
    const DeviceSpan<const SurfacePixel> guides = auxiliary_.surfaces(view_, guide_samples, true);
    Warnings none;
    return denoiser_.run({size(), history_.blend({view_.camera, size(), noisy, guides}), guides, denoiser,
                          view_.settings.backdrop == Backdrop::transparent, DenoisePace::live},
                         none);
}

PassWords Renderer::pass(const Pass& wanted, uint32_t samples, std::optional<PixelWindow> window,
                         const GivesUp& gives_up) {
    switch (wanted.source) {
        case PassSource::film: return words_of(wanted, develop());
        case PassSource::surfaces:
            return words_of(wanted, auxiliary_.surfaces(view_, samples, false, window, gives_up));
        case PassSource::identities: return words_of(wanted, auxiliary_.identities(view_, gives_up));
        case PassSource::labels: return words_of(wanted, auxiliary_.labels(view_, gives_up));
        case PassSource::costs: return words_of(wanted, auxiliary_.costs(view_, gives_up));
        case PassSource::sorted:
            if (view_.scene.shading_passes == 0)
                throw Error(
                    fmt::format("the film has no '{}' pass: name it in render.layers before rendering", wanted.name));
            return {
                develop_sorted().subspan(wanted.offset * film_.pixel_count(), film_.pixel_count()).as<const uint32_t>(),
                3, 0, 3};
        case PassSource::picture:
        case PassSource::denoised_picture: break;
    }
    throw std::logic_error("the pass is not on the device");
}

}  // namespace blitray
