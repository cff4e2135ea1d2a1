// What sampling any light gives.
#pragma once

#include "kernels/math.h"

namespace blitray {

constexpr float kAimError = 16 * kEpsilon;  // of a shadow ray, relative to its length

struct LightSample {
    vec3 direction = vec3(0);  // towards the light
    vec3 radiance = vec3(0);   // of a singular light, irradiance
    float pdf = 0;             // by solid angle; of a singular light, a probability. Zero: no sample
    bool singular = false;     // no ray can hit it, so light sampling alone finds it
    bool distant = true;
    vec3 target = vec3(0);  // where a shadow ray ends, unless the light is distant
};

}  // namespace blitray
