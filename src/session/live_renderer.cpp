#include "session/live_renderer.h"

#include <tbb/parallel_for_each.h>

namespace blitray {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMostTrianglesAtOnce = 100'000;
constexpr auto kPauseBeforeTidying = 1s;

template <class T>
bool is_running(const std::future<T>& future) {
    return future.valid() && future.wait_for(0s) != std::future_status::ready;
}

bool is_far_from(const ScenePacker* packer, const Scene& scene) {
    return packer == nullptr || packer->geometry().new_triangles(scene) > kMostTrianglesAtOnce;
}

}  // namespace

void LiveRenderer::pack_in_background(const Scene& scene) {
    edited_since_started_ = false;
    auto next = packer_ == nullptr ? std::make_unique<ScenePacker>() : packer_->successor();
    // What the user waits for gets quick trees, and tidying replaces them.
    next->trees() = {device_.tree_builder(), building_ ? 0 : INFINITY};
    next_ = std::async(std::launch::async, [scene, packer = std::move(next)]() mutable {
        Warnings told_later;
        packer->update(scene, told_later);
        return std::move(packer);
    });
}

bool LiveRenderer::set_scene(const Scene& scene, Warnings& warnings) {
    last_edit_ = Clock::now();
    edited_since_started_ = may_tidy_ = true;
    building_ = is_far_from(packer_.get(), scene);
    if (building_) {
        if (!next_.valid()) pack_in_background(scene);
        return false;
    }
    in_step_ = false;
    packer_->update(scene, warnings);
    renderer_->update(packer_->packed(), &packer_->changes());
    in_step_ = true;
    const bool changed = packer_->changes().affects_picture;
    packer_->forget_changes();
    return changed;
}

bool LiveRenderer::poll(const Scene& scene, Warnings& warnings) {
    start_preparing();
    if (!next_.valid()) {
        const bool tidies = has_background_work() && Clock::now() - last_edit_ > kPauseBeforeTidying;
        if (building_ || tidies) pack_in_background(scene);
        return false;
    }
    if (is_running(next_)) return false;
    if (edited_since_started_ && !building_) {
        next_ = {};
        return false;
    }

    // Whatever goes wrong from here on is not tried again until the next edit, unless there has been one.
    const bool was_building = building_;
    may_tidy_ = building_ = edited_since_started_;
    std::unique_ptr<ScenePacker> next = next_.get();
    if (is_far_from(next.get(), scene)) return false;
    may_tidy_ = building_ = false;
    next->trees().paths = 0;
    next->update(scene, warnings);
    if (renderer_) {
        renderer_->update(next->packed(), nullptr);
    } else {
        renderer_.emplace(device_, next->packed(), glm::uvec2(1));
    }
    next->forget_changes();
    const bool changed = was_building || packer_->geometry().lacks_tangents();
    packer_ = std::move(next);
    in_step_ = may_tidy_ = true;
    is_prepared_ = false;
    return changed;
}

void LiveRenderer::prepare_to_move(std::vector<const Mesh*> meshes) {
    to_prepare_ = std::move(meshes);
    is_prepared_ = false;
    start_preparing();
}

void LiveRenderer::start_preparing() {
    if (is_prepared_ || packer_ == nullptr || is_running(preparing_)) return;
    is_prepared_ = true;
    preparing_ =
        std::async(std::launch::async, [trees = packer_->geometry().trees_of(to_prepare_), builder = packer_->trees()] {
            tbb::parallel_for_each(trees, [&](const std::shared_ptr<LazyTree>& tree) {
                tree->get(builder, builder.prefers_quick(tree->triangle_count()));
            });
        });
}

}  // namespace blitray
