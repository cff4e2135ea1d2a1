// Colliders, vertices, triangles and the trees over them.
#pragma once

#include "pack/packed_scene.h"
#include "scene/hierarchy.h"

namespace blitray {

// Needs the materials packed. Meshes that are used once are flattened into one tree, and the rest are instances.
void pack_geometry(const Scene& scene, const std::vector<Placement>& placements, PackedScene& packed);

}  // namespace blitray
