// From the scene's materials to Material structs.
#pragma once

#include "pack/graph/builder.h"
#include "pack/textures.h"

namespace blitray {

// The index after the scene's last is that of the default material. Its programs are appended to `words`.
Material pack_material(const Scene& scene, Index index, TexturePacker& textures, GraphWords& words);

// Whether it is a mix, or has an input that is a graph. That may still fold into a plain Material.
bool uses_graphs(const Scene& scene, const SceneMaterial& material);

// Whether it is a solid with a medium or a random walk inside, which a path has to find its way out of.
bool holds_paths(const Material& material);

// Whether it has a medium that no light can enter.
bool has_dark_medium(const Material& material);
void warn_of_dark_medium(const SceneMaterial& material, Warnings& warnings);

// Whether colliders, their meshes and their lights come out the same with either.
bool is_alike_for_colliders(const Material& a, const Material& b);

}  // namespace blitray
