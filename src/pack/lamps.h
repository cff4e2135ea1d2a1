// From the scene's lights to Light structs.
#pragma once

#include "pack/light_tree.h"
#include "pack/textures.h"

namespace blitray {

Light make_sun(vec3 direction, vec3 irradiance, float diameter_degrees);

// Refers to the images that lights have as their profiles.
LampProfiles pack_profiles(const Scene& scene, TexturePacker& textures);

Light lamp_light(const SceneLight& source, const std::vector<Placement>& placements, const LampProfiles& profiles);

// Of any but a sun.
LightBounds lamp_bounds(const Light& light);
float lamp_power(const Light& light);
Features lamp_features(const Light& light);

}  // namespace blitray
