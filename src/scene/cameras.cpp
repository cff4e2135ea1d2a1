#include "scene/cameras.h"

#include <fmt/format.h>
#include <glm/trigonometric.hpp>

#include "scene/hierarchy.h"

namespace blitray {

Index active_camera(const Scene& scene, const Location& asked_at) {
    std::vector<std::string_view> names;
    for (const SceneCamera& camera : scene.cameras) {
        if (scene.render.camera.empty() || camera.name == scene.render.camera) return static_cast<Index>(names.size());
        names.emplace_back(camera.name);
    }
    throw Error(asked_at,
                fmt::format("no camera is named '{}'{}", scene.render.camera, suggestion(scene.render.camera, names)));
}

vec2 half_picture(const SceneCamera& camera, glm::ivec2 size) {
    const vec2 sides(size);
    const float spanned[] = {sides.y, sides.x, min(sides.x, sides.y), max(sides.x, sides.y), length(sides)};
    const float half =
        camera.projection == Projection::orthographic ? 0.5f * camera.view_size : tanf(0.5f * glm::radians(camera.fov));
    return sides * (half / spanned[static_cast<int>(camera.fov_axis)]);
}

SceneCamera framing_camera(const Scene& scene) {
    constexpr float kMargin = 1.1f;
    SceneCamera camera;
    camera.name = "camera";
    const Bounds bounds = scene_bounds(scene, place_nodes(scene));
    if (!(bounds.radius() > 0)) return camera;

    const vec3 back = unit(vec3(0.35f, 0.3f, 1));
    const vec3 right = unit(cross(camera.up, back));
    const vec3 up = cross(back, right);
    const vec2 half = half_picture(camera, scene.render.size) / kMargin;
    float distance = 0;
    for (int i = 0; i < 8; ++i) {
        const vec3 corner = bounds.corner(i) - bounds.center();
        distance =
            max(distance, dot(corner, back) + max(fabsf(dot(corner, right)) / half.x, fabsf(dot(corner, up)) / half.y));
    }
    camera.target = bounds.center();
    camera.position = camera.target + back * distance;
    return camera;
}

void set_camera_transform(SceneCamera& camera, const glm::dmat4& to_world) {
    const glm::dvec3 position(to_world[3]);
    camera.position = position;
    // Far enough ahead that rounding the target does not turn the camera.
    camera.target = position - normalize(glm::dvec3(to_world[2])) * std::max(length(position), 1.0);
    camera.up = normalize(glm::dvec3(to_world[1]));
    camera.mirrored = determinant(glm::dmat3(to_world)) < 0;
}

}  // namespace blitray
