// From scene radiance to what a display can show.
#pragma once

#include "scene/scene.h"

namespace blitray {

// Linear sRGB in; linear sRGB within [0, 1] out.
vec3 tone_map(ToneMap tonemap, vec3 radiance);

}  // namespace blitray
