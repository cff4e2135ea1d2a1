#include "pack/geometry.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <glm/matrix.hpp>

#include "pack/bvh/wide_bvh.h"

namespace blitray {
namespace {

using glm::dmat3;
using glm::dmat4;

constexpr float kLargestCoordinate = 1e15f;

// A mesh as some colliders need it.
struct MeshRecipe {
    const Mesh* mesh;
    bool smoothed;
    int tangent_uv_set;  // -1: no tangents are made

    auto operator<=>(const MeshRecipe&) const = default;
};

// Vertices and triangles that are stored once.
struct Block {
    MeshRecipe recipe;
    std::vector<Index> colliders;
    bool flattened = false;
    dmat4 to_world{1};
    std::optional<Mesh> refined{};
    uint32_t first_vertex = 0;
    uint32_t first_triangle = 0;
    WideBvh bvh{};

    const Mesh& mesh() const { return refined ? *refined : *recipe.mesh; }
};

template <class Body>
void for_range(size_t count, Body body) {
    tbb::parallel_for(tbb::blocked_range<size_t>(0, count, 4096), [&](const tbb::blocked_range<size_t>& range) {
        for (size_t i = range.begin(); i < range.end(); ++i) body(i);
    });
}

uint32_t pack_color(vec4 linear) {
    const vec3 bounded(saturate(linear.x), saturate(linear.y), saturate(linear.z));
    const glm::uvec4 bytes(vec4(linear_to_srgb(bounded), saturate(linear.w)) * 255.0f + 0.5f);
    return bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
}

bool is_invertible(const dmat3& linear) {
    return std::abs(determinant(linear)) > 1e-9 * length(linear[0]) * length(linear[1]) * length(linear[2]);
}

bool is_unskewed(Shape shape, const dmat3& m) {
    const auto square_to = [&](int a, int b) {
        return std::abs(dot(m[a], m[b])) <= 1e-6 * length(m[a]) * length(m[b]);
    };
    const auto as_long = [&](int a, int b) { return std::abs(length(m[a]) / length(m[b]) - 1) <= 1e-6; };
    if (shape == Shape::quad) return square_to(0, 2);
    return shape == Shape::sphere && square_to(0, 1) && square_to(0, 2) && square_to(1, 2) && as_long(0, 1) &&
           as_long(0, 2);
}

bool may_let_rays_through(const Material& material, const Mesh* mesh) {
    if ((material.flags & (BLITRAY_MATERIAL_ALPHA_MASK | BLITRAY_MATERIAL_ALPHA_BLEND)) == 0) return false;
    const float needed = (material.flags & BLITRAY_MATERIAL_ALPHA_MASK) != 0 ? material.alpha_cutoff : 1;
    return material.alpha < needed || has_texture(material, BLITRAY_SLOT_ALPHA) ||
           (mesh != nullptr && !mesh->colors.empty());
}

int tangent_uv_set(const Mesh& mesh, const Material& material, bool smoothed) {
    if (!mesh.tangents.empty() || (mesh.normals.empty() && !smoothed)) return -1;
    for (const int slot : {BLITRAY_SLOT_NORMAL, BLITRAY_SLOT_COAT_NORMAL}) {
        if (!has_texture(material, slot)) continue;
        if ((material.textures[slot].flags & BLITRAY_SAMPLE_SECOND_UV) != 0 && !mesh.second_uvs.empty()) return 1;
        return mesh.uvs.empty() ? -1 : 0;
    }
    return material.anisotropy > 0 && !mesh.uvs.empty() ? 0 : -1;
}

class GeometryPacker {
public:
    GeometryPacker(const Scene& scene, const std::vector<Placement>& placements, PackedScene& packed)
        : scene_(scene), placements_(placements), packed_(packed) {}

