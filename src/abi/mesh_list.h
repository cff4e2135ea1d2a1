// Numbers for a scene's meshes, which its nodes hold by pointer.
#pragma once

#include <unordered_map>

#include "scene/hierarchy.h"

namespace blitray {

class MeshList {
public:
    Index size() const { return static_cast<Index>(meshes_.size()); }
    const std::shared_ptr<const Mesh>& operator[](Index index) const { return meshes_[index]; }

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

    void erase(Index first, Index count) {
        for (Index i = first; i < first + count; ++i) facts_.erase(meshes_[i].get());
        meshes_.erase(meshes_.begin() + first, meshes_.begin() + first + count);
        for (Index i = first; i < size(); ++i) facts_[meshes_[i].get()].index = i;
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
