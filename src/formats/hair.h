// Files of strands: Cem Yuksel's .hair, and the lists of points that Mitsuba reads.
#pragma once

#include "formats/loading.h"
#include "scene/scene.h"

namespace blitray {

Scene import_hair(const std::filesystem::path& file, Loading& loading);

// Text with x, y and z on each line, and an empty one after each strand; or the same as Mitsuba 0.6 has it in binary.
// Without a `radius`, each line has its own.
Mesh read_strands(const std::filesystem::path& file, std::optional<float> radius, Loading& loading);

}  // namespace blitray
