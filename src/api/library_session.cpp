#include "api/library_session.h"

#include <fmt/format.h>

#include "api/caller_device.h"
#include "film/exposure.h"
#include "formats/file_claims.h"
#include "scene/items.h"
#include "scene/light_groups.h"

namespace blitray {

void LibrarySession::follow(Warnings& warnings, uint32_t samples) {
    if (is_rendering_) return;
    const auto lock = store_->lock();
    if (revision_ == store_->revision()) return;
    export_.forget();
    const Scene& scene = store_->scene();
    Workload workload{revision_ == 0 ? INFINITY : 0};
    if (samples != kForTracing)
        workload.paths = 1.0 * scene.render.size.x * scene.render.size.y * (samples == 0 ? scene.render.spp : samples);
    const SceneEdits edits = store_->edits_since(revision_);
    session_.follow(scene, edits, workload, warnings);
    settings_ = scene.render;
    triangles_ = session_.follower().packed()->shown_triangles;
    const auto copy_names = [&](Section section, std::vector<std::string>& names) {
        names.resize(count_in(scene, section));
        for (Index i = 0; edits.is_everything && i < std::ssize(names); ++i) names[i] = named(scene, {section, i}).name;
        for (const Item item : edits.items) {
            if (item.section == section) names[item.index] = named(scene, item).name;
        }
    };
    copy_names(Section::node, labels_.nodes);
    copy_names(Section::material, labels_.materials);
    if (remembered_) followed_ = scene;
    has_past_ = false;
    revision_ = store_->revision();
}

void LibrarySession::remember_poses() {
    const auto lock = store_->lock();
    remembered_ = store_->scene();
    if (revision_ == store_->revision()) followed_ = remembered_;
    has_past_ = false;
}

void LibrarySession::prepare_labels(Warnings& warnings) {
    if (followed_ && !has_past_) session_.measure_flow_from(*remembered_, *followed_);
    has_past_ = true;
    const auto lock = store_->lock();
    if (revision_ == store_->revision()) return;
    const SceneEdits edits = store_->edits_since(revision_);
    if (edits.is_everything || edits.touches(Section::node) || edits.touches(Section::camera))
        warnings.add({},
                     "the scene has changed since the film's samples were taken, and this layer shows it as it was; "
                     "clear the film, or render, for the new one");
}

void LibrarySession::refuse_in_callback() const {
    if (is_rendering_) throw Error("a progress callback cannot do this to its own renderer");
}

void LibrarySession::clear() {
    refuse_in_callback();
    session_.clear();
}

Renderer& LibrarySession::film_renderer(Warnings& warnings) {
    follow_if_empty(warnings);
    return session_.renderer();
}

FinishedPicture LibrarySession::finish(const OutputOptions& options, Warnings& warnings) {
    follow_if_empty(warnings);
    if (!options.layers.empty()) prepare_labels(warnings);
    PictureSource source{settings_, {}, labels_, {}};
    {
        const auto lock = store_->lock();
        if (options.layers.light_groups) source.labels.light_groups = LightGroups(store_->scene()).names;
        source.settings.tonemap = store_->scene().render.tonemap;
        source.settings.exposure = store_->scene().render.exposure;
        source.settings.auto_exposure = store_->scene().render.auto_exposure;
    }
    if (wants_metering(source.settings)) {
        const auto [metered, is_new] = exposures_.try_emplace({source.settings.camera, source.settings.auto_exposure});
        if (is_new) metered->second = session_.meter(source.settings.auto_exposure);
        source.settings.exposure = metered->second;
    }
    return session_.finish(source, options, warnings);
}

void LibrarySession::check_output(const std::filesystem::path& file) const {
    const auto lock = store_->lock();
    blitray::check_output(file, store_->scene());
}

void LibrarySession::render(uint32_t samples, const std::function<bool(uint32_t, uint32_t)>& report,
                            Warnings& warnings) {
    const uint64_t cancellations = cancellations_;
    refuse_in_callback();
    // The first trees will probably serve all of the settings' samples.
    follow(warnings, revision_ == 0 ? 0 : std::min(samples, kMaxSamples));
    const uint32_t so_far = session_.samples();
    if (samples > kMaxSamples - so_far) throw Error(fmt::format("a pixel can have at most {} samples", kMaxSamples));
    const SamplingPlan plan = samples == 0 ? plan_of(settings_) : SamplingPlan{0, so_far + samples};
    Scheduler& scheduler = session_.schedule(plan);
    is_rendering_ = true;
    try {
        const auto after_round = [&](const SamplingProgress&) {
            if (!report(scheduler.next_sample(), plan.end)) cancel();
        };
        scheduler.run([&] { return cancellations_ != cancellations; }, after_round);
    } catch (...) {
        is_rendering_ = false;
        clear();
        throw;
    }
    is_rendering_ = false;
    if (!scheduler.is_done()) throw Cancelled();
}

blitray_stats LibrarySession::stats() {
    const SamplingProgress progress = session_.progress();
    return {progress.rays,
            triangles_,
            device().bytes_in_use(),
            device().uploaded_bytes(),
            settings_.size.x,
            settings_.size.y,
            samples(),
            gpu_of(device()),
            static_cast<float>(progress.seconds),
            static_cast<float>(trace_seconds_)};
}

}  // namespace blitray
