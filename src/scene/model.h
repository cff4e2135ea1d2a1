// Placing an imported model in a scene, as many times as wanted.
#pragma once

#include "scene/names.h"

namespace blitray {

class Model {
public:
    // Moves the model's textures and materials into the scene, named "prefix/name".
    Model(Scene model, const std::string& prefix, Index importer, Scene& scene, SceneNames& names);

    // Adds the model's nodes and lights beneath `parent`, named "parent/name". Meshes are shared.
    void instantiate(Index parent, Scene& scene, SceneNames& names) const;

private:
    std::vector<Node> nodes_;
    std::vector<SceneLight> lights_;
};

}  // namespace blitray
