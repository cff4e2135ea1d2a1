// The header's names, as other languages spell them.
#pragma once

#include "abi/layouts.h"

namespace blitray {

// "first_light" becomes "FirstLight".
std::string pascal_case(std::string_view name);

// "blitray_light_type" and "BlitrayLightNode" become "LightType" and "LightNode".
std::string class_name(std::string_view type);

// Without the words that all of its group start with: "BLITRAY_FOV_SHORTER" becomes "SHORTER".
std::string member_name(const Constant& constant, const ConstantGroup& group);

}  // namespace blitray
