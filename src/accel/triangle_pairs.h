// Joins triangles that share an edge. A ray tests two of them for little more than one, and the tree has half the
// leaves.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "pack/packed_scene.h"

namespace blitray {

// Triangles 0, 1, 2 and 0, 2, 3. For a single one, the last corner repeats the first.
using PairCorners = std::array<vec3, 4>;

struct PairMembers {
    uint32_t triangles[2];    // a single one is named twice
    uint8_t first_corner[2];  // of each, the one that is the pair's corner 0
};

PairCorners corners_of(const PairMembers& members, const TriangleCorners& first, const TriangleCorners& second);

struct TrianglePairs {
    std::vector<PairCorners> corners;
    std::vector<PairMembers> members;
};

// The triangles of each mesh end at one of `mesh_ends`, and their pairs depend on that mesh alone. Triangles without
// area are left out.
TrianglePairs pair_up(std::span<const size_t> mesh_ends, const std::function<TriangleCorners(size_t)>& triangle_at);

}  // namespace blitray
