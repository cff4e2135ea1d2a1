#include "viewer/panels/gizmo.h"

#include <utility>

#include <fmt/format.h>
#include <glm/trigonometric.hpp>

#include "viewer/panels/landmarks.h"
#include "viewer/panels/theme.h"

namespace blitray {
namespace {

constexpr float kLengthInEms = 5.5f;
constexpr int kRingSegments = 48;
constexpr float kSnapDegrees = 15;
constexpr float kSnapScale = 0.1f;

vec3 world_axis(int axis) { return glm::mat3(1)[axis % 3]; }

float distance_to(const std::vector<vec2>& outline, vec2 point) {
    float nearest = length(point - outline[0]);
    for (size_t i = 1; i < outline.size(); ++i) {
        const vec2 along = outline[i] - outline[i - 1];
        const float t = saturate(dot(point - outline[i - 1], along) / max(dot(along, along), 1e-6f));
        nearest = min(nearest, length(point - outline[i - 1] - t * along));
    }
    return nearest;
}

float snapped(float value, float step) { return roundf(value / step) * step; }

// Where a ray meets the plane through `origin`. Nothing if it runs almost along it, or away from it.
std::optional<vec3> on_plane(const Ray& ray, vec3 origin, vec3 normal) {
    const float closing = dot(ray.direction, normal);
    const float t = dot(origin - ray.origin, normal) / closing;
    return fabsf(closing) > 0.01f && t > 0 ? std::optional(ray.origin + ray.direction * t) : std::nullopt;
}

}  // namespace

std::vector<Gizmo::Handle> Gizmo::handles(const ScreenView& view, const SelectionDrag& transform) const {
    if (transform.empty() || editor_.options.tool == Tool::light) return {};
    const vec3 pivot = transform.pivot();
    const std::optional<vec2> centre = view.project(pivot);
    const Tool tool = editor_.options.tool;
    if (!centre || (tool == Tool::scale && !transform.can_scale())) return {};
    const float reach = em(kLengthInEms) * view.metres_per_pixel(pivot);
    const vec3 sight = view.ray_through(*centre).direction;
    const auto at = [&](vec3 offset) { return view.project(pivot + offset * reach).value_or(*centre); };
    std::vector<Handle> all;
    for (int axis = 0; axis < 3; ++axis) {
        const vec3 along = tool == Tool::scale ? transform.own_axes()[axis] : world_axis(axis);
        const vec3 u = world_axis(axis + 1);
        const vec3 v = world_axis(axis + 2);
        if (tool == Tool::rotate) {
            // The half that faces the viewer, or all of a ring that is seen from the front.
            const float nearest = atan2f(-dot(sight, v), -dot(sight, u));
            const float span = fabsf(dot(sight, along)) > 0.9f ? 2 * kPi : 1.1f * kPi;
            Handle ring{Handle::Kind::axis, axis, {}};
            for (int i = 0; i <= kRingSegments; ++i) {
                const float angle = nearest + span * (static_cast<float>(i) / kRingSegments - 0.5f);
                ring.outline.push_back(at(u * cosf(angle) + v * sinf(angle)));
            }
            all.push_back(std::move(ring));
            continue;
        }
        if (fabsf(dot(sight, along)) < 0.985f) all.push_back({Handle::Kind::axis, axis, {at(0.2f * along), at(along)}});
        if (tool == Tool::move && fabsf(dot(sight, along)) > 0.2f) {
            const auto corner = [&](float a, float b) { return at(u * a + v * b); };
            all.push_back(
                {Handle::Kind::plane,
                 axis,
                 {corner(0.3f, 0.3f), corner(0.5f, 0.3f), corner(0.5f, 0.5f), corner(0.3f, 0.5f), corner(0.3f, 0.3f)}});
        }
    }
    if (tool != Tool::rotate) all.push_back({Handle::Kind::all, 0, {*centre}});
    return all;
}

void Gizmo::draw(const Handle& handle, bool lit) const {
    constexpr ImU32 kColors[] = {IM_COL32(245, 70, 85, 255), IM_COL32(125, 205, 35, 255), IM_COL32(55, 140, 250, 255)};
    constexpr ImU32 kWhite = IM_COL32(255, 255, 255, 255);
    const ImU32 color =
        lit ? IM_COL32(255, 230, 110, 255) : (handle.kind == Handle::Kind::all ? kWhite : kColors[handle.axis]);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    std::vector<ImVec2> points;
    points.reserve(handle.outline.size());
    for (const vec2 point : handle.outline) points.push_back(to_imgui(point));
    const vec2 tip = handle.outline.back();
    if (handle.kind == Handle::Kind::all) {
        list.AddCircle(points[0], em(0.45f), color, 0, em(0.13f));
        return mark_point("gizmo.all", tip);
    }
    if (handle.kind == Handle::Kind::plane) {
        list.AddConvexPolyFilled(points.data(), 4, (color & 0xffffffu) | 0x90000000u);
        return mark_point(fmt::format("gizmo.across {}", "xyz"[handle.axis]),
                          0.5f * (handle.outline[0] + handle.outline[2]));
    }
    for (size_t i = 1; i < points.size(); ++i) list.AddLine(points[i - 1], points[i], color, em(0.16f));
    mark_point(fmt::format("gizmo.{}", "xyz"[handle.axis]), handle.outline[handle.outline.size() * 2 / 3]);
    const vec2 ahead = em(0.8f) * normalize(tip - handle.outline[0]);
    const vec2 aside = 0.4f * vec2(-ahead.y, ahead.x);
    if (editor_.options.tool == Tool::move)
        list.AddTriangleFilled(to_imgui(tip + ahead), to_imgui(tip + aside), to_imgui(tip - aside), color);
    if (editor_.options.tool == Tool::scale)
        list.AddRectFilled(to_imgui(tip - em(0.3f)), to_imgui(tip + em(0.3f)), color);
}

std::string Gizmo::follow_move(const ScreenView& view, vec2 pointer, bool snaps) {
    const vec3 pivot = drag_->transform.pivot();
    const vec3 axis = world_axis(drag_->axis);
    const vec3 sight = view.ray_through(drag_->start).direction;
    vec3 normal = drag_->kind == Handle::Kind::plane ? axis : view.camera.frame.z;
    if (drag_->kind == Handle::Kind::axis) normal = unit_or(sight - axis * dot(sight, axis), normal);
    const std::optional<vec3> from = on_plane(view.ray_through(drag_->start), pivot, normal);
    const std::optional<vec3> to = on_plane(view.ray_through(pointer), pivot, normal);
    if (!from || !to) return "";
    vec3 distance = *to - *from;
    if (drag_->kind != Handle::Kind::all) distance *= drag_->kind == Handle::Kind::axis ? axis : 1.0f - axis;
    const float pixel = view.metres_per_pixel(pivot);
    const float grid = powf(10, ceilf(log10f(em(0.5f) * pixel)));
    for (int i = 0; snaps && i < 3; ++i) distance[i] = snapped(distance[i], grid);
    editor_.workspace.preview(drag_->transform.each(&TransformDrag::moved, distance, pixel));
    return fmt::format("{:.4g} m", length(distance));
}

std::string Gizmo::follow_turn(const ScreenView& view, vec2 pointer, bool snaps) {
    const vec3 pivot = drag_->transform.pivot();
    const vec3 axis = world_axis(drag_->axis);
    if (drag_->tangent != vec2(0)) {
        drag_->degrees = glm::degrees(dot(pointer - drag_->start, drag_->tangent) / em(kLengthInEms));
    } else {
        const std::optional<vec3> from = on_plane(view.ray_through(drag_->start), pivot, axis);
        const std::optional<vec3> to = on_plane(view.ray_through(pointer), pivot, axis);
        if (!from || !to) return "";
        const float angle = atan2f(dot(cross(*from - pivot, *to - pivot), axis), dot(*from - pivot, *to - pivot));
        drag_->degrees += std::remainder(glm::degrees(angle) - drag_->degrees, 360.0f);
    }
    const float degrees = snapped(drag_->degrees, snaps ? kSnapDegrees : 0.1f);
    editor_.workspace.preview(
        drag_->transform.each(&TransformDrag::turned, axis, degrees, view.metres_per_pixel(pivot)));
    return fmt::format("{:.1f}°", degrees);
}

std::string Gizmo::follow_scale(const ScreenView& view, vec2 pointer, bool snaps) {
    const vec3 pivot = drag_->transform.pivot();
    const vec2 centre = view.project(pivot).value_or(drag_->start);
    const vec2 arm = drag_->start - centre;
    const bool even = drag_->kind == Handle::Kind::all;
    float factor = even ? exp2f(dot(pointer - drag_->start, vec2(1, -1)) / em(8))
                        : dot(pointer - centre, arm) / max(dot(arm, arm), 1);
    factor = snaps ? max(snapped(factor, kSnapScale), kSnapScale) : max(factor, 0.01f);
    vec3 factors(even ? factor : 1);
    factors[drag_->axis] = factor;
    editor_.workspace.preview(drag_->transform.each(&TransformDrag::scaled, factors, view.metres_per_pixel(pivot)));
    return fmt::format("x {:.3g}", factor);
}

void Gizmo::follow(const ScreenView& view, vec2 pointer) {
    const bool snaps = editor_.options.snap != ImGui::GetIO().KeyCtrl;
    const Tool tool = editor_.options.tool;
    const auto step =
        tool == Tool::move ? &Gizmo::follow_move : (tool == Tool::rotate ? &Gizmo::follow_turn : &Gizmo::follow_scale);
    const std::string amount = (this->*step)(view, pointer, snaps);
    if (!amount.empty()) ImGui::SetTooltip("%s", amount.c_str());
}

void Gizmo::cancel() {
    editor_.workspace.cancel_preview();
    drag_.reset();
}

bool Gizmo::run(const ScreenView& view, bool hovered, bool pressed) {
    const Item item = editor_.selected().value_or(Item{});
    const bool is_own_camera = item == Item{Section::camera, editor_.view_camera()} && editor_.is_through_camera();
    if (is_own_camera) {
        drag_.reset();
        return false;
    }
    const vec2 pointer = to_vec2(ImGui::GetMousePos());
    const bool was_dragging = is_dragging();
    if (drag_ && editor_.workspace.is_rearranging()) cancel();
    if (drag_) follow(view, pointer);
    if (!ImGui::IsMouseDown(0)) drag_.reset();

    const std::pair versions(editor_.workspace.version(), editor_.selection().version());
    if (std::exchange(shown_for_, versions) != versions || !shown_)
        shown_.emplace(editor_.scene(), editor_.placements(), editor_.selection().items(), editor_.selection_bounds());
    const std::vector<Handle> all = handles(view, *shown_);
    const Handle* nearest = nullptr;
    float least = em(0.65f);
    for (const Handle& handle : all) {
        const bool is_held = drag_ && handle.kind == drag_->kind && handle.axis == drag_->axis;
        const float distance = drag_ || !hovered ? (is_held ? 0 : kFar) : distance_to(handle.outline, pointer);
        if (distance < least) nearest = &handle;
        least = min(least, distance);
    }
    for (const Handle& handle : all) draw(handle, &handle == nearest);
    if (nearest == nullptr || !pressed) return was_dragging;

    drag_ = {*shown_, nearest->kind, nearest->axis, pointer};
    if (editor_.options.tool == Tool::rotate &&
        fabsf(dot(view.ray_through(pointer).direction, world_axis(nearest->axis))) < 0.3f)
        drag_->tangent = normalize(nearest->outline[kRingSegments / 2 + 1] - nearest->outline[kRingSegments / 2 - 1]);
    return true;
}

}  // namespace blitray
