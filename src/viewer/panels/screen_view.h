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

    // Nothing behind the camera, or in a wide one.
    std::optional<vec2> project(vec3 world) const {
        if (camera.is_wide() || !(spread_at(world) > 0)) return std::nullopt;
        return corner + size * picture_point(camera, world - camera.position);
    }
};

}  // namespace blitray
