// From the scene's materials to Material structs.
#pragma once

#include "pack/textures.h"

namespace blitray {

// In the scene's order, followed by the default material.
std::vector<Material> pack_materials(const Scene& scene, TexturePacker& textures, Warnings& warnings);

}  // namespace blitray
