// A scene as the host keeps it ready for one device: packed, and with its trees. It uses no memory of the device, so
// any thread may work on it.
#pragma once

#include "device/device.h"
#include "pack/scene_packer.h"

namespace blitray {

// What new trees are for, which decides how long they may take to build.
struct Workload {
    double paths = INFINITY;
    double idle_seconds = 0;  // for which the host would wait anyway
};

class HostScene {
public:
    // It shares the texels that `earlier` has made.
    HostScene(FutureDevice device, const HostScene* earlier)
        : device_(std::move(device)),
          packer_(earlier == nullptr ? std::make_unique<ScenePacker>() : earlier->packer_->successor()),
          accelerator_(accelerator_for(device_)) {}

    // As ScenePacker has them.
    void update(const Scene& scene, const Workload& workload, Warnings& warnings);
    bool patch(const Scene& scene, const SceneEdits& edits, const Workload& workload, Warnings& warnings);
    void update_frame(const Scene& scene, const Workload& workload, Warnings& warnings);
    const PackedScene& packed() const { return packer_->packed(); }
    const PackChanges& changes() const { return packer_->changes(); }
    void forget_changes() { packer_->forget_changes(); }
    const GeometryPacker& geometry() const { return packer_->geometry(); }

    BuiltScene built() const { return {packed(), *accelerator_}; }

    // Whether packing afresh would render faster or take less memory.
    bool is_untidy() const { return packer_->is_untidy() || accelerator_->is_untidy(); }

    // Work for another thread, which moving these meshes would otherwise have to wait for.
    std::function<void()> preparation(const std::vector<const Mesh*>& meshes, const Workload& workload);

private:
    void follow_with_trees(const Scene& scene, const Workload& workload);
    TreeBuilder builder_for(const Workload& workload) const;

    FutureDevice device_;
    std::unique_ptr<ScenePacker> packer_;
    std::unique_ptr<Accelerator> accelerator_;
    TreeKind tree_kind_ = TreeKind::automatic;
};

}  // namespace blitray
