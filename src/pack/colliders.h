// From a node to its Collider struct.
#pragma once

#include "kernels/geometry/placement.h"
#include "pack/packed_scene.h"
#include "scene/hierarchy.h"

namespace blitray {

[[noreturn]] void refuse_size(const Node& node);

// All but where a mesh's triangles and lights are. `to_world` starts from the space that its geometry is stored in.
Collider make_collider(const Node& node, const Placement& placement, const glm::dmat4& to_world, Index material_index,
                       const Material& material);

// Throws if it is too large for rays to be traced through. `reach` is that of its geometry, on each axis of its own.
void check_reach(const Node& node, const Collider& collider, vec3 reach);

}  // namespace blitray
