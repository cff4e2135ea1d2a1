// Grids of voxels: OpenVDB, NanoVDB, Mitsuba's .vol, and blitray's own .bricks.
#pragma once

#include "formats/loading.h"
#include "scene/hierarchy.h"

namespace blitray {

// Takes one as extension_of gives it.
bool is_grid_extension(const std::string& extension);

// `name` is as a texture's key `grid`.
Grid read_grid(const std::filesystem::path& file, const std::string& name, Loading& loading);

// A texture with its voxels loaded.
SceneTexture grid_texture(const Named& named, const std::filesystem::path& file, const std::string& name,
                          Loading& loading);

// In its own space.
inline Bounds bounds_of(const Grid& grid) { return transformed({grid.low, grid.high}, grid.to_space); }

// As a model: a box of smoke, which glows if the file has a flame or a temperature.
Scene import_grid(const std::filesystem::path& file, Loading& loading);

}  // namespace blitray
