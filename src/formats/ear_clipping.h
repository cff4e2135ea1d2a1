// Cutting a polygon into triangles by clipping its ears (Meisters 1975).
#pragma once

#include <vector>

#include "kernels/math.h"

namespace blitray {

// The points run counter-clockwise. A polygon that crosses itself still gets two triangles fewer than it has corners.
//
// Each ear is the first one after the last, going round. A render's fingerprint depends on that order.
std::vector<glm::uvec3> clip_ears(const std::vector<glm::dvec2>& points);

}  // namespace blitray
