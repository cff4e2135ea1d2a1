// Mitsuba scenes, from version 0.5 to 3.
#pragma once

#include "formats/loading.h"
#include "scene/scene.h"

namespace blitray {

// `define` has lines of name=value, for the file's $name.
Scene import_mitsuba(const std::filesystem::path& file, const std::string& define, Loading& loading);

}  // namespace blitray
