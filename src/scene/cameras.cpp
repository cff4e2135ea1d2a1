#include "scene/cameras.h"

#include <fmt/format.h>
#include <glm/trigonometric.hpp>

namespace blitray {
namespace {

// Along the axis that the field of view spans, at a distance of 1.
float half_span(const SceneCamera& camera) {
    if (camera.projection == Projection::fisheye) return 0.5f * glm::radians(camera.fov);
    if (camera.focal_length > 0) return clamp(0.5f * camera.sensor / camera.focal_length, 1e-9f, 1e3f);
    return tanf(0.5f * glm::radians(camera.fov));
}

vec2 calibrated_size(const SceneCamera& camera, glm::ivec2 size) {
    return min(camera.calibrated_size.x, camera.calibrated_size.y) > 0 ? camera.calibrated_size : vec2(size);
}

}  // namespace

bool can_be_calibrated(const SceneCamera& camera) {
    return camera.projection == Projection::perspective || camera.projection == Projection::fisheye;
}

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
    if (camera.far_clip > 0 && camera.far_clip <= camera.near_clip)
        throw Error(camera.origin,
                    fmt::format("the far_clip of camera '{}' must be beyond its near_clip", camera.name));
    return camera;
}

vec3 camera_right(const SceneCamera& camera) {
    const vec3 back = unit(camera.position - camera.target);
    // Looking along `up` is common enough, and then the top of the picture is -Z.
    return unit_or(cross(unit_or(camera.up, vec3(0)), back), unit_or(cross(vec3(0, 0, -1), back), vec3(1, 0, 0)));
}

vec2 half_picture(const SceneCamera& camera, glm::ivec2 size) {
    if (can_be_calibrated(camera) && min(camera.focal_pixels.x, camera.focal_pixels.y) > 0)
        return glm::clamp(0.5f * calibrated_size(camera, size) / camera.focal_pixels, 1e-9f, 1e3f);
    const vec2 sides = vec2(size) * vec2(camera.pixel_aspect, 1);
    const float spanned[] = {sides.y, sides.x, min(sides.x, sides.y), max(sides.x, sides.y), length(sides)};
    const float half = camera.projection == Projection::orthographic ? 0.5f * camera.view_size : half_span(camera);
    return sides * (half / spanned[static_cast<int>(camera.fov_axis)]);
}

vec2 picture_shift(const SceneCamera& camera, glm::ivec2 size) {
    if (!can_be_calibrated(camera) || camera.principal_point == vec2(0)) return camera.shift;
    return camera.shift + vec2(-1, 1) * ((camera.principal_point + 0.5f) / calibrated_size(camera, size) - 0.5f);
}

float lens_radius(const SceneCamera& camera) {
    if (camera.projection == Projection::fisheye) return 0;
    if (camera.f_stop == 0 || camera.projection != Projection::perspective) return camera.aperture;
    const float focal_length = 0.5f * camera.sensor / half_span(camera);
    return min(0.5e-3f * focal_length / camera.f_stop, 1e15f);
}

void set_window(SceneCamera& camera, vec2 low, vec2 high, glm::ivec2 size) {
    const vec2 sides = high - low;
    camera.fov_axis = FovAxis::vertical;
    if (camera.projection == Projection::orthographic) {
        camera.view_size = clamp(sides.y, 1e-15f, 1e15f);
    } else {
        camera.fov = clamp(glm::degrees(2 * atanf(0.5f * sides.y)), 1e-6f, 179);
    }
    camera.shift = glm::clamp(0.5f * (low + high) / sides, -1000.0f, 1000.0f);
    const float aspect = sides.x / sides.y * static_cast<float>(size.y) / static_cast<float>(size.x);
    camera.pixel_aspect = fabsf(aspect - 1) < 1e-5f ? 1 : clamp(aspect, 1e-3f, 1e3f);
}

void crop(SceneCamera& camera, glm::ivec2 size, glm::ivec2 corner, glm::ivec2 part) {
    const vec2 sides = 2.0f * half_picture(camera, size);
    const vec2 low = sides * (camera.shift - 0.5f + vec2(corner.x, size.y - corner.y - part.y) / vec2(size));
    set_window(camera, low, low + sides * vec2(part) / vec2(size), part);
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
