#include "scene/hierarchy.h"

#include <fmt/format.h>
#include <glm/gtc/matrix_transform.hpp>
#include "scene/items.h"

namespace blitray {
namespace {

using glm::dmat4;
using glm::dvec3;

// Exact at right angles, so that a wall turned by 90 degrees is not a hair askew.
dmat4 rotation_about(int axis, double degrees) {
    const bool right_angle = std::fmod(degrees, 90) == 0;
    const double c = right_angle ? std::round(std::cos(glm::radians(degrees))) : std::cos(glm::radians(degrees));
    const double s = right_angle ? std::round(std::sin(glm::radians(degrees))) : std::sin(glm::radians(degrees));
    const int a = (axis + 1) % 3;
    const int b = (axis + 2) % 3;
    dmat4 m(1);
    m[a][a] = m[b][b] = c;
    m[a][b] = s;
    m[b][a] = -s;
    return m;
}

}  // namespace

Bounds transformed(const Bounds& bounds, const dmat4& matrix) {
    Bounds result;
    for (int i = 0; i < 8 && !bounds.empty(); ++i) result.grow(vec3(matrix * glm::dvec4(bounds.corner(i), 1)));
    return result;
}

dmat4 local_matrix(const Node& node) {
    dmat4 rotation(1);
    for (int axis = 2; axis >= 0; --axis) {
        if (node.rotate[axis] != 0) rotation *= rotation_about(axis, node.rotate[axis]);
    }
    return glm::translate(dmat4(1), dvec3(node.position)) * glm::scale(rotation, dvec3(node.scale)) *
           dmat4(node.matrix);
}

dmat4 stretch_of(const Node& node) { return glm::scale(dmat4(1), dvec3(node.scale)) * dmat4(node.matrix); }

void set_transform(Node& node, const dmat4& matrix) {
    glm::dmat3 axes(matrix);
    dvec3 scale(length(axes[0]), length(axes[1]), length(axes[2]));
    if (determinant(axes) < 0) scale.x = -scale.x;
    for (int i = 0; i < 3; ++i) axes[i] /= scale[i];
    const double skew =
        std::abs(dot(axes[0], axes[1])) + std::abs(dot(axes[0], axes[2])) + std::abs(dot(axes[1], axes[2]));

    node.position = dvec3(matrix[3]);
    node.rotate = vec3(0);
    node.scale = vec3(1);
    node.matrix = glm::mat4(1);
    if (!(skew < 1e-6)) {
        node.matrix = glm::mat4(glm::mat3(matrix));
        return;
    }
    // Z is found from what is left after X, so the two stay consistent at gimbal lock.
    const double cos_y = std::hypot(axes[0].x, axes[0].y);
    const double x = cos_y > 1e-6 ? std::atan2(axes[1].z, axes[2].z) : 0;
    const dvec3 new_y = axes[1] * std::cos(x) - axes[2] * std::sin(x);
    node.rotate = glm::degrees(dvec3(x, std::atan2(-axes[0].z, cos_y), std::atan2(-new_y.x, new_y.y))) + 0.0;
    node.scale = scale;
}

Placement place_under(const Placement& parent, const Node& node, Index index, const Replacements& replacements) {
    const bool is_model = !node.file.empty();
    const bool is_part = node.instance_id == 0 && (parent.instance_rule == InstanceRule::this_one ||
                                                   (parent.instance_rule != InstanceRule::its_own && !is_model));
    const InstanceRule own_rule = is_model ? InstanceRule::this_unless_a_model : InstanceRule::its_own;
    const int own_id = node.instance_id != 0 ? node.instance_id : (node.serial != 0 ? node.serial : index + 1);
    const Index given = node.material != kNone ? node.material : parent.material;
    const auto stand_in = replacements.find(given != kNone ? given : node.imported_material);
    return {parent.to_world * local_matrix(node),
            given,
            parent.smooth || node.smooth,
            parent.visible && node.visible,
            parent.camera_visible && node.camera_visible,
            parent.casts_shadow && node.casts_shadow && !node.camera_only,
            parent.camera_only || node.camera_only,
            parent.holdout || node.holdout,
            parent.shadow_catcher || node.shadow_catcher,
            is_part ? parent.instance_rule : (node.instance_id != 0 ? InstanceRule::this_one : own_rule),
            is_part ? parent.instance : index,
            is_part ? parent.instance_id : own_id,
            node.semantic_id != 0 ? node.semantic_id : parent.semantic_id,
            parent.trace_mask & node.trace_mask,
            node.dicing().cuts_nothing() ? parent.dicer : index,
            CurveStyle{node.curve_basis, node.curve_profile, node.curve_radius}.over(parent.curves),
            parent.is_keyed || !node.keyframes.empty(),
            stand_in == replacements.end() ? kNone : stand_in->second};
}

std::vector<Placement> place_nodes(const Scene& scene) {
    enum class State : uint8_t { waiting, climbing, placed };
    std::vector<Placement> placements(scene.nodes.size());
    std::vector<State> states(scene.nodes.size(), State::waiting);
    std::vector<Index> chain;
    const Replacements replacements = replacements_in(scene);
    for (Index first = 0; first < static_cast<Index>(scene.nodes.size()); ++first) {
        for (Index i = first; i != kNone && states.at(i) != State::placed; i = scene.nodes[i].parent) {
            if (states[i] == State::climbing) {
                throw Error(scene.nodes[i].origin, fmt::format("'{}' is its own ancestor", scene.nodes[i].name));
            }
            states[i] = State::climbing;
            chain.push_back(i);
        }
        for (; !chain.empty(); chain.pop_back()) {
            const Node& node = scene.nodes[chain.back()];
            placements[chain.back()] = place_under(node.parent == kNone ? Placement{} : placements[node.parent], node,
                                                   chain.back(), replacements);
            states[chain.back()] = State::placed;
        }
    }
    return placements;
}

vec3 half_size(const Node& node) {
    switch (node.shape) {
        case Shape::sphere: return vec3(node.radius);
        case Shape::disk: return {node.radius, 0, node.radius};
        case Shape::cylinder: return {node.radius, 0.5f * node.height, node.radius};
        case Shape::box: return 0.5f * node.size;
        case Shape::plane:
        case Shape::quad: return {0.5f * node.size.x, 0, 0.5f * node.size.z};
        case Shape::mesh:
        case Shape::group: break;
    }
    return vec3(0);
}

Bounds mesh_bounds(const Mesh& mesh) {
    Bounds bounds;
    for (const glm::uvec3& triangle : mesh.triangles) {
        for (int c = 0; c < 3; ++c) bounds.grow(mesh.positions[triangle[c]]);
    }
    for (size_t i = 0; i < mesh.radii.size(); ++i)
        bounds.grow(Bounds{mesh.positions[i] - mesh.radii[i], mesh.positions[i] + mesh.radii[i]});
    return bounds;
}

Bounds NodeBounds::of(const Node& node, const Placement& placement) {
    if (!placement.visible || !has_surface(node) || node.shape == Shape::plane) return {};
    if (node.shape != Shape::mesh) return transformed({-half_size(node), half_size(node)}, placement.to_world);
    const auto [entry, is_new] = meshes_.try_emplace(node.mesh);
    if (is_new) entry->second = mesh_bounds(*node.mesh);
    return transformed(entry->second, placement.to_world);
}

Bounds tight_bounds(const Scene& scene, const std::vector<Placement>& placements, Index top) {
    const std::set<Item> beneath = top == kNone ? std::set<Item>() : with_descendants(scene, {{Section::node, top}});
    Bounds bounds;
    for (Index i = 0; i < std::ssize(scene.nodes); ++i) {
        const Node& node = scene.nodes[i];
        const dmat4& to_world = placements[i].to_world;
        if (!placements[i].visible || !has_surface(node) || (top != kNone && !beneath.contains({Section::node, i})))
            continue;
        if (node.shape == Shape::sphere) {
            const dmat4 rows = transpose(to_world);
            const dvec3 reach =
                dvec3(length(dvec3(rows[0])), length(dvec3(rows[1])), length(dvec3(rows[2]))) * double{node.radius};
            bounds.grow(Bounds{dvec3(to_world[3]) - reach, dvec3(to_world[3]) + reach});
        } else if (node.shape != Shape::mesh || node.has_curves()) {
            bounds.grow(NodeBounds().of(node, placements[i]));
        } else {
            for (const glm::uvec3& triangle : node.mesh->triangles) {
                for (int c = 0; c < 3; ++c)
                    bounds.grow(vec3(to_world * glm::dvec4(node.mesh->positions[triangle[c]], 1)));
            }
        }
    }
    return bounds;
}

Bounds scene_bounds(const Scene& scene, const std::vector<Placement>& placements) {
    NodeBounds nodes;
    Bounds bounds;
    for (size_t i = 0; i < scene.nodes.size(); ++i) bounds.grow(nodes.of(scene.nodes[i], placements[i]));
    return bounds;
}

}  // namespace blitray
