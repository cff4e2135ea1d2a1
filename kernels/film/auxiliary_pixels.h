// The auxiliary buffers: what a camera sees apart from light. integrator/auxiliary.h and labels.h fill them.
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

// Of a point that was behind the camera, as in the Middlebury format.
constexpr float kUnknownFlow = 1e10f;

// The same, with all else that is known of it. For the background they are zero, but for the distances and the flow.
struct PixelLabels {
    PixelIdentity identity;
    int32_t instance_id;
    int32_t semantic_id;
    float distance;  // along the ray
    vec3 normal;     // in the world, on the viewer's side
    vec2 uv;
    vec3 position;  // in the instance's own space
    vec2 flow;      // in pixels, to where the point was before
    uint32_t padding;
};

// Means over a pixel's samples.
struct alignas(16) SurfacePixel {
    vec3 albedo;
    float distance;  // along the path; zero for the background
    vec3 normal;     // in world space, on the viewer's side
    float backdrop;  // the share of the samples that end there, or on a shadow catcher
};

// How many of a pixel's samples have met each of the first colliders that any has.
struct alignas(16) PixelCoverage {
    static constexpr int kSlots = 10;

    int32_t colliders[kSlots];
    uint16_t counts[kSlots];
};

}  // namespace blitray
