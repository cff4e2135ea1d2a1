// A renderer that follows a scene as it is edited. No edit waits for the flat tree: that is built in the background.
#pragma once

#include <chrono>
#include <future>

#include "pack/scene_packer.h"
#include "session/renderer.h"

namespace blitray {

// If a call throws, the renderer keeps the last scene that it could take.
class LiveRenderer {
public:
    explicit LiveRenderer(Device& device) : device_(device) {}

    // Returns whether the picture has changed, so that the renderer needs a restart. A scene with much new geometry
    // is only taken by a later `poll`.
    bool set_scene(const Scene& scene, Warnings& warnings);

    // Takes what the background has finished, and has it flatten again once edits pause. `scene` is the last one set.
    bool poll(const Scene& scene, Warnings& warnings);

    // Builds what moving these meshes needs, in the background.
    void prepare_to_move(std::vector<const Mesh*> meshes);

    // Whether the scene that was set last is still being packed.
    bool is_building() const { return building_; }
    bool has_background_work() const {
        return next_.valid() || (in_step_ && may_tidy_ && packer_->geometry().is_untidy());
    }

    // Null until there is a scene.
    Renderer* renderer() { return renderer_ ? &*renderer_ : nullptr; }

    // What the device holds, or null if the last scene set could not be taken.
    const PackedScene* packed() const { return in_step_ ? &packer_->packed() : nullptr; }

private:
    using Clock = std::chrono::steady_clock;

    void pack_in_background(const Scene& scene);
    void start_preparing();

    Device& device_;
    std::unique_ptr<ScenePacker> packer_;
    std::optional<Renderer> renderer_;
    bool in_step_ = false;
    bool building_ = false;
    bool edited_since_started_ = false;
    bool may_tidy_ = true;
    Clock::time_point last_edit_;
    std::vector<const Mesh*> to_prepare_;
    bool is_prepared_ = true;
    std::future<std::unique_ptr<ScenePacker>> next_;
    std::future<void> preparing_;
};

}  // namespace blitray
