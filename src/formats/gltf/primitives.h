// From a glTF primitive to a mesh, in some pose.
#pragma once

#include <glm/mat4x4.hpp>

#include "formats/gltf/document.h"
#include "scene/mesh.h"

namespace blitray {

struct Pose {
    std::vector<float> morph_weights;
    std::vector<glm::mat4> joints;  // from the mesh's space to the world; empty without a skin

    bool operator==(const Pose&) const = default;
};

// Points and lines give an empty mesh, with a warning.
Mesh read_primitive(GltfDocument& document, const Json& primitive, const Pose& pose);

}  // namespace blitray
