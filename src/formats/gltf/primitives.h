// From a glTF primitive to a mesh, in some pose.
#pragma once

#include <glm/mat4x4.hpp>

#include "formats/gltf/document.h"
#include "scene/mesh.h"

namespace blitray {

struct Pose {
    std::vector<float> morph_weights;
    std::vector<glm::mat4> joints;  // from the mesh's space to that of its node; empty without a skin

    bool operator==(const Pose&) const = default;
};

// Primitives may index into one array of vertices. That is decoded once, and each mesh gets the vertices that it uses.
class GltfPrimitives {
public:
    explicit GltfPrimitives(GltfDocument& document);

    // From the JSON alone.
    size_t triangle_count(const Json& primitive) const;

    // Points and lines give an empty mesh, with a warning.
    Mesh read(const Json& primitive, const Pose& pose);

    // For when a scene has all its meshes.
    void drop_shared_vertices() { shared_.clear(); }

private:
    struct SharedVertices {
        Pose pose;
        Mesh mesh;  // without triangles
        uint32_t checksum = 0;
        std::vector<bool> is_mirrored{};
    };

    std::string key_of_data(const Json& accessor) const;
    std::string key_of_vertices(const Json& primitive) const;

    GltfDocument& document_;
    std::map<std::string, size_t> users_of_positions_;
    std::map<std::string, SharedVertices> shared_;
};

}  // namespace blitray
