// Points and spots without a size.
#pragma once

#include "kernels/lights/light_sample.h"
#include "kernels/sampling/warp.h"
#include "kernels/structs.h"

namespace blitray {

// As KHR_lights_punctual recommends, or as in pbrt or Mitsuba.
BLITRAY_COLD_FN float spot_falloff(const Light& spot, float versine) {
    const bool by_angle = spot.type == LightKind::linear_spot;
    const auto place = [&](float v) { return by_angle ? asinf(saturate(sqrtf(0.5f * v))) : v; };
    const float edge = place(spot.outer_versine);
    const float ramp = saturate((edge - place(versine)) / max(edge - place(spot.inner_versine), 1e-12f));
    return by_angle ? ramp : square(ramp) * (spot.type == LightKind::smooth_spot ? 3 - 2 * ramp : 1);
}

BLITRAY_FN LightSample sample_punctual(const Light& light, vec3 viewer) {
    const vec3 to_light = to_vec3(light.position) - viewer;
    const float distance2 = length_squared(to_light);
    if (!(distance2 > 0)) return {};
    const vec3 direction = unit(to_light);
    float falloff = 1 / distance2;
    if (light.type != LightKind::point)
        falloff *= spot_falloff(light, versine_between(-direction, to_vec3(light.direction)));
    return {direction, to_vec3(light.intensity) * falloff, 1, true, false, to_vec3(light.position)};
}

}  // namespace blitray
