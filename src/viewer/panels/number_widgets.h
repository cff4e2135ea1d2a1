// Numbers and colours that are dragged or typed. A number that is not touched is never changed.
#pragma once

#include <span>

#include "scene/fields.h"

namespace blitray {

// Each fills `width`, and returns whether the value has changed. `scene_size` sets the pace of lengths.
bool drag_numbers(const std::string& id, const Field& field, std::span<float> numbers, float width, float scene_size);
bool drag_integers(const std::string& id, const Field& field, std::span<int> numbers, float width);
bool edit_color(const std::string& id, const Field& field, vec3& color, float width, float scene_size);

}  // namespace blitray
