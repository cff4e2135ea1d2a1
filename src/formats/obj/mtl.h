// Wavefront material libraries, with the PBR keys.
#pragma once

#include "formats/loading.h"
#include "scene/scene.h"

namespace blitray {

// Adds the library's materials and textures. MTL gives bumps no height, so theirs is a share of `model_size`.
void read_mtl(const std::filesystem::path& file, float model_size, Scene& scene, Loading& loading);

// For when all libraries are read. Looks at the images whose alpha may cut a material out.
void find_cut_outs(Scene& scene, Loading& loading);

}  // namespace blitray
