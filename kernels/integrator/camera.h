// From a point of the picture to a ray.
#pragma once

#include "kernels/geometry/direction.h"
#include "kernels/geometry/panorama.h"
#include "kernels/geometry/ray.h"
#include "kernels/options.h"

namespace blitray {

struct Camera {
    Projection projection;
    vec3 position;
    Frame frame;     // right, up, and backwards
    vec2 half_size;  // of the picture: at a distance of 1, or in metres if orthographic
    float aperture;
    float focus;
    vec2 shift;           // of the picture's centre from the axis, to the right and up, measured as half_size is
    float near_clip = 0;  // along the axis; of a panorama, along the ray
    float far_clip = kFar;

    // Where the axis meets the near clipping plane.
    BLITRAY_FN vec3 ray_start() const {
        return projection == Projection::equirectangular ? position : position - frame.z * near_clip;
    }

    bool operator==(const Camera&) const = default;
};

// An offset from the pixel's centre, distributed as the filter, so that every sample has the weight 1.
BLITRAY_FN vec2 sample_filter(PixelFilter filter, vec2 u) {
    if (filter == PixelFilter::box) return u - 0.5f;
    if (filter == PixelFilter::tent) return {sample_tent(u.x), sample_tent(u.y)};
    // A standard deviation of half a pixel, cut off at four of them, where exp(-8) is left.
    return on_circle(u.y) * (0.5f * safe_sqrt(-2 * logf(1 - u.x * 0.99966454f)));
}

// `uv` runs from the picture's top left corner.
BLITRAY_FN Ray camera_ray(const Camera& camera, vec2 uv, vec2 u_lens, uint32_t key) {
    vec3 origin(0);
    vec3 direction(0, 0, -1);
    if (camera.projection == Projection::equirectangular) {
        direction = panorama_to_direction(uv);
    } else {
        const vec3 in_picture((2.0f * uv - 1.0f) * vec2(1, -1) * camera.half_size + camera.shift, 0);
        const bool parallel = camera.projection == Projection::orthographic;
        const vec3 on_lens(sample_disk(u_lens) * camera.aperture, 0);
        origin = parallel ? in_picture + on_lens : on_lens;
        direction += (parallel ? vec3(0) : in_picture) - on_lens / camera.focus;
    }
    origin += direction * camera.near_clip;
    const float reach = camera.far_clip < kFar ? (camera.far_clip - camera.near_clip) * length(direction) : kFar;
    return {camera.position + camera.frame.to_world(origin), reach, unit(camera.frame.to_world(direction)), key};
}

// The width of a pixel's beam at the camera, and its growth per metre.
BLITRAY_FN vec2 pixel_cone(const Camera& camera, uint32_t picture_height) {
    const auto rows = static_cast<float>(picture_height);
    if (camera.projection == Projection::equirectangular) return {0, kPi / rows};
    const float size = 2 * camera.half_size.y / rows;
    return camera.projection == Projection::orthographic ? vec2(size, 0) : vec2(0, size);
}

}  // namespace blitray
