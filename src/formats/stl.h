// STL, as text or binary.
#pragma once

#include "formats/loading.h"
#include "scene/scene.h"

namespace blitray {

// One node for each solid.
Scene import_stl(const std::filesystem::path& file, Loading& loading);

}  // namespace blitray
