// Curves as SceneView::curve_points has them.
#pragma once

#include "scene/mesh.h"

namespace blitray {

// One for each position, and a last that starts no real strand. `style` has a basis.
std::vector<Float4> curve_points_of(const Mesh& mesh, const CurveStyle& style);

// The first point of each. A strand's points that make no whole segment are left out.
std::vector<uint32_t> segments_of(std::span<const Float4> points, CurveBasis basis);

// From 0 at a strand's first point to 1 at its last, as u; v is one half.
std::vector<vec4> uvs_along_strands(const Mesh& mesh);

}  // namespace blitray