    void pack() {
        for (Index node = 0; node < static_cast<Index>(scene_.nodes.size()); ++node) {
            if (placements_[node].visible && has_surface(scene_.nodes[node])) add_collider(node);
        }
        // The flat tree's triangles come first, so that its leaves index them directly.
        for (Block& block : blocks_) block.flattened = block.colliders.size() == 1;
        std::stable_partition(blocks_.begin(), blocks_.end(), [](const Block& block) { return block.flattened; });
        tbb::parallel_for(size_t{0}, blocks_.size(), [&](size_t i) { refine(blocks_[i]); });
        const size_t flat_triangles = lay_out();
        tbb::parallel_for(size_t{0}, blocks_.size(), [&](size_t i) { write_block(blocks_[i]); });

        WideBvh flat;
        tbb::parallel_invoke([&] { flat = build_tree(0, flat_triangles); },
                             [&] {
                                 tbb::parallel_for(size_t{0}, blocks_.size(), [&](size_t i) {
                                     Block& block = blocks_[i];
                                     if (!block.flattened)
                                         block.bvh = build_tree(block.first_triangle, block.mesh().triangles.size());
                                 });
                             });
        packed_.constants.trees.flat_root = add_triangle_tree(flat, 0, [&](const Triangle& triangle) {
            return (packed_.colliders[triangle.collider].flags & (BLITRAY_COLLIDER_CUT_OUT | BLITRAY_RAY_KINDS)) != 0;
        });
        add_object_tree();
    }

private:
    const Node& node_of(Index collider) const { return scene_.nodes[packed_.collider_nodes[collider]]; }
    const dmat4& matrix_of(Index collider) const { return placements_[packed_.collider_nodes[collider]].to_world; }

    [[noreturn]] static void refuse_size(const Node& node) {
        throw Error(node.origin, fmt::format("'{}' reaches beyond {:g} m, or its transform is not finite", node.name,
                                             kLargestCoordinate));
    }

    void add_collider(Index index) {
        const Node& node = scene_.nodes[index];
        const Placement& placement = placements_[index];
        const dmat3 linear(placement.to_world);
        const bool invertible = is_invertible(linear);
        if (!invertible && node.shape != Shape::mesh)
            throw Error(node.origin, fmt::format("the transform of '{}' squashes it flat", node.name));

        Collider collider{};
        collider.shape = static_cast<uint32_t>(node.shape);
        collider.material = material_of(node, placement);
        if (collider.material == kNone) collider.material = static_cast<Index>(scene_.materials.size());
        collider.first_light = collider.bvh_root = BLITRAY_NONE;
        const Material& material = packed_.materials.at(collider.material);
        const dmat3 inverse = invertible ? glm::inverse(linear) : dmat3(0);
        for (int row = 0; row < 3; ++row) {
            for (int column = 0; column < 4; ++column)
                collider.to_world[4 * row + column] = static_cast<float>(placement.to_world[column][row]);
            for (int column = 0; column < 3; ++column)
                collider.to_object[3 * row + column] = static_cast<float>(inverse[column][row]);
        }
        if (!std::all_of(collider.to_world, collider.to_world + 12,
                         [](float x) { return fabsf(x) <= kLargestCoordinate; }))
            refuse_size(node);
        const std::pair<bool, uint32_t> flags[] = {
            {!placement.camera_visible, BLITRAY_RAY_CAMERA},
            {!placement.casts_shadow, BLITRAY_RAY_SHADOW},
            {placement.holdout, BLITRAY_COLLIDER_HOLDOUT},
            {placement.shadow_catcher, BLITRAY_COLLIDER_SHADOW_CATCHER},
            {determinant(linear) < 0, BLITRAY_COLLIDER_MIRRORED},
            {is_unskewed(node.shape, linear), BLITRAY_COLLIDER_UNSKEWED},
            {!node.caps, BLITRAY_COLLIDER_OPEN_ENDED},
            {may_let_rays_through(material, node.mesh.get()), BLITRAY_COLLIDER_CUT_OUT}};
        for (const auto& [on, flag] : flags) collider.flags |= on ? flag : 0;
        if (node.shape != Shape::mesh) store(collider.half_size, half_size(node));

        const Index added = append(packed_.colliders, collider);
        packed_.collider_nodes.push_back(index);
        if (node.shape == Shape::plane) packed_.planes.push_back(added);
        if (node.shape != Shape::mesh) return;
        const bool smoothed = placement.smooth && node.mesh->normals.empty();
        const MeshRecipe recipe{node.mesh.get(), smoothed, tangent_uv_set(*node.mesh, material, smoothed)};
        // An instance needs its transform's inverse, so a squashed one gets a copy of its own.
        const size_t block = invertible ? block_of_.try_emplace(recipe, blocks_.size()).first->second : blocks_.size();
        if (block == blocks_.size()) blocks_.push_back({recipe, {}});
        blocks_[block].colliders.push_back(added);
    }

