#include "formats/foreign/grid_media.h"

#include <algorithm>

#include <glm/gtc/matrix_transform.hpp>

#include "kernels/geometry/placement.h"

namespace blitray {
namespace {

// Whether its surface stays out of the medium's box.
bool leaves_whole(const Node& node, const GridMedium& medium) {
    const glm::dmat4 to_node = inverse(local_matrix(node)) * medium.to_world;
    const auto place = [&](vec3 point) { return vec3(to_node * glm::dvec4(point, 1)); };
    const vec3 center = place(medium.bounds.center());
    std::array<vec3, 8> corners{};
    for (int i = 0; i < 8; ++i) corners[i] = blend(place(medium.bounds.corner(i)), center, 1e-4f);
    const auto lie_beside = [&](vec3 point, vec3 normal) {
        return std::ranges::all_of(corners,
                                   [&](vec3 c) { return dot(c - point, normal) * dot(center - point, normal) >= 0; });
    };
    switch (node.shape) {
        case Shape::box:
            return std::ranges::all_of(corners, [&](vec3 c) { return all(lessThanEqual(abs(c), half_size(node))); });
        case Shape::sphere: return std::ranges::all_of(corners, [&](vec3 c) { return length(c) <= node.radius; });
        case Shape::quad: return lie_beside(vec3(0), vec3(0, 1, 0));
        case Shape::mesh: break;
        default: return false;
    }
    const Bounds own = mesh_bounds(*node.mesh);
    const bool is_around = all(lessThanEqual(own.low, center)) && all(lessThanEqual(center, own.high));
    const std::vector<vec3>& p = node.mesh->positions;
    return (is_around || node.mesh->triangles.size() < 4) && is_sound(*node.mesh) &&
           std::ranges::all_of(node.mesh->triangles, [&](glm::uvec3 t) {
               return lie_beside(p[t.x], cross(p[t.y] - p[t.x], p[t.z] - p[t.x]));
           });
}

void fill(const GridMedium& medium, Node& node, SceneMaterial material, Scene& scene) {
    if (!is_invertible(local_matrix(node))) return;
    medium.fill(material, inverse(local_matrix(node)) * medium.to_world);
    material.holds_medium = material.thin;
    node.imported_material = append(scene.materials, std::move(material));
}

}  // namespace

Index add_placed_grid(Scene& scene, SceneTexture grid, const glm::dmat4& matrix) {
    grid.grid_matrix = matrix * glm::dmat4(grid.grid_matrix);
    return append(scene.textures, std::move(grid));
}

void place_medium(const GridMedium& medium, const std::vector<Index>& holders, bool is_around_camera, Scene& scene) {
    const auto is_invisible = [&](Index node) {
        const SceneMaterial& material = scene.materials[scene.nodes[node].imported_material];
        return material.boundary && material.emission.factor == vec3(0);
    };
    const bool is_whole = std::ranges::all_of(
        holders, [&](Index node) { return !is_invisible(node) || leaves_whole(scene.nodes[node], medium); });
    for (const Index holder : holders) {
        Node& node = scene.nodes[holder];
        if (is_whole && is_invisible(holder)) {
            node.shape = Shape::group;
            node.mesh = nullptr;
        } else {
            fill(medium, node, scene.materials[node.imported_material], scene);
        }
    }
    if (!is_whole || !(is_around_camera || std::ranges::any_of(holders, is_invisible))) return;

    Node& box = scene.nodes.emplace_back(Node{medium.named, Shape::box});
    box.size = medium.bounds.high - medium.bounds.low;
    set_transform(box, glm::translate(medium.to_world, glm::dvec3(medium.bounds.center())));
    SceneMaterial boundary{medium.named};
    boundary.boundary = true;
    fill(medium, box, boundary, scene);
}

}  // namespace blitray
