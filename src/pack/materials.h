// From the scene's materials to Material structs.
#pragma once

#include "pack/textures.h"

namespace blitray {

// The index after the scene's last is that of the default material.
Material pack_material(const Scene& scene, Index index, TexturePacker& textures);

// Whether it has a medium that no light can enter.
bool has_dark_medium(const Material& material);
void warn_of_dark_medium(const SceneMaterial& material, Warnings& warnings);

// Whether colliders, their meshes and their lights come out the same with either.
bool is_alike_for_colliders(const Material& a, const Material& b);

}  // namespace blitray