    void refine(Block& block) const {
        const Mesh& mesh = *block.recipe.mesh;
        const size_t count = mesh.positions.size();
        const auto fits = [count](const auto& attribute) { return attribute.empty() || attribute.size() == count; };
        const bool in_range = std::all_of(mesh.triangles.begin(), mesh.triangles.end(), [count](glm::uvec3 t) {
            return std::max({t.x, t.y, t.z}) < count;
        });
        if (!in_range || !fits(mesh.normals) || !fits(mesh.uvs) || !fits(mesh.second_uvs) || !fits(mesh.tangents) ||
            !fits(mesh.colors)) {
            const Node& node = node_of(block.colliders[0]);
            throw Error(node.origin, fmt::format("the indices or attributes of mesh '{}' do not match its {} vertices",
                                                 node.name, count));
        }
        if (block.flattened) block.to_world = matrix_of(block.colliders[0]);
        if (block.recipe.smoothed || block.recipe.tangent_uv_set >= 0) block.refined = mesh;
        if (block.recipe.smoothed) generate_normals(*block.refined);
        if (block.recipe.tangent_uv_set >= 0) generate_tangents(*block.refined, block.recipe.tangent_uv_set == 1);
    }

    // Returns how many triangles are flattened.
    size_t lay_out() {
        size_t vertices = 0;
        size_t triangles = 0;
        size_t flat_triangles = 0;
        bool has_second_uvs = false;
        for (Block& block : blocks_) {
            block.first_vertex = vertices;
            block.first_triangle = triangles;
            vertices += block.mesh().positions.size();
            triangles += block.mesh().triangles.size();
            if (triangles > kMaxTriangles || vertices > 3 * kMaxTriangles)
                throw Error(fmt::format("the scene has more than {} distinct triangles", kMaxTriangles));
            if (block.flattened) flat_triangles = triangles;
            has_second_uvs |= !block.mesh().second_uvs.empty();
            for (const Index index : block.colliders) {
                Collider& collider = packed_.colliders[index];
                collider.first_triangle = block.first_triangle;
                collider.triangle_count = block.mesh().triangles.size();
                if (block.flattened) collider.flags |= BLITRAY_COLLIDER_FLATTENED;
            }
        }
        packed_.vertices.resize(vertices);
        packed_.second_uvs.resize(has_second_uvs ? 2 * vertices : 0);
        packed_.triangles.resize(triangles);
        return flat_triangles;
    }

    // A mirroring transform flips the winding and the bitangent, so that the front stays the front.
    void write_block(const Block& block) {
        const Mesh& mesh = block.mesh();
        const dmat3 linear(block.to_world);
        const bool mirrored = determinant(linear) < 0;
        const dmat3 normal_matrix =
            dmat3(cross(linear[1], linear[2]), cross(linear[2], linear[0]), cross(linear[0], linear[1])) *
            (mirrored ? -1.0 : 1.0);
        const auto finite = [](vec2 uv) { return is_finite(uv.x + uv.y) ? uv : vec2(0); };
        for_range(mesh.positions.size(), [&](size_t i) {
            const vec3 position = block.to_world * glm::dvec4(mesh.positions[i], 1);
            if (!is_finite(position) || max_component(absolute(position)) > kLargestCoordinate)
                refuse_size(node_of(block.colliders[0]));
            const vec2 uv = mesh.uvs.empty() ? vec2(0) : finite(mesh.uvs[i]);
            Vertex vertex{{position.x, position.y, position.z},
                          BLITRAY_NO_DIRECTION,
                          {uv.x, uv.y},
                          BLITRAY_NO_DIRECTION,
                          0xffffffffu};
            if (!mesh.normals.empty()) vertex.normal = pack_direction(normal_matrix * glm::dvec3(mesh.normals[i]));
            if (!mesh.tangents.empty())
                vertex.tangent =
                    pack_tangent(linear * glm::dvec3(mesh.tangents[i]), (mesh.tangents[i].w < 0) != mirrored);
            if (!mesh.colors.empty()) vertex.color = pack_color(mesh.colors[i]);
            packed_.vertices[block.first_vertex + i] = vertex;
            if (packed_.second_uvs.empty()) return;
            const vec2 second = mesh.second_uvs.empty() ? uv : finite(mesh.second_uvs[i]);
            memcpy(&packed_.second_uvs[2 * (block.first_vertex + i)], &second, sizeof second);
        });
        for_range(mesh.triangles.size(), [&](size_t i) {
            const glm::uvec3 t = mesh.triangles[i] + block.first_vertex;
            packed_.triangles[block.first_triangle + i] = {{t.x, mirrored ? t.z : t.y, mirrored ? t.y : t.z},
                                                           block.flattened ? block.colliders[0] : BLITRAY_NONE};
        });
    }

