// The scene's variants, and material presets to drag on to objects.
#pragma once

#include "viewer/editor.h"
#include "viewer/gl/thumbnails.h"
#include "viewer/preset_balls.h"

namespace blitray {

// What is dragged is the number of a preset.
constexpr const char* kPresetPayload = "preset";
void give_preset(Editor& editor, size_t preset, const std::vector<Index>& nodes);

class MaterialLibrary {
public:
    MaterialLibrary(Editor& editor, Thumbnails& thumbnails) : editor_(editor), thumbnails_(thumbnails) {}

    void draw();

private:
    void draw_variants();
    void draw_preset(size_t preset, float side);

    Editor& editor_;
    Thumbnails& thumbnails_;
    std::optional<PresetBalls> balls_;
    std::string new_variant_;
};

}  // namespace blitray
