// Making the lights of kernels/lights/flat.h. These set their geometry alone.
#pragma once

#include <optional>

#include "pack/packed_scene.h"

namespace blitray {

Light triangle_light(const PackedScene& packed, const Collider& mesh, uint32_t triangle);

// Of a quad or a disk.
Light flat_shape_light(const Collider& shape);

// One light for two triangles, if they are the halves of a parallelogram.
std::optional<Light> joined(const Light& first, const Light& second);

}  // namespace blitray
