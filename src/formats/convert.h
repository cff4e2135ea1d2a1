// Saving any scene as a scene file that needs nothing else.
#pragma once

#include "scene/scene.h"

namespace blitray {

// Meshes and images go into a folder beside the file, named after it. The file is written last.
void convert_scene(Scene scene, const std::filesystem::path& file);

}  // namespace blitray
