// Plays and scrubs. The frame that it comes to rest at becomes an edit of `render.frame`.
#pragma once

#include "viewer/editor.h"

namespace blitray {

class Timeline {
public:
    explicit Timeline(Editor& editor) : editor_(editor) {}

    // Fills the current ImGui window.
    void draw();

    // Once a frame, drawn or not. The next frame waits until the last `is_shown`, so a slow scene skips some.
    void advance(bool is_shown);

private:
    void draw_ruler(vec2 corner, vec2 size, float first, float last) const;

    Editor& editor_;
    std::optional<float> wanted_;  // while it moves
    bool is_scrubbing_ = false;
};

}  // namespace blitray
