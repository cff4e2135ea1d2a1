#include "pack/mesh_blocks.h"

#include <algorithm>

#include <fmt/format.h>
#include <tbb/task_arena.h>
#include <glm/matrix.hpp>

#include "pack/colliders.h"
#include "pack/parallel.h"

namespace blitray {
namespace {

using glm::dmat3;

uint32_t pack_color(vec4 linear) {
    const vec3 bounded(saturate(linear.x), saturate(linear.y), saturate(linear.z));
    const glm::uvec4 bytes(vec4(linear_to_srgb(bounded), saturate(linear.w)) * 255.0f + 0.5f);
    return bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
}

int tangent_uv_set(const Mesh& mesh, const Material& material, bool smoothed) {
    if (!mesh.tangents.empty() || (mesh.normals.empty() && !smoothed)) return -1;
    for (const int slot : {kSlotNormal, kSlotCoatNormal}) {
        if (!has_texture(material, slot)) continue;
        if ((material.textures[slot].flags & kSampleSecondUv) != 0 && !mesh.second_uvs.empty()) return 1;
        return mesh.uvs.empty() ? -1 : 0;
    }
    return material.layers.anisotropy > 0 && !mesh.uvs.empty() ? 0 : -1;
}

// The mesh with the normals and tangents that the recipe adds.
std::shared_ptr<const Mesh> refine(const MeshRecipe& recipe, const Node& node) {
    const Mesh& mesh = *recipe.mesh;
    const size_t count = mesh.positions.size();
    const auto fits = [count](const auto& attribute) { return attribute.empty() || attribute.size() == count; };
    const bool in_range = std::all_of(mesh.triangles.begin(), mesh.triangles.end(), [count](glm::uvec3 t) {
        return std::max({t.x, t.y, t.z}) < count;
    });
    if (!in_range || !fits(mesh.normals) || !fits(mesh.uvs) || !fits(mesh.second_uvs) || !fits(mesh.tangents) ||
        !fits(mesh.colors)) {
        throw Error(node.origin, fmt::format("the indices or attributes of mesh '{}' do not match its {} vertices",
                                             node.name, count));
    }
    if (!recipe.smoothed && recipe.tangent_uv_set < 0) return recipe.mesh;
    const auto refined = std::make_shared<Mesh>(mesh);
    if (recipe.smoothed) generate_normals(*refined);
    if (recipe.tangent_uv_set >= 0) generate_tangents(*refined, recipe.tangent_uv_set == 1);
    return refined;
}

// A mirroring transform flips the winding and the bitangent, so that the front stays the front.
void write_block(const MeshBlock& block, const Mesh& mesh, uint32_t first_vertex, const Node& node,
                 PackedScene& packed) {
    const dmat3 linear(block.baked);
    const bool mirrored = determinant(linear) < 0;
    const dmat3 normal_matrix =
        dmat3(cross(linear[1], linear[2]), cross(linear[2], linear[0]), cross(linear[0], linear[1])) *
        (mirrored ? -1.0 : 1.0);
    const auto finite = [](vec2 uv) { return is_finite(uv.x + uv.y) ? uv : vec2(0); };
    for_range(mesh.positions.size(), [&](size_t i) {
        const vec3 position = block.baked * glm::dvec4(mesh.positions[i], 1);
        if (!is_finite(position) || max_component(absolute(position)) > kLargestCoordinate) refuse_size(node);
        const vec2 uv = mesh.uvs.empty() ? vec2(0) : finite(mesh.uvs[i]);
        Vertex vertex{{position.x, position.y, position.z}, kNoDirection, {uv.x, uv.y}, kNoDirection, 0xffffffffu};
        if (!mesh.normals.empty()) vertex.normal = pack_direction(normal_matrix * glm::dvec3(mesh.normals[i]));
        if (!mesh.tangents.empty())
            vertex.tangent = pack_tangent(linear * glm::dvec3(mesh.tangents[i]), (mesh.tangents[i].w < 0) != mirrored);
        if (!mesh.colors.empty()) vertex.color = pack_color(mesh.colors[i]);
        packed.vertices[first_vertex + i] = vertex;
        if (packed.second_uvs.empty()) return;
        const vec2 second = mesh.second_uvs.empty() ? uv : finite(mesh.second_uvs[i]);
        memcpy(&packed.second_uvs[2 * (first_vertex + i)], &second, sizeof second);
    });
    for_range(mesh.triangles.size(), [&](size_t i) {
        const glm::uvec3 t = mesh.triangles[i] + first_vertex;
        packed.triangles[block.first_triangle + i] = {{t.x, mirrored ? t.z : t.y, mirrored ? t.y : t.z},
                                                      block.flat_collider};
    });
}

}  // namespace

MeshRecipe recipe_for(const std::shared_ptr<const Mesh>& mesh, bool smooth, const Material& material) {
    const bool smoothed = smooth && mesh->normals.empty();
    return {mesh, smoothed, tangent_uv_set(*mesh, material, smoothed)};
}

const TriangleTree& LazyTree::get(const TreeBuilder& builder, bool quickly) {
    const auto build = [&] {
        const bool mirrored = determinant(dmat3(baked_)) < 0;  // and so rewound, as its packed triangles are
        TrianglePairs pairs = pair_up(std::array{mesh_->triangles.size()}, [&](size_t i) {
            const auto at = [&](int c) {
                return vec3(baked_ * glm::dvec4(mesh_->positions[mesh_->triangles[i][c]], 1));
            };
            return mirrored ? TriangleCorners{at(0), at(2), at(1)} : TriangleCorners{at(0), at(1), at(2)};
        });
        tree_ = {builder.build(pairs.corners, quickly), std::move(pairs.members)};
        outline_ = Outline(pairs.corners, tree_.bvh.bounds);
    };
    // Isolated, or the builder could take up a task that waits for this very tree.
    std::call_once(built_, [&] { tbb::this_task_arena::isolate(build); });
    return tree_;
}

void write_blocks(std::span<MeshBlock> blocks, std::span<const Node* const> nodes, PackedScene& packed) {
    std::vector<std::shared_ptr<const Mesh>> meshes(blocks.size());
    tbb::parallel_for(size_t{0}, blocks.size(), [&](size_t i) { meshes[i] = refine(blocks[i].recipe, *nodes[i]); });

    const size_t old_vertices = packed.vertices.size();
    const size_t old_triangles = packed.triangles.size();
    std::vector<uint32_t> first_vertices;
    size_t vertices = old_vertices;
    size_t triangles = old_triangles;
    bool has_second_uvs = !packed.second_uvs.empty();
    for (size_t i = 0; i < blocks.size(); ++i) {
        first_vertices.push_back(vertices);
        blocks[i].first_triangle = triangles;
        vertices += meshes[i]->positions.size();
        triangles += meshes[i]->triangles.size();
        if (triangles > kMaxTriangles || vertices > 3 * kMaxTriangles)
            throw Error(fmt::format("the scene has more than {} distinct triangles", kMaxTriangles));
        has_second_uvs |= !meshes[i]->second_uvs.empty();
    }
    for (size_t i = packed.second_uvs.size() / 2; has_second_uvs && i < old_vertices; ++i)
        packed.second_uvs.insert(packed.second_uvs.end(), packed.vertices[i].uv, packed.vertices[i].uv + 2);
    const auto resize = [&](size_t vertex_count, size_t triangle_count) {
        packed.vertices.resize(vertex_count);
        packed.second_uvs.resize(has_second_uvs ? 2 * vertex_count : 0);
        packed.triangles.resize(triangle_count);
    };
    try {
        resize(vertices, triangles);
        tbb::parallel_for(size_t{0}, blocks.size(),
                          [&](size_t i) { write_block(blocks[i], *meshes[i], first_vertices[i], *nodes[i], packed); });
    } catch (...) {
        resize(old_vertices, old_triangles);
        throw;
    }
}

TriangleCorners packed_corners(const PackedScene& packed, size_t triangle) {
    const auto at = [&](int c) { return to_vec3(packed.vertices[packed.triangles[triangle].vertices[c]].position); };
    return {at(0), at(1), at(2)};
}

TrianglePairs flat_pairs(const PackedScene& packed, size_t count) {
    std::vector<size_t> ends;
    for (size_t i = 1; i <= count; ++i) {
        if (i == count || packed.triangles[i].collider != packed.triangles[i - 1].collider) ends.push_back(i);
    }
    return pair_up(ends, [&](size_t i) { return packed_corners(packed, i); });
}

TriangleTree build_flat_tree(const PackedScene& packed, size_t count, const TreeBuilder& builder, bool quickly) {
    TrianglePairs pairs = flat_pairs(packed, count);
    return {builder.build(pairs.corners, quickly), std::move(pairs.members)};
}

int32_t add_nodes(const WideBvh& bvh, size_t first_leaf, PackedScene& packed) {
    if (bvh.nodes.empty()) return kNone;
    const size_t root = packed.nodes.size();
    for (BvhNode node : bvh.nodes) {
        node.first_child += root;
        node.first_leaf += first_leaf;
        packed.nodes.push_back(node);
    }
    return static_cast<int32_t>(root);
}

int32_t add_triangle_tree(const TriangleTree& tree, uint32_t first_triangle,
                          const std::function<bool(const Triangle&)>& is_filtered, PackedScene& packed) {
    const size_t first_leaf = packed.triangle_pairs.size();
    const size_t leaves = first_leaf + tree.bvh.leaves.size();
    // Pages that are never touched cost nothing, and an edit that adds a tree then moves no leaves.
    if (leaves > packed.triangle_pairs.capacity()) packed.triangle_pairs.reserve(2 * leaves);
    packed.triangle_pairs.resize(leaves);
    for_range(tree.bvh.leaves.size(), [&](size_t i) {
        const PairMembers& members = tree.members[tree.bvh.leaves[i]];
        TrianglePair& pair = packed.triangle_pairs[first_leaf + i];
        for (size_t m = 0; m < 2; ++m) {
            const uint32_t index = first_triangle + members.triangles[m];
            pair.members[2 * m] = index | (is_filtered(packed.triangles[index]) ? kFilteredTag : 0);
            pair.members[2 * m + 1] = members.first_corner[m];
        }
        const PairCorners corners = corners_of(members, packed_corners(packed, first_triangle + members.triangles[0]),
                                               packed_corners(packed, first_triangle + members.triangles[1]));
        for (size_t k = 0; k < std::size(pair.corners); ++k) pair.corners[k] = corners[k % 4][static_cast<int>(k / 4)];
    });
    return add_nodes(tree.bvh, first_leaf, packed);
}

}  // namespace blitray
