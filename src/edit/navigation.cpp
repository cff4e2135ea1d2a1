#include "edit/navigation.h"

#include <glm/gtc/quaternion.hpp>

#include "scene/cameras.h"

namespace blitray {
namespace {

// The line of sight after turning. It stops short of the poles.
vec3 turned(SceneCamera& view, vec2 angles) {
    constexpr float kSteepest = 1.565f;
    const vec3 right = camera_right(view);
    view.up = vertical_of(view);
    const vec3 ahead = view.target - view.position;
    const float pitch = asinf(clamp(dot(unit(ahead), view.up), -1, 1));
    const float tilt = clamp(pitch - angles.y, -kSteepest, kSteepest) - pitch;
    return glm::angleAxis(view.mirrored ? angles.x : -angles.x, view.up) * glm::angleAxis(tilt, right) * ahead;
}

// Position and target have to stay apart by more than their rounding.
float least_distance(const SceneCamera& view) { return max(1e-4f * max_component(absolute(view.target)), 1e-9f); }

}  // namespace

vec3 vertical_of(const SceneCamera& view) {
    const vec3 up = unit(view.up);
    // Where that leaves two axes, a steep view downwards is more likely than one upwards.
    const vec3 fit =
        absolute(up) - 4.0f * absolute(camera_right(view)) + vec3(0, view.target.y < view.position.y ? 1.1f : 0.1f, 0);
    // One that is an axis already stays.
    if (max_component(absolute(up)) == 1) return up;
    vec3 axis(0);
    const auto best = static_cast<int>(largest_axis(fit));
    axis[best] = up[best] < -0.01f ? -1 : 1;
    return axis;
}

void orbit(SceneCamera& view, vec2 angles) { view.position = view.target - turned(view, angles); }

void look_around(SceneCamera& view, vec2 angles) { view.target = view.position + turned(view, angles); }

void shift(SceneCamera& view, vec3 distance) {
    const vec3 ahead = unit(view.target - view.position);
    const vec3 right = camera_right(view);
    const vec3 step =
        right * (view.mirrored ? -distance.x : distance.x) + cross(right, ahead) * distance.y + ahead * distance.z;
    view.position += step;
    view.target += step;
}

void zoom(SceneCamera& view, float factor) {
    if (view.projection == Projection::orthographic) {
        view.view_size = clamp(view.view_size * factor, 1e-9f, 1e12f);
        return;
    }
    const vec3 back = view.position - view.target;
    view.position = view.target + unit(back) * clamp(length(back) * factor, least_distance(view), 1e12f);
}

void set_pivot_distance(SceneCamera& view, float distance) {
    if (view.focus == 0 && lens_radius(view) > 0) view.focus = length(view.target - view.position);
    view.target = view.position + unit(view.target - view.position) * max(distance, least_distance(view));
}

void frame(SceneCamera& view, const Bounds& bounds, glm::ivec2 picture_size) {
    if (bounds.empty()) return;
    const vec3 back = unit(view.position - view.target);
    const vec2 half = half_picture(view, picture_size);
    const float narrow = min(half.x, half.y);
    float distance = length(view.position - view.target);
    if (bounds.radius() > 0 && view.projection == Projection::orthographic) {
        view.view_size *= bounds.radius() / narrow;
        distance = max(distance, 2 * bounds.radius());
    } else if (bounds.radius() > 0) {
        distance = bounds.radius() * sqrtf(1 + 1 / square(narrow));
    }
    view.target = bounds.center();
    view.position = view.target + back * max(distance, least_distance(view));
    view.focus = 0;
}

void set_orthographic(SceneCamera& view, bool is_orthographic, glm::ivec2 picture_size) {
    const vec3 back = view.position - view.target;
    const auto height = [&] {
        return half_picture(view, picture_size).y * (view.projection == Projection::orthographic ? 1 : length(back));
    };
    const float before = height();
    view.projection = is_orthographic ? Projection::orthographic : Projection::perspective;
    if (is_orthographic) {
        view.view_size *= before / height();
    } else {
        view.position = view.target + back * (before / height());
    }
}

void look_from(SceneCamera& view, Side side, const Bounds& scene, glm::ivec2 picture_size) {
    set_orthographic(view, true, picture_size);
    const vec3 up = vertical_of(view);
    const vec3 front = up.z == 0 ? vec3(0, 0, 1) : vec3(0, -1, 0);
    const vec3 back = side == Side::top ? up : (side == Side::front ? front : cross(up, front));
    view.position = view.target + back * max(length(view.position - view.target),
                                             length(scene.center() - view.target) + 1.01f * scene.radius());
    // A top view leans a little, so that it still knows its vertical.
    view.up = side == Side::top ? unit(0.01f * up - front) : up;
}

float tidy(double value, double step) {
    const double power = std::pow(10.0, std::floor(std::log10(std::max(step, 1e-30))));
    return static_cast<float>(std::round(value / power) * power + 0.0);
}

vec3 tidied(glm::dvec3 v, double step) { return {tidy(v.x, step), tidy(v.y, step), tidy(v.z, step)}; }

std::vector<FieldEdit> edits_to_store(const SceneCamera& view, const Scene& scene, Index camera) {
    const SceneCamera& stored = scene.cameras.at(camera);
    const glm::dmat4 to_parent = glm::inverse(parent_matrix(place_nodes(scene), stored.parent));
    const double step = 1e-4 * length(to_parent * glm::dvec4(view.target - view.position, 0));
    const std::pair<const char*, FieldValue> values[] = {
        {"position", tidied(to_parent * glm::dvec4(view.position, 1), step)},
        {"target", tidied(to_parent * glm::dvec4(view.target, 1), step)},
        {"up", tidied(normalize(to_parent * glm::dvec4(view.up, 0)), 1e-5)},
        {"type", static_cast<int>(view.projection)},
        {"view_size", view.view_size},
        {"focus", view.focus}};
    std::vector<FieldEdit> edits;
    const Item item{Section::camera, camera};
    for (const auto& [key, value] : values) {
        const Field* field = find_field(fields_of<SceneCamera>(), key);
        if (get_field(scene, item, *field) != value) edits.push_back({item, field, value});
    }
    return edits;
}

}  // namespace blitray
