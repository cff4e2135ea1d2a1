#include "api/scene_follower.h"

#include <fmt/format.h>

#include "formats/file_claims.h"

namespace blitray {
namespace {

bool is_same_camera(const Camera& a, const Camera& b) {
    return std::ranges::equal(std::as_bytes(std::span(&a, 1)), std::as_bytes(std::span(&b, 1)));
}

}  // namespace

// An update never builds the flat tree again, and never drops a mesh.
bool SceneFollower::is_worth_packing_afresh(const Scene& scene) const {
    if (packer_ == nullptr) return true;
    const size_t added = packer_->geometry().new_triangles(scene);
    const size_t unused = packer_->geometry().unused_triangles();
    return added > 0 && 2 * (added + unused) > packed().triangles.size();
}

void SceneFollower::pack_afresh(const Scene& scene, const TreeBuilder& trees, Warnings& warnings) {
    std::unique_ptr<ScenePacker> next = packer_ == nullptr ? std::make_unique<ScenePacker>() : packer_->successor();
    next->trees() = trees;
    next->update(scene, warnings);
    if (renderer_) {
        renderer_->update(next->packed(), nullptr);
    } else {
        renderer_.emplace(*device_, next->packed(), glm::uvec2(1));  // tracing needs no film
    }
    packer_ = std::move(next);
}

void SceneFollower::follow(Warnings& warnings, uint32_t samples) {
    if (is_rendering_) return;
    const auto lock = store_->lock();
    if (revision_ == store_->revision()) return;
    export_.forget();
    const Scene& scene = store_->scene();
    bool afresh = is_worth_packing_afresh(scene);
    TreeBuilder trees{device_->tree_builder(), samples == kForTracing && packer_ == nullptr ? INFINITY : 0};
    if (samples != kForTracing)
        trees.paths = 1.0 * scene.render.size.x * scene.render.size.y * (samples == 0 ? scene.render.spp : samples);
    if (!afresh) {
        packer_->trees() = trees;
        try {
            packer_->update(scene, warnings);
            afresh = packer_->geometry().lacks_tangents();
        } catch (const Error&) {
            afresh = true;  // a moved mesh's transform starts from where it was, and may be out of range from there
        }
    }
    if (afresh) {
        pack_afresh(scene, trees, warnings);
    } else {
        renderer_->update(packed(), &packer_->changes());
    }
    if (afresh || packer_->changes().affects_picture || packed().size != renderer_->size() ||
        !is_same_camera(packed().camera, renderer_->view().camera)) {
        clear();
    }
    packer_->forget_changes();
    remember(scene);
    revision_ = store_->revision();
}

void SceneFollower::remember(const Scene& scene) {
    source_ = {scene.render, {}, {}, {}};
    for (const Node& node : scene.nodes) source_.node_names.push_back(node.name);
}

void SceneFollower::refuse_in_callback() const {
    if (is_rendering_) throw Error("a progress callback cannot do this to its own renderer");
}

void SceneFollower::clear() {
    refuse_in_callback();
    is_started_ = is_uneven_ = false;
    samples_ = rays_ = 0;
    render_seconds_ = 0;
}

Renderer& SceneFollower::film_renderer(Warnings& warnings) {
    follow_if_empty(warnings);
    if (!is_started_) renderer_->restart(packed().camera, packed().size);
    is_started_ = true;
    return *renderer_;
}

PictureSource SceneFollower::picture_source() const {
    PictureSource source = source_;
    const auto lock = store_->lock();
    source.settings.tonemap = store_->scene().render.tonemap;
    source.settings.exposure = store_->scene().render.exposure;
    return source;
}

void SceneFollower::check_output(const std::filesystem::path& file) const {
    const auto lock = store_->lock();
    blitray::check_output(file, store_->scene());
}

void SceneFollower::render(uint32_t samples, const std::function<bool(uint32_t, uint32_t)>& report,
                           Warnings& warnings) {
    const uint64_t cancellations = cancellations_;
    refuse_in_callback();
    // The first trees will probably serve all of the settings' samples.
    follow(warnings, packer_ == nullptr ? 0 : std::min(samples, kMaxSamples));
    if (samples > kMaxSamples - samples_) throw Error(fmt::format("a pixel can have at most {} samples", kMaxSamples));
    Renderer& renderer = film_renderer(warnings);
    SamplingPlan plan;
    plan.first = is_uneven_ ? 0 : samples_;
    plan.end = samples == 0 ? std::max<uint32_t>(source_.settings.spp, samples_) : samples_ + samples;
    plan.window = {0, 0, renderer.size()};
    if (plan.end == samples_) return;
    Team alone;
    Accumulator accumulator(renderer, alone, plan, {});
    if (is_uneven_) accumulator.carry_on();

    is_rendering_ = true;
    try {
        const auto after_round = [&](const SamplingProgress&) {
            samples_ = accumulator.next_sample();
            if (!report(samples_, plan.end)) cancel();
        };
        const SamplingProgress done = accumulator.run([&] { return cancellations_ != cancellations; }, after_round);
        is_uneven_ = plan.first + done.samples > samples_;
        rays_ += done.rays;
        render_seconds_ += done.seconds;
    } catch (...) {
        is_rendering_ = false;
        clear();
        throw;
    }
    is_rendering_ = false;
    if (samples_ < plan.end) throw Cancelled();
}

blitray_stats SceneFollower::stats() const {
    const glm::ivec2 size = source_.settings.size;
    const std::string id = device_->id();
    return {rays_,
            packer_ == nullptr ? 0 : packed().triangle_count(),
            device_->bytes_in_use(),
            device_->uploaded_bytes(),
            size.x,
            size.y,
            samples_,
            parse_device_choice(id)->kind == DeviceChoice::Kind::cpu ? kNone : parse_device_choice(id)->index,
            static_cast<float>(render_seconds_),
            static_cast<float>(trace_seconds_)};
}

}  // namespace blitray
