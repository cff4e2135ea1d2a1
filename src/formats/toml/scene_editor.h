// Applying entries to a scene.
#pragma once

#include "formats/load.h"
#include "scene/items.h"

namespace blitray {

// Defines what a scene file's entries describe, importing the models that they name. Overrides are consulted for
// which models those are, but not applied.
Scene build_scene(const std::vector<Entry>& entries, const LoadOptions& options, Loading& loading);

// Changes what is there already. An unknown name or key is an error.
void apply_override(const Entry& entry, Scene& scene, const SceneNames& names);

// The one item that it changes.
Item target_of_override(const Entry& entry, const Scene& scene, const SceneNames& names);

// Adds the entries' items to a scene, each in place of any that has its name, and returns them.
std::vector<Item> put_entries(const std::vector<Entry>& entries, Scene& scene, SceneNames& names, Warnings& warnings);

}  // namespace blitray
