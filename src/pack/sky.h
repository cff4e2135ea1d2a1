// Sun and sky from the physics of the atmosphere.
#pragma once

#include "scene/scene.h"

namespace blitray {

// Irradiance above the atmosphere. The real sun gives 32,000 times as much, in lux.
constexpr float kSolarIrradiance = 4;

// In the world.
vec3 towards_sun(const Environment& environment);

// What reaches the ground, on a surface that faces the sun.
vec3 sun_irradiance(const Environment& environment);

// An equirectangular image of the sky without the sun's disc, and of the ground that both light.
Image sky_image(const Environment& environment);

}  // namespace blitray
