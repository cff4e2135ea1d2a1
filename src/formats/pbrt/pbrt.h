// pbrt-v4 scenes.
#pragma once

#include "scene/scene.h"

namespace blitray {

Scene import_pbrt(const std::filesystem::path& file, Warnings& warnings);

}  // namespace blitray
