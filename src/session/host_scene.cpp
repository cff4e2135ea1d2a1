#include "session/host_scene.h"

namespace blitray {

TreeBuilder HostScene::builder_for(const Workload& workload) const {
    return {quick_builder_of(device_), workload.paths, workload.idle_seconds, tree_kind_};
}

void HostScene::follow_with_trees(const Scene& scene, const Workload& workload) {
    tree_kind_ = scene.render.tree;
    if (changes().is_repacked) return accelerator_->build(packed(), builder_for(workload), packer_->changes());
    accelerator_->refit(packed(), builder_for(workload), packer_->changes());
}

void HostScene::update(const Scene& scene, const Workload& workload, Warnings& warnings) {
    packer_->update(scene, warnings);
    follow_with_trees(scene, workload);
}

bool HostScene::patch(const Scene& scene, const SceneEdits& edits, const Workload& workload, Warnings& warnings) {
    if (!packer_->patch(scene, edits, warnings)) return false;
    follow_with_trees(scene, workload);
    return true;
}

void HostScene::update_frame(const Scene& scene, const Workload& workload, Warnings& warnings) {
    packer_->update_frame(scene, warnings);
    follow_with_trees(scene, workload);
}

std::function<void()> HostScene::preparation(const std::vector<const Mesh*>& meshes, const Workload& workload) {
    return accelerator_->preparation(meshes, builder_for(workload));
}

}  // namespace blitray