    WideBvh build_tree(size_t first, size_t count) const {
        std::vector<TriangleCorners> corners(count);
        for_range(count, [&](size_t i) {
            for (size_t c = 0; c < 3; ++c)
                corners[i][c] = to_vec3(packed_.vertices[packed_.triangles[first + i].vertices[c]].position);
        });
        return build_wide_bvh(corners);
    }

    // Returns the root.
    int32_t add_nodes(const WideBvh& bvh, size_t first_leaf) {
        if (bvh.nodes.empty()) return BLITRAY_NONE;
        const size_t root = packed_.nodes.size();
        for (BvhNode node : bvh.nodes) {
            node.first_child += root;
            node.first_leaf += first_leaf;
            packed_.nodes.push_back(node);
        }
        return static_cast<int32_t>(root);
    }

    template <class IsFiltered>
    int32_t add_triangle_tree(const WideBvh& bvh, uint32_t first_triangle, IsFiltered is_filtered) {
        const size_t first_leaf = packed_.triangle_rows.size() / 3;
        packed_.triangle_rows.resize(3 * (first_leaf + bvh.leaves.size()));
        for_range(bvh.leaves.size(), [&](size_t i) {
            const uint32_t index = first_triangle + bvh.leaves[i];
            const Triangle& triangle = packed_.triangles[index];
            for (size_t axis = 0; axis < 3; ++axis) {
                TriangleRow& row = packed_.triangle_rows[3 * (first_leaf + i) + axis];
                for (size_t c = 0; c < 3; ++c) row.corners[c] = packed_.vertices[triangle.vertices[c]].position[axis];
                row.tag = index | (is_filtered(triangle) ? kFilteredTag : 0);
            }
        });
        return add_nodes(bvh, first_leaf);
    }

    // Padded for the rounding of the way into the collider's space.
    Box world_box(Index index, const Bounds& own) const {
        Bounds bounds = transformed(own, matrix_of(index));
        if (packed_.colliders[index].shape == BLITRAY_SHAPE_SPHERE) {
            const Matrix3 m = linear_to_world(packed_.colliders[index]);
            const vec3 reach = vec3(length(m.row_x), length(m.row_y), length(m.row_z)) * own.high.x;
            bounds = {bounds.center() - reach, bounds.center() + reach};
        }
        const vec3 magnitude = glm::max(absolute(bounds.low), absolute(bounds.high));
        if (!(max_component(magnitude) <= 2 * kLargestCoordinate)) refuse_size(node_of(index));
        const vec3 pad =
            64 * kEpsilon * (bounds.radius() + magnitude + absolute(translation(packed_.colliders[index])));
        return {to_lanes(bounds.low - pad), to_lanes(bounds.high + pad)};
    }

    void add_object_tree() {
        std::vector<Box> boxes(packed_.colliders.size());
        for (Index i = 0; i < static_cast<Index>(boxes.size()); ++i) {
            const Collider& collider = packed_.colliders[i];
            const vec3 half = to_vec3(collider.half_size);
            if (collider.shape != BLITRAY_SHAPE_MESH && collider.shape != BLITRAY_SHAPE_PLANE)
                boxes[i] = world_box(i, {-half, half});
        }
        for (const Block& block : blocks_) {
            if (block.bvh.nodes.empty()) continue;
            const bool filtered = std::any_of(block.colliders.begin(), block.colliders.end(), [&](Index i) {
                return (packed_.colliders[i].flags & BLITRAY_COLLIDER_CUT_OUT) != 0;
            });
            const int32_t root =
                add_triangle_tree(block.bvh, block.first_triangle, [filtered](const Triangle&) { return filtered; });
            for (const Index i : block.colliders) {
                packed_.colliders[i].bvh_root = root;
                boxes[i] = world_box(i, {to_vec3(block.bvh.bounds.low), to_vec3(block.bvh.bounds.high)});
            }
        }
        const WideBvh objects = build_wide_bvh(boxes);
        packed_.constants.trees.object_root = add_nodes(objects, 0);
        packed_.object_leaves.assign(objects.leaves.begin(), objects.leaves.end());
    }

    const Scene& scene_;
    const std::vector<Placement>& placements_;
    PackedScene& packed_;
    std::vector<Block> blocks_;
    std::map<MeshRecipe, size_t> block_of_;
};

}  // namespace

void pack_geometry(const Scene& scene, const std::vector<Placement>& placements, PackedScene& packed) {
    GeometryPacker(scene, placements, packed).pack();
}

}  // namespace blitray
