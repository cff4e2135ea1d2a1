// pbrt-v4 scenes.
#pragma once

#include "formats/loading.h"
#include "scene/scene.h"

namespace blitray {

Scene import_pbrt(const std::filesystem::path& file, Loading& loading);

}  // namespace blitray
