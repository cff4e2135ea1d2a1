// Mitsuba scenes, from version 0.5 to 3.
#pragma once

#include "formats/loading.h"
#include "scene/scene.h"

namespace blitray {

Scene import_mitsuba(const std::filesystem::path& file, Loading& loading);

}  // namespace blitray
