// The environment's image and its sampling distribution.
#pragma once

#include "pack/textures.h"

namespace blitray {

// A sky also adds its sun. Returns the mean irradiance that the environment gives, without that sun.
float pack_environment(const Environment& environment, TexturePacker& textures, PackedScene& packed);

}  // namespace blitray
