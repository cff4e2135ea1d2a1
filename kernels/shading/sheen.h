// Cloth's sheen: the distribution of Conty Estevez and Kulla 2017 with the visibility of Neubelt and Pettineo 2013.
#pragma once

#include "kernels/math.h"

namespace blitray {

// Includes the cosine. Both directions are above the surface.
BLITRAY_FN float sheen_lobe(float roughness, vec3 wo, vec3 wi) {
    const float sharpness = 1 / max(square(roughness), 0.01f);
    const vec3 h = unit(wo + wi);
    const float density = (2 + sharpness) * powf(max(square(h.x) + square(h.y), 1e-12f), 0.5f * sharpness) / (2 * kPi);
    return density * wi.z / (4 * (wi.z + wo.z - wi.z * wo.z));
}

}  // namespace blitray
