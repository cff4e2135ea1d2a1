#include "session/session.h"

#include "film/exposure.h"

namespace blitray {

void Session::note_scene(bool has_changed) {
    if (const PackedScene* packed = follower_.packed())
        scenes_framing_ = {packed->camera, packed->size, packed->settings.bounces};
    if (!has_own_framing_) {
        has_changed |= scenes_framing_.size != framing_.size || scenes_framing_.camera != framing_.camera;
        framing_ = scenes_framing_;
    }
    if (has_changed) clear();
    if (!is_cleared_) follower_.renderer()->limit_bounces(framing_.bounces);
}

void Session::follow(const Scene& scene, const SceneEdits& edits, const Workload& workload, Warnings& warnings) {
    note_scene(follower_.follow(scene, edits, workload, warnings));
}

void Session::follow_frame(const Scene& scene, const Workload& workload, Warnings& warnings,
                           const std::function<void(const BuiltScene&)>& before_upload) {
    follower_.follow_frame(scene, workload, warnings, before_upload);
    note_scene(true);
}

void Session::poll(const Scene& scene, Warnings& warnings) { note_scene(follower_.poll(scene, warnings)); }

void Session::clear() {
    scheduler_.reset();
    is_cleared_ = true;
}

void Session::clear(const Framing& framing) {
    framing_ = framing;
    has_own_framing_ = true;
    clear();
}

Renderer& Session::renderer() {
    Renderer& renderer = *follower_.renderer();
    if (is_cleared_) {
        renderer.limit_bounces(framing_.bounces);
        renderer.restart(framing_.camera, framing_.size, policy_ == Policy::interactive);
    }
    is_cleared_ = false;
    return renderer;
}

Scheduler& Session::schedule(const SamplingPlan& plan, Team& team, Fingerprint fingerprint) {
    if (!scheduler_) return scheduler_.emplace(renderer(), team, plan, std::move(fingerprint), policy_);
    scheduler_->set_rules(plan);
    return *scheduler_;
}

void Session::measure_flow_from(const Scene& before, const Scene& now) {
    follower_.renderer()->auxiliary().set_past(pack_past(now, before, *follower_.packed()));
}

float Session::meter(AutoExposure mode) {
    return metered_exposure(follower_.renderer()->probe(scenes_framing_.camera, scenes_framing_.size), mode);
}

FinishedPicture Session::finish(const PictureSource& source, const OutputOptions& options, Warnings& warnings,
                                const GivesUp& gives_up) {
    const Scheduler& scheduler = scheduler_ ? *scheduler_ : schedule({});
    return finish_picture(renderer(), source, scheduler.plan(), scheduler.progress().samples, options, warnings,
                          gives_up);
}

}  // namespace blitray
