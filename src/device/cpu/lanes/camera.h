// start_path and kernels/integrator/camera.h, for each lane.
#pragma once

#include "device/cpu/lanes/paths.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

inline Vec2 sample_filter(PixelFilter filter, const Vec2& u) {
    if (filter == PixelFilter::box) return {u.x - 0.5f, u.y - 0.5f};
    if (filter == PixelFilter::tent) return {sample_tent(u.x), sample_tent(u.y)};
    Vec2 offset;
    for (uint32_t lane = 0; lane < kLanes; ++lane) set_lane(offset, lane, blitray::sample_filter(filter, u[lane]));
    return offset;
}

inline Rays camera_rays(const Camera& camera, const Vec2& uv, const Vec2& u_lens, Words key) {
    Vec3 origin = 0.0f;
    Vec3 direction = vec3(0, 0, -1);
    if (camera.projection == Projection::equirectangular) {
        direction = panorama_to_direction(uv);
    } else {
        const Vec3 in_picture((2 * uv.x - 1) * camera.half_size.x, -(2 * uv.y - 1) * camera.half_size.y, Floats{});
        const bool parallel = camera.projection == Projection::orthographic;
        const Vec2 disk = sample_disk(u_lens) * floats(camera.aperture);
        const Vec3 on_lens(disk.x, disk.y, Floats{});
        origin = parallel ? in_picture + on_lens : on_lens;
        direction = direction + ((parallel ? Vec3(0.0f) : in_picture) - on_lens / camera.focus);
    }
    const Frames frame{camera.frame.x, camera.frame.y, camera.frame.z};
    return {camera.position + frame.to_world(origin), floats(kFar), unit(frame.to_world(direction)), key};
}

// `model` is any path that has just started, for what they all share.
inline Paths started_paths(const RenderView& view, const Path& model, Words x, Words y, Words sample) {
    const Words pixel = y * view.film.width + x;
    const Samplers sampler(view.settings.seed, pixel, sample, Words{});
    const Vec2 offset = sample_filter(view.settings.filter, sampler.filter_point());
    const Vec2 uv{(to_floats(x) + 0.5f + offset.x) / static_cast<float>(view.film.width),
                  (to_floats(y) + 0.5f + offset.y) / static_cast<float>(view.film.height)};
    const Vec2 u_lens = view.camera.aperture > 0 ? sampler.lens_point() : Vec2{};
    return {.ray = camera_rays(view.camera, uv, u_lens, ray_keys(sampler.bits(Draw::filter), BLITRAY_RAY_CAMERA)),
            .throughput = 1.0f,
            .pdf = Floats{},
            .radiance = 0.0f,
            .pixel = pixel,
            .sample_and_flags = sample | (model.history.sample_and_flags & kHasInterior),
            .counts = Words{},
            .lit_side = words(BLITRAY_NO_DIRECTION),
            .cone = words(model.history.cone)};
}

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
