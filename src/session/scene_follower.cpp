#include "session/scene_follower.h"

#include <utility>

namespace blitray {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMostTrianglesAtOnce = 100'000;  // that an edit waits for
constexpr auto kPauseBeforeTidying = 1s;

// What somebody is waiting for gets quick trees. Tidying replaces them.
constexpr Workload kHurried{0};

template <class T>
bool is_running(const std::future<T>& future) {
    return future.valid() && future.wait_for(0s) != std::future_status::ready;
}

}  // namespace

std::unique_ptr<HostScene> SceneFollower::fresh_copy() const {
    return std::make_unique<HostScene>(device_, copy_.get());
}

// Whether to pack afresh. Otherwise new meshes become instances, and old ones keep their memory.
bool SceneFollower::is_far_from(const HostScene* copy, const Scene& scene) const {
    if (copy == nullptr) return true;
    const size_t added = copy->geometry().new_triangles(scene);
    if (policy_ == Policy::interactive) return added > kMostTrianglesAtOnce;
    const size_t replaced =
        added > 0 ? added + copy->geometry().unused_triangles() : copy->geometry().abandoned_triangles(scene);
    return 2 * replaced > copy->packed().primitive_count();
}

// Returns false if the scene has to be packed afresh.
bool SceneFollower::update_copy(const Scene& scene, const SceneEdits& edits, const Workload& workload,
                                Warnings& warnings) {
    // A copy that has missed earlier edits cannot follow these alone.
    const bool was_in_step = std::exchange(is_in_step_, false);
    if (was_in_step && copy_->patch(scene, edits, workload, warnings)) return true;
    if (is_far_from(copy_.get(), scene)) return false;
    copy_->update(scene, workload, warnings);
    return true;
}

bool SceneFollower::upload_changes() {
    renderer_->update(copy_->built(), &copy_->changes());
    is_in_step_ = true;
    const bool has_changed = copy_->changes().affects_picture;
    copy_->forget_changes();
    return has_changed;
}

void SceneFollower::upload_whole(std::unique_ptr<HostScene> next) {
    if (renderer_) {
        renderer_->update(next->built(), nullptr);
    } else {
        renderer_.emplace(device(), next->built(), glm::uvec2(1));  // tracing alone needs no film
    }
    next->forget_changes();
    copy_ = std::move(next);
    is_in_step_ = true;
}

bool SceneFollower::follow(const Scene& scene, const SceneEdits& edits, const Workload& workload, Warnings& warnings) {
    if (policy_ == Policy::interactive) {
        last_edit_ = Clock::now();
        was_edited_meanwhile_ = may_tidy_ = true;
        is_building_ = false;
        if (update_copy(scene, edits, kHurried, warnings)) return upload_changes();
        is_building_ = true;
        if (!next_.valid()) pack_in_background(scene);
        return false;
    }
    bool is_updated = false;
    try {
        is_updated = update_copy(scene, edits, workload, warnings) && !copy_->geometry().lacks_tangents();
    } catch (const Error&) {
        is_updated = false;  // a moved mesh's transform starts from where it was, and may be out of range from there
    }
    if (is_updated) return upload_changes();
    std::unique_ptr<HostScene> next = fresh_copy();
    next->update(scene, workload, warnings);
    upload_whole(std::move(next));
    return true;
}

void SceneFollower::follow_frame(const Scene& scene, const Workload& workload, Warnings& warnings,
                                 const std::function<void(const BuiltScene&)>& before_upload) {
    std::unique_ptr<HostScene> first = copy_ == nullptr ? fresh_copy() : nullptr;
    HostScene& copy = first != nullptr ? *first : *copy_;
    is_in_step_ = false;
    copy.update_frame(scene, workload, warnings);
    before_upload(copy.built());
    if (first != nullptr) return upload_whole(std::move(first));
    upload_changes();
}

void SceneFollower::pack_in_background(const Scene& scene) {
    was_edited_meanwhile_ = false;
    next_ = std::async(std::launch::async,
                       [scene, copy = fresh_copy(), workload = is_building_ ? kHurried : Workload()]() mutable {
                           Warnings told_later;
                           copy->update(scene, workload, told_later);
                           return std::move(copy);
                       });
}

bool SceneFollower::poll(const Scene& scene, Warnings& warnings) {
    start_preparing();
    if (!next_.valid()) {
        const bool tidies = has_background_work() && Clock::now() - last_edit_ > kPauseBeforeTidying;
        if (is_building_ || tidies) pack_in_background(scene);
        return false;
    }
    if (is_running(next_)) return false;
    if (was_edited_meanwhile_ && !is_building_) {
        next_ = {};
        return false;
    }

    // If this fails, it is tried again only for a scene that has been edited since it started.
    const bool was_building = is_building_;
    may_tidy_ = is_building_ = was_edited_meanwhile_;
    std::unique_ptr<HostScene> next = next_.get();
    if (was_edited_meanwhile_ && is_far_from(next.get(), scene)) return false;
    may_tidy_ = is_building_ = false;
    if (was_edited_meanwhile_ || !next->patch(scene, {}, kHurried, warnings)) next->update(scene, kHurried, warnings);
    const bool has_changed = was_building || !is_in_step_ || copy_->geometry().lacks_tangents();
    upload_whole(std::move(next));
    may_tidy_ = true;
    is_prepared_ = false;
    return has_changed;
}

void SceneFollower::prepare_to_move(std::vector<const Mesh*> meshes) {
    to_prepare_ = std::move(meshes);
    is_prepared_ = false;
    start_preparing();
}

void SceneFollower::start_preparing() {
    if (is_prepared_ || copy_ == nullptr || is_running(preparing_)) return;
    is_prepared_ = true;
    preparing_ = std::async(std::launch::async, copy_->preparation(to_prepare_, kHurried));
}

}  // namespace blitray
