// Making the mixer's gains a part of the scene.
#pragma once

#include "viewer/editor.h"

namespace blitray {

// Multiplies the lights of each group by its gain, as one edit, and resets the gains.
void apply_light_gains(Editor& editor);

}  // namespace blitray
