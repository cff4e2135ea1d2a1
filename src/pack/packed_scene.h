// A scene as the flat arrays that a device holds.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include <map>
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

// What a packed mesh was made from. It never changes, so another thread may read it.
struct MeshSource {
    std::shared_ptr<const Mesh> mesh;
    glm::dmat4 baked;     // the transform that the stored vertices have been through
    CurveStyle curves{};  // with a basis if it has curves, and no profile
    float shutter = 0;    // if it deforms
};

// A run of the triangles, or of the curves' points. Those that are flattened come first.
struct PackedMesh {
    std::shared_ptr<const MeshSource> source;
    uint32_t first_triangle;
    Index flat_collider;  // whom its triangles name, if it was flattened

    uint32_t triangle_count() const { return source->mesh->triangles.size(); }
};

struct LampProfile {
    int32_t texture;
    float mean;
    bool is_mirrored;
};
using LampProfiles = std::map<Index, LampProfile>;  // by the scene's texture

// The arrays are those of SceneView.
struct PackedScene {
    SceneConstants constants;
    std::vector<Collider> colliders;
    std::vector<ColliderName> collider_names;
    std::vector<ColliderLabel> collider_labels;
    std::vector<Material> materials;
    std::vector<Texture> textures;
    std::vector<TexelBuffer> texel_buffers;
    std::vector<Vertex> vertices;
    std::vector<float> second_uvs;
    std::vector<Triangle> triangles;
    std::vector<int32_t> planes;
    std::vector<Light> lights;
    std::vector<Light> suns;
    std::vector<LightNode> light_tree;
    std::vector<MovedLights> moved_lights;
    std::vector<CdfEntry> light_power;
    std::vector<CdfEntry> environment_cdf;
    std::vector<Float4> graph_words;
    std::vector<Float4> attributes;
    std::vector<Float4> curve_points;
    std::vector<Float4> motions;
    std::vector<Float4> camera_poses;
    std::vector<Volume> volumes;
    std::vector<VolumeNode> volume_tree;
    std::vector<uint32_t> light_groups;

    LampProfiles profiles;
    std::vector<PackedMesh> meshes;
    Camera camera{};
    PathSettings settings{};
    glm::uvec2 size{0};
    std::vector<Index> collider_nodes;  // the scene's node for each collider; none for a vacant one
    uint64_t shown_triangles = 0;       // counts each instance's

    size_t primitive_count() const { return triangles.size() + curve_points.size(); }
    bool has_light() const {
        return constants.glowing_volumes > 0 || !lights.empty() || !suns.empty() ||
               constants.environment.probability > 0;
    }
};

// An attribute's value as a device gets it.
inline vec4 usable_attribute(vec4 value) { return all(lessThan(abs(value), vec4(1e15f))) ? value : vec4(0); }

using TriangleCorners = std::array<vec3, 3>;
TriangleCorners packed_corners(const PackedScene& packed, size_t triangle);

// An array on the host that a device needs a copy of.
struct SceneBuffer {
    template <class T>
    SceneBuffer(const char* own_name, const std::vector<T>& values, DeviceSpan<const T> SceneView::*member)
        : name(own_name),
          array(&values),
          bytes(reinterpret_cast<const uint8_t*>(values.data()), values.size() * sizeof(T)),
          bind([member](SceneView& view, DeviceSpan<const uint8_t> copy) { view.*member = copy.as<const T>(); }) {}

    const char* name;
    const void* array;  // as PackChanges knows it
    std::span<const uint8_t> bytes;
    std::function<void(SceneView&, DeviceSpan<const uint8_t>)> bind;
};

// All but the texels.
std::vector<SceneBuffer> buffers_of(const PackedScene& packed);

// The result is validated.
PackedScene pack_scene(const Scene& scene, Warnings& warnings);

// Takes a camera in world space.
Camera pack_camera(const SceneCamera& camera, glm::ivec2 size);

// It looks along -Z, with +Y up.
inline glm::dmat4 camera_to_world(const Camera& camera) {
    return {vec4(camera.frame.x, 0), vec4(camera.frame.y, 0), vec4(camera.frame.z, 0), vec4(camera.position, 1)};
}

// Throws, naming the element and field, unless every index and offset is in range. With `changes`, what was
// valid before and cannot have been spoilt is left out.
void validate(const PackedScene& packed, const PackChanges* changes = nullptr);

// Computed when the project is built.
const ShadingTables& shading_tables();

}  // namespace blitray
