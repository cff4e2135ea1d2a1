// A scene as the flat arrays that a device holds.
#pragma once

#include <string>
#include <vector>

#include "kernels/path/path.h"
#include "scene/scene.h"

namespace blitray {

// Large textures have a buffer each, and small ones share.
struct TexelBuffer {
    std::string name;
    Bytes bytes;
};

// The arrays are those of SceneView.
struct PackedScene {
    SceneConstants constants;
    std::vector<Collider> colliders;
    std::vector<Material> materials;
    std::vector<Texture> textures;
    std::vector<TexelBuffer> texel_buffers;
    std::vector<Vertex> vertices;
    std::vector<float> second_uvs;
    std::vector<Triangle> triangles;
    std::vector<BvhNode> nodes;
    std::vector<TriangleRow> triangle_rows;
    std::vector<int32_t> object_leaves;
    std::vector<int32_t> planes;
    std::vector<Light> lights;
    std::vector<Light> suns;
    std::vector<LightNode> light_tree;
    std::vector<CdfEntry> light_power;
    std::vector<CdfEntry> environment_cdf;

    Camera camera{};
    PathSettings settings{};
    glm::uvec2 size{0};
    std::vector<Index> collider_nodes;  // the scene's node for each collider

    // Counts each instance's.
    uint64_t triangle_count() const;
};

// The result is validated.
PackedScene pack_scene(const Scene& scene, Warnings& warnings);

// Throws, naming the element and field, unless every index and offset is in range.
void validate(const PackedScene& packed);

// Computed when the project is built.
const ShadingTables& shading_tables();

}  // namespace blitray
