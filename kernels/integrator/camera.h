// From a point of the picture to a ray, and back.
#pragma once

#include "kernels/geometry/direction.h"
#include "kernels/geometry/lens.h"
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
    float near_clip = 0;  // along the axis; of a wide camera, along the ray
    float far_clip = kFar;
    bool is_distorted = false;  // by the next two
    float skew = 0;             // what x gains for each unit of y, in the plane of lens.h
    Distortion distortion{};

    // It may see behind itself, so it has no picture plane.
    BLITRAY_FN bool is_wide() const {
        return projection == Projection::equirectangular || projection == Projection::fisheye;
    }

    BLITRAY_FN bool bends_rays() const { return is_distorted || projection == Projection::fisheye; }

    // Where the axis meets the near clipping plane.
    BLITRAY_FN vec3 ray_start() const { return is_wide() ? position : position - frame.z * near_clip; }

    bool operator==(const Camera&) const = default;
};

// An offset from the pixel's centre, distributed as the filter, so that every sample has the weight 1.
BLITRAY_FN vec2 sample_filter(PixelFilter filter, vec2 u) {
    if (filter == PixelFilter::box) return u - 0.5f;
    if (filter == PixelFilter::tent) return {sample_tent(u.x), sample_tent(u.y)};
    // A standard deviation of half a pixel, cut off at four of them, where exp(-8) is left.
    return on_circle(u.y) * (0.5f * safe_sqrt(-2 * logf(1 - u.x * 0.99966454f)));
}

// The direction that a distorted or fisheye camera shows at a point of its picture, in its own space. It is not finite
// if the lens shows nothing there.
BLITRAY_COLD_FN vec3 through_lens(const Camera& camera, vec2 in_picture) {
    const bool is_fisheye = camera.projection == Projection::fisheye;
    vec2 p(in_picture.x + camera.skew * in_picture.y, -in_picture.y);
    if (camera.is_distorted) p = undistort(camera.distortion, is_fisheye, p);
    if (!is_fisheye) return {p.x, -p.y, -1};
    const float angle = max(length(p), 1e-20f);
    if (angle > kPi) return vec3(bit_cast<float>(0x7fc00000u));
    return {vec2(p.x, -p.y) * (angle < 1e-2f ? 1 - square(angle) / 6 : sinf(angle) / angle), -cosf(angle)};
}

// `uv` runs from the picture's top left corner. Where the lens shows nothing, the ray has no length. An
// `opening` of 0 makes the lens a pinhole.
template <bool MayBend = true>
BLITRAY_FN Ray camera_ray(const Camera& camera, vec2 uv, vec2 u_lens, uint32_t key, float opening = 1) {
    vec3 origin(0);
    vec3 direction(0, 0, -1);
    if (camera.projection == Projection::equirectangular) {
        direction = panorama_to_direction(uv);
    } else {
        vec3 in_picture((2.0f * uv - 1.0f) * vec2(1, -1) * camera.half_size + camera.shift, 0);
        if (MayBend && camera.bends_rays()) {
            const vec3 bent = through_lens(camera, in_picture);
            if (!is_finite(bent)) return {camera.position, 0, -camera.frame.z, key};
            in_picture = bent - direction;
        }
        const bool parallel = camera.projection == Projection::orthographic;
        const vec3 on_lens(sample_disk(u_lens) * (opening * camera.aperture), 0);
        origin = parallel ? in_picture + on_lens : on_lens;
        direction += (parallel ? vec3(0) : in_picture) - on_lens / camera.focus;
    }
    origin += direction * camera.near_clip;
    const float reach = camera.far_clip < kFar ? (camera.far_clip - camera.near_clip) * length(direction) : kFar;
    return {camera.position + camera.frame.to_world(origin), reach, unit(camera.frame.to_world(direction)), key};
}

// The `uv` at which a point is seen, which is `offset` from the camera. It is not finite for one behind the picture
// plane.
BLITRAY_FN vec2 picture_point(const Camera& camera, vec3 offset) {
    const vec3 local = camera.frame.to_local(offset);
    if (camera.projection == Projection::equirectangular) return direction_to_panorama(unit(local));
    vec2 p(local.x, -local.y);
    const bool is_fisheye = camera.projection == Projection::fisheye;
    if (is_fisheye) p *= atan2f(length(p), -local.z) / max(length(p), 1e-30f);
    if (camera.projection == Projection::perspective) p /= max(-local.z, 0);
    if (camera.is_distorted) p = distort(camera.distortion, is_fisheye, p);
    return 0.5f + 0.5f * vec2(1, -1) * (vec2(p.x + camera.skew * p.y, -p.y) - camera.shift) / camera.half_size;
}

// OpenCV's fx, fy, cx and cy, in pixels whose centres are at whole numbers.
BLITRAY_FN vec4 intrinsics_of(const Camera& camera, vec2 size) {
    const vec2 focal = 0.5f * size / camera.half_size;
    return {focal, 0.5f * (size - 1.0f) + vec2(-1, 1) * camera.shift * focal};
}

BLITRAY_FN void set_intrinsics(Camera& camera, vec4 intrinsics, vec2 size) {
    const vec2 focal(intrinsics);
    camera.half_size = 0.5f * size / focal;
    camera.shift = vec2(-1, 1) * (vec2(intrinsics.z, intrinsics.w) - 0.5f * (size - 1.0f)) / focal;
}

// The width of a pixel's beam at the camera, and its growth per metre.
BLITRAY_FN vec2 pixel_cone(const Camera& camera, uint32_t picture_height) {
    const auto rows = static_cast<float>(picture_height);
    if (camera.projection == Projection::equirectangular) return {0, kPi / rows};
    const float size = 2 * camera.half_size.y / rows;
    return camera.projection == Projection::orthographic ? vec2(size, 0) : vec2(0, size);
}

}  // namespace blitray
