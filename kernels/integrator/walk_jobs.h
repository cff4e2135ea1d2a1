// Work that traces rays outside a render. A job is a number of walks, and a walk asks for one ray after another:
//
//   start_walk(job, index, ray)         returns the walk's state, and sets its first ray
//   continue_walk(job, walk, ray, hit)  takes the ray's closest hit; sets the next ray, or returns false
//
// A device queues the rays of many walks for its accelerator, so no job needs to know how rays are traced.
#pragma once

#include "kernels/film/auxiliary_pixels.h"
#include "kernels/integrator/render_view.h"

namespace blitray {

BLITRAY_FN Ray central_ray(const RenderView& view, uint32_t x, uint32_t y) {
    const vec2 at = vec2(x, y) + 0.5f;
    return camera_ray(view.camera, at / vec2(view.film.width, view.film.height), vec2(0), kSolidKey | kRayCamera, 0);
}

// A walk for each pixel.
struct IdentityJob {
    RenderView view;
    DeviceSpan<PixelIdentity> identities;
};

// Where a collider was before.
struct alignas(16) ColliderPast {
    float from_now[12];    // 3 x 4, row by row, in the world
    int32_t first_corner;  // of a mesh that has deformed since, in place of that
    uint32_t padding[3];
};

// What optical flow is measured from.
struct Past {
    Camera camera;
    DeviceSpan<const ColliderPast> colliders;  // empty if none has moved
    DeviceSpan<const vec3> corners;            // three for each triangle, in the world
};

// A walk for each pixel.
struct LabelJob {
    RenderView view;
    Past past;
    DeviceSpan<PixelLabels> labels;
};

// A walk for each pixel of the window. It takes further samples into the means, which hold those before
// `samples.first`.
struct SurfaceJob {
    RenderView view;
    SampleRange samples;
    bool follow_mirrors;  // and glass, to the first rough surface
    glm::uvec4 window;    // left, top, width and height
    DeviceSpan<SurfacePixel> surfaces;
};

// A walk for each pixel of the window, which counts further samples.
struct CoverageJob {
    RenderView view;
    SampleRange samples;
    glm::uvec4 window;
    DeviceSpan<PixelCoverage> coverage;
};

// One walk, which finds the solids that the camera is inside.
struct SolidsJob {
    RenderView view;
    DeviceSpan<SolidStack> solids;  // one
};

// No walk, since only an accelerator can tell what a ray has cost.
struct CostJob {
    RenderView view;
    DeviceSpan<float> costs;
};

// What a device has to keep for a walk.
constexpr size_t kMostBytesOfWalk = 80;

}  // namespace blitray
