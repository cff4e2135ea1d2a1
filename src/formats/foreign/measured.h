// Measured materials that pbrt and Mitsuba know by name.
#pragma once

#include "scene/scene.h"

namespace blitray {

// By its chemical formula. Returns false if it is not known.
bool set_named_conductor(SceneMaterial& material, std::string_view formula);

// In any letter case. Its coefficients are per millimetre.
std::optional<SceneFog> named_medium(std::string_view name);

}  // namespace blitray
