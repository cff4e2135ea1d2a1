// How far a material moves each vertex of a mesh. The host runs the kernels' own graphs for that.
#pragma once

#include "scene/hierarchy.h"

namespace blitray {

// In the mesh's own space. Graphs find it where `node` is, and take that for their object.
std::vector<vec3> displacements_of(const std::shared_ptr<const Mesh>& mesh, const Scene& scene,
                                   const std::vector<Placement>& placements, Index node);

}  // namespace blitray
