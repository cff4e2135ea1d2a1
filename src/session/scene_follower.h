// Keeps a device's copy of a scene in step with the scene.
#pragma once

#include <chrono>

#include "session/host_scene.h"
#include "session/policy.h"
#include "session/renderer.h"

namespace blitray {

// If a call throws, the renderer keeps the last scene that it could take.
class SceneFollower {
public:
    SceneFollower(FutureDevice device, Policy policy) : device_(std::move(device)), policy_(policy) {}

    // `edits` are those since the last call. Returns whether the picture has changed, apart from its camera and size.
    // Under the interactive policy, a scene with much new geometry is only taken by a later `poll`.
    bool follow(const Scene& scene, const SceneEdits& edits, const Workload& workload, Warnings& warnings);

    // For the frames of an animation, in place of `follow`. `before_upload` is called once the frame is packed.
    void follow_frame(const Scene& scene, const Workload& workload, Warnings& warnings,
                      const std::function<void(const BuiltScene&)>& before_upload);

    // Takes what the background has finished, and has it pack afresh once edits pause. `scene` is the last one that was
    // followed. Returns as `follow` does.
    bool poll(const Scene& scene, Warnings& warnings);

    // Builds what moving these meshes needs, in the background.
    void prepare_to_move(std::vector<const Mesh*> meshes);

    // Frees the host's copy, for when no other scene is to follow.
    void release() { copy_.reset(); }

    // Whether the scene that was followed last is still being packed.
    bool is_building() const { return is_building_; }
    bool has_background_work() const {
        return next_.valid() || (packed() != nullptr && may_tidy_ && copy_->is_untidy());
    }

    // Waits until it is open.
    Device& device() const { return *device_.get().device; }

    // Null until there is a scene.
    Renderer* renderer() { return renderer_ ? &*renderer_ : nullptr; }

    // What the device holds, or null if the last scene could not be taken.
    const PackedScene* packed() const { return is_in_step_ && copy_ != nullptr ? &copy_->packed() : nullptr; }
    BuiltScene built() const { return copy_->built(); }  // if there is one

private:
    using Clock = std::chrono::steady_clock;

    std::unique_ptr<HostScene> fresh_copy() const;
    bool is_far_from(const HostScene* copy, const Scene& scene) const;
    bool update_copy(const Scene& scene, const SceneEdits& edits, const Workload& workload, Warnings& warnings);
    bool upload_changes();
    void upload_whole(std::unique_ptr<HostScene> next);
    void pack_in_background(const Scene& scene);
    void start_preparing();

    FutureDevice device_;
    Policy policy_;
    std::unique_ptr<HostScene> copy_;
    std::optional<Renderer> renderer_;
    bool is_in_step_ = false;  // whether the device has the last scene

    // Of the interactive policy.
    bool is_building_ = false;
    bool was_edited_meanwhile_ = false;  // since the background started
    bool may_tidy_ = true;
    Clock::time_point last_edit_;
    std::vector<const Mesh*> to_prepare_;
    bool is_prepared_ = true;
    std::future<std::unique_ptr<HostScene>> next_;
    std::future<void> preparing_;
};

}  // namespace blitray
