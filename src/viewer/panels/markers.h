// Lights and cameras have no surface to click on, so the viewport draws their places, shapes and directions.
#pragma once

#include "viewer/editor.h"
#include "viewer/panels/screen_view.h"

namespace blitray {

struct Marker {
    Item item;
    vec2 point;
};

// Returns those that are in front of the view.
std::vector<Marker> draw_markers(Editor& editor, const ScreenView& view);

}  // namespace blitray
