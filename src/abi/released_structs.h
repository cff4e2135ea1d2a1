// From the kernels' own structs to those of kernels/layout.h, which release 0.1 published.
#pragma once

#include "kernels/layout.h"
#include "kernels/structs.h"

namespace blitray {

BlitrayCollider as_released(const Collider& collider, int32_t bvh_root);
BlitrayMaterial as_released(const Material& material);
BlitrayLight as_released(const Light& light);

// Texture, Vertex and Triangle are still laid out as they were released. The source file asserts that.

}  // namespace blitray
