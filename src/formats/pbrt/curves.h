// pbrt's curves. A file has a statement for each, so those that look alike are gathered in one mesh.
#pragma once

#include "formats/foreign/parameters.h"
#include "scene/mesh.h"

namespace blitray {

// One strand.
Mesh read_pbrt_curve(const Parameters& parameters, const Location& where, Warnings& warnings);

}  // namespace blitray
