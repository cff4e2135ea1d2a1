// Where named parts of the interface were drawn, for a program that drives the window.
#pragma once

#include <map>
#include <string>

#include "kernels/math.h"

namespace blitray {

// Left, top, right and bottom, by name. Emptied each frame.
std::map<std::string, vec4>& landmarks();

void mark_point(const std::string& name, vec2 point);

// ImGui's last item.
void mark_item(const std::string& name);

}  // namespace blitray
