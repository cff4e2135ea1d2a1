// glTF 2.0, as .gltf or .glb.
#pragma once

#include "formats/import_options.h"
#include "formats/loading.h"
#include "scene/scene.h"

namespace blitray {

Scene import_gltf(const std::filesystem::path& file, const ImportOptions& options, Loading& loading);

}  // namespace blitray
