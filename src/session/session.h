// One scene on one device, and the film that is rendered of it. The program, the viewer and the library all render
// through this, and differ in their Policy.
#pragma once

#include "session/finishing.h"
#include "session/scene_follower.h"

namespace blitray {

// What the film shows of the scene.
struct Framing {
    Camera camera;
    glm::uvec2 size;
    uint32_t bounces;
};

class Session {
public:
    Session(FutureDevice device, Policy policy) : policy_(policy), follower_(std::move(device), policy) {}

    // As SceneFollower has them. A change that shows empties the film, as does every frame.
    void follow(const Scene& scene, const SceneEdits& edits, const Workload& workload, Warnings& warnings);
    void follow_frame(const Scene& scene, const Workload& workload, Warnings& warnings,
                      const std::function<void(const BuiltScene&)>& before_upload);
    void poll(const Scene& scene, Warnings& warnings);

    SceneFollower& follower() { return follower_; }
    Device& device() const { return follower_.device(); }

    // Empties the film. With a framing, that takes the place of the scene's own from now on.
    void clear();
    void clear(const Framing& framing);

    // Whether the film has been emptied, and not used since.
    bool is_cleared() const { return is_cleared_; }

    // With the film as the last samples have left it, or else empty. Needs a scene.
    Renderer& renderer();

    // The film's scheduler. If it has one already, that goes on under the plan's stopping rules.
    Scheduler& schedule(const SamplingPlan& plan) { return schedule(plan, alone_, {}); }
    Scheduler& schedule(const SamplingPlan& plan, Team& team, Fingerprint fingerprint);

    // The first sample that some pixel still waits for.
    uint32_t samples() const { return scheduler_ ? scheduler_->next_sample() : 0; }
    SamplingProgress progress() const { return scheduler_ ? scheduler_->progress() : SamplingProgress(); }

    // `now` is the scene that was followed last. It holds until the next is.
    void measure_flow_from(const Scene& before, const Scene& now);

    // The exposure for the scene's own camera. The film stays as it is.
    float meter(AutoExposure mode);

    // As finish_picture.
    FinishedPicture finish(const PictureSource& source, const OutputOptions& options, Warnings& warnings,
                           const GivesUp& gives_up = {});

private:
    void note_scene(bool has_changed);

    Policy policy_;
    SceneFollower follower_;
    Team alone_;
    std::optional<Scheduler> scheduler_;
    Framing framing_{};
    Framing scenes_framing_{};
    bool has_own_framing_ = false;
    bool is_cleared_ = true;
};

}  // namespace blitray
