// Between directions and the points of a panorama.
#pragma once

#include "kernels/sampling/warp.h"

namespace blitray {

// An equirectangular image has its centre towards -Z, with +X to the right of that.
BLITRAY_FN vec2 direction_to_panorama(vec3 d) {
    return {0.5f + atan2_of(d.x, -d.z) * (0.5f * kInvPi), atan2_of(sqrtf(square(d.x) + square(d.z)), d.y) * kInvPi};
}

BLITRAY_FN vec3 panorama_to_direction(vec2 uv) {
    const vec2 around = on_circle(uv.x) * sin_of(kPi * uv.y);
    return unit(vec3(around.y, cos_of(kPi * uv.y), -around.x));
}

}  // namespace blitray
