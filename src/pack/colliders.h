// From a node to its Collider struct.
#pragma once

#include "accel/box.h"
#include "pack/packed_scene.h"
#include "scene/hierarchy.h"

namespace blitray {

constexpr float kLargestCoordinate = 1e15f;

[[noreturn]] void refuse_size(const Node& node);

bool is_invertible(const glm::dmat4& matrix);

// All but where a mesh's triangles and lights are. `to_world` starts from the space that its geometry is stored in.
Collider make_collider(const Node& node, const Placement& placement, const glm::dmat4& to_world, Index material_index,
                       const Material& material);

// Takes its bounds in the world, and pads them for the rounding of the way into its own space.
Box world_box(const Node& node, const Collider& collider, Bounds bounds);

}  // namespace blitray
