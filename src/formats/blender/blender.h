// Blender's own files, and those that it reads for us: USD, FBX and Alembic.
#pragma once

#include "formats/loading.h"
#include "scene/scene.h"

namespace blitray {

bool is_read_by_blender(const std::string& extension);

// Has Blender export it, unless the cache holds that already.
Scene import_with_blender(const std::filesystem::path& file, Loading& loading);

}  // namespace blitray
