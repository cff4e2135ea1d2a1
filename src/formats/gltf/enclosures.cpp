#include "formats/gltf/enclosures.h"

#include <algorithm>

#include <fmt/format.h>

#include "scene/hierarchy.h"

namespace blitray {
namespace {

bool is_inside_out(const std::vector<const Mesh*>& meshes) {
    double volume = 0;
    Bounds bounds;
    for (const Mesh* mesh : meshes) {
        const std::vector<vec3>& p = mesh->positions;
        const vec3 apex = meshes[0]->positions[0];
        for (const glm::uvec3& t : mesh->triangles) volume += dot(p[t.x] - apex, cross(p[t.y] - apex, p[t.z] - apex));
        bounds.grow(mesh_bounds(*mesh));
    }
    if (!(volume < -1e-4 * std::pow(bounds.radius(), 3))) return false;
    // In a closed surface each edge is run along once each way. Seams may differ by rounding.
    const auto place = [&](vec3 point) {
        const glm::uvec3 cell((point - bounds.low) * (4093 / bounds.radius()) + 0.371f);
        return hash(hash(cell.x, cell.y), cell.z);
    };
    uint64_t balance = 0;
    for (const Mesh* mesh : meshes) {
        for (const glm::uvec3& t : mesh->triangles) {
            for (int c = 0; c < 3; ++c) {
                const uint32_t from = place(mesh->positions[t[c]]);
                const uint32_t to = place(mesh->positions[t[(c + 1) % 3]]);
                balance += uint64_t{hash(hash(from), to)} - hash(hash(to), from);
            }
        }
    }
    return balance == 0;
}

bool is_opaque_wall(const SceneMaterial& material) {
    return material.hide_back && material.alpha_mode == AlphaMode::by_alpha && material.emission.factor == vec3(0) &&
           material.transmission.factor + material.diffuse_transmission.factor == 0;
}

// Around every lamp and glowing mesh.
Bounds bounds_of_lights(const Scene& scene, const std::vector<Placement>& placements, NodeBounds& bounds) {
    Bounds all;
    for (const SceneLight& light : scene.lights) {
        if (light.type != LightType::sun) all.grow(vec3(parent_matrix(placements, light.parent)[3]));
    }
    for (size_t i = 0; i < scene.nodes.size(); ++i) {
        const Node& node = scene.nodes[i];
        if (node.mesh != nullptr && scene.materials[node.imported_material].emission.factor != vec3(0))
            all.grow(bounds.of(node, placements[i]));
    }
    return all;
}

}  // namespace

void open_dark_enclosures(Scene& scene, const std::vector<std::vector<Index>>& parts, Warnings& warnings) {
    const std::vector<Placement> placements = place_nodes(scene);
    NodeBounds bounds;
    const Bounds lights = bounds_of_lights(scene, placements, bounds);
    std::map<std::vector<const Mesh*>, bool> known;
    for (const std::vector<Index>& nodes : parts) {
        const auto is_wall = [&](Index node) {
            return is_opaque_wall(scene.materials[scene.nodes[node].imported_material]);
        };
        if (nodes.empty() || !std::ranges::all_of(nodes, is_wall)) continue;
        std::vector<const Mesh*> meshes;
        Bounds own;
        for (const Index node : nodes) {
            meshes.push_back(scene.nodes[node].mesh.get());
            own.grow(bounds.of(scene.nodes[node], placements[node]));
        }
        if (own.empty() || (all(lessThanEqual(own.low, lights.high)) && all(lessThanEqual(lights.low, own.high))))
            continue;
        const auto [entry, is_new] = known.try_emplace(meshes);
        if (is_new) entry->second = is_inside_out(meshes);
        if (!entry->second) continue;
        for (const Index node : nodes) scene.nodes[node].camera_only = true;
        warnings.add(scene.nodes[nodes[0]].origin,
                     fmt::format("'{}' is closed and faces inwards, so it is given camera_only = true to let light in",
                                 scene.nodes[nodes[0]].name));
    }
}

}  // namespace blitray
