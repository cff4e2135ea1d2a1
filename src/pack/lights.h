// The lists of lights, and how light samples are shared among them.
#pragma once

#include "pack/packed_scene.h"
#include "scene/hierarchy.h"

namespace blitray {

Light make_sun(vec3 direction, vec3 irradiance, float diameter_degrees);

// Needs everything else packed.
void pack_lights(const Scene& scene, const std::vector<Placement>& placements, float environment_irradiance,
                 PackedScene& packed);

}  // namespace blitray
