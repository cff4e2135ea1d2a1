// A photographer's sweep: a floor that curves up into a wall.
#pragma once

#include <memory>
#include "scene/mesh.h"

namespace blitray {

// Always the same mesh. Its floor is 2 m square around the origin, and its wall is 1 m high, at -Z.
std::shared_ptr<const Mesh> sweep_mesh();

}  // namespace blitray
