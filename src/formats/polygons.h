// What the mesh formats share: cutting polygons into triangles, and bringing far coordinates home.
#pragma once

#include <span>
#include <vector>

#include "scene/error.h"
#include "scene/mesh.h"

namespace blitray {

// Larger polygons are refused.
constexpr size_t kMaxPolygonCorners = 65536;

size_t count_triangles(std::span<const uint32_t> polygon_sizes);

// Appends triangles over `corners`, which index its positions. A concave polygon is ear-clipped.
void triangulate(std::span<const uint32_t> corners, Mesh& mesh);

// Drops the triangles or strands that have a position which is not finite, and zeroes such UVs, with a warning.
void drop_non_finite(Mesh& mesh, const Location& source, Warnings& warnings);

// Whether single precision would ruin a model of this size, this far out.
bool lies_far_out(glm::dvec3 center, double size);
void warn_of_recentring(glm::dvec3 center, const Location& source, Warnings& warnings);

// Converts to single precision. A model that would lose its shape by that, such as one in survey coordinates, is moved
// to the origin first, with a warning.
std::vector<vec3> to_single_precision(const std::vector<glm::dvec3>& positions, const Location& source,
                                      Warnings& warnings);

}  // namespace blitray
