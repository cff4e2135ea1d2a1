// A scene as the flat arrays that a device holds.
#pragma once

#include <string>
#include <vector>

#include "kernels/integrator/render_view.h"
#include "pack/changes.h"
#include "scene/scene.h"

namespace blitray {

// Large textures have a buffer each, and small ones share.
struct TexelBuffer {
    std::string name;
    std::shared_ptr<const Bytes> bytes;  // never changed, so the pointer says whether a device has them; null if vacant

    size_t size() const { return bytes == nullptr ? 0 : bytes->size(); }
};

// The arrays are those of SceneView.
struct PackedScene {
    SceneConstants constants;
    std::vector<Collider> colliders;
    std::vector<ColliderName> collider_names;
    std::vector<Material> materials;
    std::vector<Texture> textures;
    std::vector<TexelBuffer> texel_buffers;
    std::vector<Vertex> vertices;
    std::vector<float> second_uvs;
    std::vector<Triangle> triangles;
    std::vector<BvhNode> nodes;
    std::vector<TrianglePair> triangle_pairs;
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
    std::vector<Index> collider_nodes;  // the scene's node for each collider; none for a vacant one

    // Counts each instance's.
    uint64_t triangle_count() const;
};

// The result is validated.
PackedScene pack_scene(const Scene& scene, Warnings& warnings);

// Takes a camera in world space.
Camera pack_camera(const SceneCamera& camera, glm::ivec2 size);

// Throws, naming the element and field, unless every index and offset is in range. With `changes`, the large arrays
// are taken to be valid as far as they are unchanged.
void validate(const PackedScene& packed, const PackChanges* changes = nullptr);

// Computed when the project is built.
const ShadingTables& shading_tables();

}  // namespace blitray
