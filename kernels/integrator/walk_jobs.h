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

BLITRAY_FN Ray central_ray(const RenderView& view, uint32_t pixel) {
    const vec2 at = vec2(pixel % view.film.width, pixel / view.film.width) + 0.5f;
    Camera pinhole = view.camera;
    pinhole.aperture = 0;
    return camera_ray(pinhole, at / vec2(view.film.width, view.film.height), vec2(0), ray_key(hash(pixel), kRayCamera));
}

// A walk for each pixel.
struct IdentityJob {
    RenderView view;
    DeviceSpan<PixelIdentity> identities;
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
