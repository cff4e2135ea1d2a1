#include "pack/mesh_blocks.h"

#include <algorithm>

#include <fmt/format.h>
#include <glm/matrix.hpp>

#include "kernels/shading/texture.h"
#include "pack/colliders.h"
#include "pack/curves.h"
#include "pack/graph/builder.h"
#include "scene/parallel.h"

namespace blitray {
namespace {

using glm::dmat3;

uint32_t pack_color(vec4 linear) {
    const vec3 bounded(saturate(linear.x), saturate(linear.y), saturate(linear.z));
    const glm::uvec4 bytes(vec4(linear_to_srgb(bounded), saturate(linear.w)) * 255.0f + 0.5f);
    return bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
}

int tangent_uv_set(const Mesh& mesh, const Material& material, bool smoothed) {
    if (mesh.has_curves())
        return mesh.uvs.empty() && (material.texture_mask != 0 || has_any(material.features, kGraphs)) ? 0 : -1;
    if (!mesh.tangents.empty() || (mesh.normals.empty() && !smoothed)) return -1;
    for (const int slot : {kSlotNormal, kSlotCoatNormal}) {
        if (!has_texture(material, slot)) continue;
        if ((material.textures[slot].flags & kSampleSecondUv) != 0 && !mesh.second_uvs.empty()) return 1;
        return mesh.uvs.empty() ? -1 : 0;
    }
    return (material.layers.anisotropy > 0 || (material.flags & kMaterialNeedsTangents) != 0) && !mesh.uvs.empty() ? 0
                                                                                                                   : -1;
}

// The mesh with the normals and tangents that the recipe adds.
std::shared_ptr<const Mesh> refine(const MeshRecipe& recipe, const Node& node) {
    const Mesh& mesh = *recipe.mesh;
    if (!is_sound(mesh)) {
        throw Error(node.origin, fmt::format("the indices or attributes of mesh '{}' do not match its {} vertices",
                                             node.name, mesh.positions.size()));
    }
    if (mesh.has_curves() || (!recipe.smoothed && recipe.tangent_uv_set < 0)) return recipe.mesh;
    const auto refined = std::make_shared<Mesh>(mesh);
    if (recipe.smoothed) generate_normals(*refined);
    if (recipe.tangent_uv_set >= 0) generate_tangents(*refined, recipe.tangent_uv_set == 1);
    return refined;
}

// A mirroring transform flips the winding and the bitangent, so that the front stays the front.
void write_block(MeshBlock& block, const Mesh& mesh, uint32_t first_vertex, const Node& node, PackedScene& packed) {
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
    for (size_t i = 0; i < mesh.positions.size(); ++i)
        block.reach = glm::max(block.reach, absolute(to_vec3(packed.vertices[first_vertex + i].position)));
    for_range(mesh.triangles.size(), [&](size_t i) {
        const glm::uvec3 t = mesh.triangles[i] + first_vertex;
        packed.triangles[block.first_triangle + i] = {{t.x, mirrored ? t.z : t.y, mirrored ? t.y : t.z},
                                                      block.flat_collider};
    });
}

void write_curves(MeshBlock& block, const Node& node, PackedScene& packed) {
    const std::vector<Float4> points = curve_points_of(*block.recipe.mesh, block.recipe.curves);
    for (size_t i = 0; i < points.size(); ++i) {
        const vec3 reach = absolute(to_vec4(points[i])) + fabsf(points[i].w);
        if (!is_finite(reach) || max_component(reach) > kLargestCoordinate) refuse_size(node);
        block.reach = glm::max(block.reach, reach);
        packed.curve_points[block.first_triangle + i] = points[i];
    }
}

void write_attributes(MeshBlock& block, const Mesh& mesh, uint32_t first_vertex, std::vector<Float4>& words) {
    std::vector<std::pair<uint32_t, std::span<const vec4>>> all;
    all.reserve(all.size() + mesh.named_attributes.size());
    for (const auto& [name, values] : mesh.named_attributes) all.emplace_back(attribute_hash(name), values);
    std::vector<vec4> uvs;
    if (mesh.has_curves()) {
        if (block.recipe.tangent_uv_set == 0) uvs = uvs_along_strands(mesh);
        for (const vec2 uv : mesh.uvs) uvs.emplace_back(uv, 0, 1);
        if (!uvs.empty()) all.emplace_back(kCurveUvs, uvs);
        if (!mesh.colors.empty()) all.emplace_back(kCurveColors, mesh.colors);
    }

    block.first_attribute = all.empty() ? 0 : words.size();
    words.resize(words.size() + all.size());
    for (const auto& [name, values] : all) {
        if (words.size() + values.size() > UINT32_MAX) throw Error("the scene has more than 2^32 values of attributes");
        const auto first = static_cast<uint32_t>(words.size());
        words[block.first_attribute + block.attribute_count++] =
            bit_cast<Float4>(AttributeHeader{name, first, first_vertex, 0});
        for (const vec4 v : values) words.push_back(bit_cast<Float4>(usable_attribute(v)));

        MotionHeader& motion = block.motion;
        if (name == attribute_hash(kVelocity)) motion.velocities = first - first_vertex;
        if (name == attribute_hash(kAcceleration)) motion = {0, motion.velocities, first - first_vertex, 0.5f};
        if (motion.acceleration_factor == 0) motion.accelerations = motion.velocities;
    }
}

}  // namespace

MeshRecipe recipe_for(const std::shared_ptr<const Mesh>& mesh, const Placement& placement, const Material& material,
                      float shutter) {
    const bool smoothed = placement.smooth && mesh->normals.empty() && !mesh->has_curves();
    MeshRecipe recipe{mesh, smoothed, tangent_uv_set(*mesh, material, smoothed)};
    if (mesh->has_curves()) {
        recipe.curves = {mesh->basis == CurveBasis::points ? mesh->basis : placement.curves.over({mesh->basis}).basis,
                         {},
                         placement.curves.radius};
    }
    if (!is_invertible(placement.to_world)) return recipe;
    if (mesh->named_attributes.contains(kVelocity)) recipe.shutter = shutter;
    recipe.keeps_space = mesh->has_curves() || recipe.shutter > 0 || (shutter > 0 && placement.is_keyed) ||
                         (material.flags & (kMaterialReadsGrids | kMaterialVaryingMedium)) != 0;
    return recipe;
}

void write_blocks(std::span<MeshBlock> blocks, std::span<const Node* const> nodes, PackedScene& packed) {
    std::vector<std::shared_ptr<const Mesh>> meshes(blocks.size());
    tbb::parallel_for(size_t{0}, blocks.size(), [&](size_t i) { meshes[i] = refine(blocks[i].recipe, *nodes[i]); });

    const size_t old_vertices = packed.vertices.size();
    const size_t old_triangles = packed.triangles.size();
    std::vector<uint32_t> first_vertices;
    size_t vertices = old_vertices;
    size_t triangles = old_triangles;
    const size_t old_points = packed.curve_points.size();
    size_t points = old_points;
    bool has_second_uvs = !packed.second_uvs.empty();
    for (size_t i = 0; i < blocks.size(); ++i) {
        if (meshes[i]->has_curves()) {
            first_vertices.push_back(blocks[i].first_triangle = points);
            points += meshes[i]->positions.size() + 1;
            if (points > kMaxTriangles)
                throw Error(fmt::format("the scene's curves have more than {} points", kMaxTriangles));
            continue;
        }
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
    const size_t old_attributes = packed.attributes.size();
    try {
        for (size_t i = 0; i < blocks.size(); ++i)
            write_attributes(blocks[i], *meshes[i], first_vertices[i], packed.attributes);
        resize(vertices, triangles);
        packed.curve_points.resize(points);
        tbb::parallel_for(size_t{0}, blocks.size(), [&](size_t i) {
            if (meshes[i]->has_curves()) return write_curves(blocks[i], *nodes[i], packed);
            write_block(blocks[i], *meshes[i], first_vertices[i], *nodes[i], packed);
        });
    } catch (...) {
        resize(old_vertices, old_triangles);
        packed.attributes.resize(old_attributes);
        packed.curve_points.resize(old_points);
        throw;
    }
}

}  // namespace blitray
