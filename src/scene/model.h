// Placing an imported model in a scene, as many times as wanted.
#pragma once

#include <span>
#include "scene/names.h"

namespace blitray {

class Model {
public:
    // Moves the model's textures and materials into the scene, named "prefix/name".
    Model(Scene model, const std::string& prefix, Index importer, Scene& scene, SceneNames& names);

    // Adds the model's nodes and lights beneath `parent`, named "parent/name". Meshes are shared.
    void instantiate(Index parent, Scene& scene, SceneNames& names) const;

    // After the scene's materials have got these new indices.
    void renumber(std::span<const Index> materials, std::span<const Index> textures);

    // Of one instance.
    size_t item_count() const { return nodes_.size() + lights_.size(); }
    size_t bytes_of_names(const std::string& parent) const { return own_name_bytes_ + item_count() * parent.size(); }

private:
    std::vector<Node> nodes_;
    std::vector<SceneLight> lights_;
    size_t own_name_bytes_ = 0;
};

}  // namespace blitray
