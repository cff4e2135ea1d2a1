// The auxiliary buffers: what a camera sees apart from light. integrator/auxiliary.h fills them.
#pragma once

#include "kernels/math.h"

namespace blitray {

// The depth of the background, as in Cycles.
constexpr float kBackgroundDepth = 1e10f;

// What the ray through a pixel's centre meets.
struct alignas(8) PixelIdentity {
    float depth;       // along the camera's axis; of a panorama, along the ray
    int32_t collider;  // none for the background
};

// Means over a pixel's samples.
struct alignas(16) SurfacePixel {
    vec3 albedo;
    float distance;  // along the path; zero for the background
    vec3 normal;     // in world space, on the viewer's side
    float padding;
};

}  // namespace blitray
