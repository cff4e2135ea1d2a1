// Saving any scene as a scene file that needs nothing else.
#pragma once

#include "scene/scene.h"

namespace blitray {

// Throws unless a scene saved under this name would load as a scene file.
void check_scene_file_name(const std::filesystem::path& file);

// Meshes and images go into a folder beside the file, named after it. The file is written last.
void convert_scene(Scene scene, const std::filesystem::path& file);

}  // namespace blitray
