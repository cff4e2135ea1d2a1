// A rasteriser lights the inside of a closed backdrop from outside, since the back of its faces is not there.
#pragma once

#include "scene/scene.h"

namespace blitray {

// Has only the camera see each mesh that is closed, faces inwards, is single-sided, and has no light inside. It would
// make all that is in it black. `parts` has the nodes of each mesh's primitives.
void open_dark_enclosures(Scene& scene, const std::vector<std::vector<Index>>& parts, Warnings& warnings);

}  // namespace blitray
