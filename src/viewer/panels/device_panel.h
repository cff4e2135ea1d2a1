// What the device holds: its memory by buffer, and the selection's structs.
#pragma once

#include "viewer/editor.h"

namespace blitray {

void draw_device_panel(const RenderStatus& status);

// What loading and packing have had to say.
void draw_warnings(const Snapshot& snapshot, const RenderStatus& status);

}  // namespace blitray
