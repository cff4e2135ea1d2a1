// Numbers for a scene's meshes, which its nodes hold by pointer.
#pragma once

#include <unordered_map>

#include "scene/hierarchy.h"

namespace blitray {

class MeshList {
public:
    Index size() const { return static_cast<Index>(meshes_.size()); }
    const std::shared_ptr<const Mesh>& operator[](Index index) const { return meshes_[index]; }

    bool contains(const Mesh* mesh) const { return facts_.contains(mesh); }
    Index index_of(const Mesh* mesh) const { return mesh == nullptr ? kNone : facts_.at(mesh).index; }
    const Bounds& bounds_of(const Mesh* mesh) const { return facts_.at(mesh).bounds; }

    // One that is there already keeps its number.
    Index add(const std::shared_ptr<const Mesh>& mesh) {
        if (!facts_.contains(mesh.get())) facts_[mesh.get()] = {append(meshes_, mesh), mesh_bounds(*mesh)};
        return index_of(mesh.get());
    }

    void replace(Index index, const std::shared_ptr<const Mesh>& mesh) {
        facts_.erase(meshes_[index].get());
        facts_[mesh.get()] = {index, mesh_bounds(*mesh)};
        meshes_[index] = mesh;
    }

    // Later ones move down.
    template <class Predicate>
    void erase_if(Predicate is_meant) {
        const auto forget = [&](const auto& mesh) { return is_meant(mesh.get()) && facts_.erase(mesh.get()) > 0; };
        if (std::erase_if(meshes_, forget) == 0) return;
        for (Index i = 0; i < size(); ++i) facts_[meshes_[i].get()].index = i;
    }

private:
    struct Facts {
        Index index = kNone;
        Bounds bounds;
    };

    std::vector<std::shared_ptr<const Mesh>> meshes_;
    std::unordered_map<const Mesh*, Facts> facts_;
};

}  // namespace blitray
