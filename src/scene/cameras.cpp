#include "scene/cameras.h"

#include <fmt/format.h>
#include <glm/trigonometric.hpp>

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

SceneCamera in_world(SceneCamera camera, const std::vector<Placement>& placements) {
    const glm::dmat4 to_world = parent_matrix(placements, camera.parent);
    camera.parent = kNone;
    camera.position = to_world * glm::dvec4(camera.position, 1);
    camera.target = to_world * glm::dvec4(camera.target, 1);
    camera.up = to_world * glm::dvec4(camera.up, 0);
    if (!(length(camera.target - camera.position) > 0))
        throw Error(camera.origin,
                    fmt::format("camera '{}' has its position and target in the same place", camera.name));
    return camera;
}

vec3 camera_right(const SceneCamera& camera) {
    const vec3 back = unit(camera.position - camera.target);
    // Looking along `up` is common enough, and then the top of the picture is -Z.
    return unit_or(cross(unit_or(camera.up, vec3(0)), back), unit_or(cross(vec3(0, 0, -1), back), vec3(1, 0, 0)));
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
