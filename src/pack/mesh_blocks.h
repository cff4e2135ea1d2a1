// Meshes as runs of the vertex and triangle arrays.
#pragma once

#include "pack/packed_scene.h"
#include "scene/hierarchy.h"

namespace blitray {

// A mesh as some colliders need it.
struct MeshRecipe {
    std::shared_ptr<const Mesh> mesh;
    bool smoothed;
    int tangent_uv_set;   // -1: no tangents are made. Curves without UVs get some with 0
    CurveStyle curves{};  // as in MeshSource, as is the next
    float shutter = 0;
    bool keeps_space = false;  // its vertices are stored as they are

    auto operator<=>(const MeshRecipe&) const = default;
};

MeshRecipe recipe_for(const std::shared_ptr<const Mesh>& mesh, const Placement& placement, const Material& material,
                      float shutter);

// Vertices and triangles that are stored once.
struct MeshBlock {
    MeshRecipe recipe;
    glm::dmat4 baked{1};  // as in MeshSource
    Index flat_collider = kNone;
    uint32_t first_triangle = 0;
    vec3 reach{0};  // of its stored vertices from the origin, on each axis
    uint32_t first_attribute = 0;
    uint32_t attribute_count = 0;
    MotionHeader motion{};  // without poses
};

// Appends the blocks' vertices and triangles. Errors name the node of the same index. If it throws, nothing is added.
void write_blocks(std::span<MeshBlock> blocks, std::span<const Node* const> nodes, PackedScene& packed);

}  // namespace blitray
