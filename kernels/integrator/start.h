// The camera stage: from a pixel and a sample to a new path.
#pragma once

#include "kernels/integrator/path.h"

namespace blitray {

// A camera that moves takes its rays along. Its poses lead from its own space in the middle of the shutter's time to
// that at the others, and hold its zoom.
BLITRAY_COLD_FN Ray moved_with_camera(const RenderView& view, Ray ray) {
    float pose[12];
    blend_poses(view.scene.camera_poses, time_of(ray.key), pose);
    const Camera& camera = view.camera;
    ray.origin = camera.position +
                 camera.frame.to_world(transform_point(pose, camera.frame.to_local(ray.origin - camera.position)));
    ray.direction = unit(camera.frame.to_world(Matrix3(pose, 4) * camera.frame.to_local(ray.direction)));
    return ray;
}

// Without `IsGeneral`, the lens bends no ray and nothing moves.
template <bool IsGeneral = true>
BLITRAY_FN Path start_path(const RenderView& view, uint32_t x, uint32_t y, uint32_t sample) {
    Path path;
    path.light = {vec3(0), y * view.film.width + x};
    path.history = {sample, 0, 0, kNoDirection, 0};
    path.interior.solids = view.camera_solids;
    path.set(kHasInterior, !path.interior.solids.empty());
    // Half a pixel: the samples of a pixel do the rest of the filtering.
    path.set_cone(0.5f * pixel_cone(view.camera, view.film.height));

    const Sampler sampler = path.sampler(view.settings);
    const vec2 in_pixels = vec2(x, y) + 0.5f + sample_filter(view.settings.filter, sampler.point(Draw::pixel));
    const vec2 u_lens = view.camera.aperture > 0 ? sampler.point(Draw::lens) : vec2(0);
    path.ray = camera_ray<IsGeneral>(view.camera, in_pixels / vec2(view.film.width, view.film.height), u_lens,
                                     ray_key(sampler.bits(Draw::pixel), kRayCamera));
    if (IsGeneral && view.scene.time_bits != 0) {
        path.ray.key = at_time_of(static_cast<uint32_t>(sampler.number(Draw::time) * 0x1p32f), path.ray.key, kTimeBits);
        if (!view.scene.camera_poses.empty()) path.ray = moved_with_camera(view, path.ray);
    }
    return path;
}

}  // namespace blitray
