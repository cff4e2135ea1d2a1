// Rebalances light groups on the film, without rendering again.
#pragma once

#include "viewer/editor.h"

namespace blitray {

void draw_light_mixer(Editor& editor);

}  // namespace blitray
