// Between the world and the viewport's place on the screen.
#pragma once

#include <optional>

#include "kernels/integrator/camera.h"

namespace blitray {

struct ScreenView {
    Camera camera{};
    vec2 corner{0};
    vec2 size{1};

    vec2 place_of(vec2 point) const { return (point - corner) / size; }

    Ray ray_through(vec2 point) const {
        Camera pinhole = camera;
        pinhole.aperture = pinhole.near_clip = 0;
        return camera_ray(pinhole, place_of(point), vec2(0), 0);
    }

    // What the picture's half size is multiplied by at a point: its depth, in perspective.
    float spread_at(vec3 world) const {
        return camera.projection == Projection::orthographic ? 1 : dot(camera.position - world, camera.frame.z);
    }

    float metres_per_pixel(vec3 world) const { return 2 * camera.half_size.y * spread_at(world) / size.y; }

    // Nothing behind the camera, or in a panorama.
    std::optional<vec2> project(vec3 world) const {
        if (camera.projection == Projection::equirectangular || !(spread_at(world) > 0)) return std::nullopt;
        const vec3 offset = world - camera.position;
        const vec2 across = vec2(dot(offset, camera.frame.x), dot(offset, camera.frame.y)) / spread_at(world);
        return corner + 0.5f * size * (1.0f + vec2(1, -1) * (across - camera.shift) / camera.half_size);
    }
};

}  // namespace blitray
