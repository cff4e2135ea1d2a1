#include "session/host_scene.h"

#include <tbb/parallel_for_each.h>

namespace blitray {

TreeBuilder HostScene::builder_for(const Workload& workload) const {
    return {quick_builder_of(device_), workload.paths, workload.idle_seconds};
}

void HostScene::update(const Scene& scene, const Workload& workload, Warnings& warnings) {
    packer_->trees() = builder_for(workload);
    packer_->update(scene, warnings);
}

void HostScene::update_frame(const Scene& scene, const Workload& workload, Warnings& warnings) {
    packer_->trees() = builder_for(workload);
    packer_->update_frame(scene, warnings);
}

std::function<void()> HostScene::preparation(const std::vector<const Mesh*>& meshes, const Workload& workload) const {
    TreeBuilder builder = builder_for(workload);
    builder.kind = packer_->trees().kind;
    return [trees = geometry().trees_of(meshes), builder] {
        tbb::parallel_for_each(trees, [&](const std::shared_ptr<LazyTree>& tree) {
            tree->get(builder, builder.prefers_quick(tree->triangle_count()));
        });
    };
}

}  // namespace blitray
