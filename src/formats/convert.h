// Saving any scene as a scene file that needs nothing else.
#pragma once

#include "scene/scene.h"

namespace blitray {

// Throws unless a scene saved under this name would load as a scene file.
void check_scene_file_name(const std::filesystem::path& file);

// Whether the file holds anything but an earlier conversion: comments, an import, files from another folder.
bool is_written_by_hand(const std::filesystem::path& file);

// Meshes and images go into a folder beside the file, named after it. Every image is read before anything is written,
// and the file is written last. In the folder, only what the conversion before left there is replaced.
void convert_scene(Scene scene, const std::filesystem::path& file);

}  // namespace blitray
