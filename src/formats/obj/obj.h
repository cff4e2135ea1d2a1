// Wavefront OBJ, with its MTL libraries.
#pragma once

#include "formats/loading.h"
#include "scene/scene.h"

namespace blitray {

// One node for each object or group and material.
Scene import_obj(const std::filesystem::path& file, Loading& loading);

// All faces as one mesh, for scenes that bring their own materials.
Mesh read_obj_mesh(const std::filesystem::path& file, Loading& loading);

}  // namespace blitray
