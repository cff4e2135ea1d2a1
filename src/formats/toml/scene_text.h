// Writing a scene file.
#pragma once

#include "scene/scene.h"

namespace blitray {

// Leaves out what has its default. Names have to be distinct, and paths are written as they are.
std::string scene_text(Scene scene);

// Only the tables of the textures that are nodes.
std::string nodes_text(const Scene& scene);

// Only the light groups, variants and layers, a line each, as --set takes them.
std::string text_settings(const Scene& scene);

}  // namespace blitray
