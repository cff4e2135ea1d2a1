#include "viewer/panels/markers.h"

#include "viewer/panels/landmarks.h"
#include "viewer/panels/theme.h"

namespace blitray {
namespace {

constexpr Index kMostMarkers = 256;

class Pen {
public:
    Pen(const ScreenView& view, bool is_selected)
        : view_(view), ink_(is_selected ? ImGui::GetColorU32(kAccent) : IM_COL32(255, 255, 255, 170)) {}

    // Over a dark edge, so that it shows on any picture.
    void stroke(const std::function<void(ImDrawList&, ImU32, float)>& draw) const {
        draw(*ImGui::GetWindowDrawList(), IM_COL32(0, 0, 0, 70), em(0.18f));
        draw(*ImGui::GetWindowDrawList(), ink_, em(0.08f));
    }

    // As much of it as is in front of the view.
    void line(vec3 from, vec3 to) const {
        if (view_.spread_at(from) < view_.spread_at(to)) std::swap(from, to);
        const float nearest = 0.01f * view_.spread_at(from);
        if (view_.spread_at(to) < nearest)
            to = blend(from, to, 99 * nearest / (view_.spread_at(from) - view_.spread_at(to)));
        const std::optional<vec2> a = view_.project(from);
        const std::optional<vec2> b = view_.project(to);
        if (a && b)
            stroke([&](ImDrawList& list, ImU32 color, float width) {
                list.AddLine(to_imgui(*a), to_imgui(*b), color, width);
            });
    }

    // With four corners, the rectangle around that ellipse.
    void loop(vec3 centre, vec3 u, vec3 v, int corners) const {
        const auto corner = [&](int i) {
            const float angle = 2 * kPi * (static_cast<float>(i) + 0.5f) / static_cast<float>(corners);
            return centre + (u * cosf(angle) + v * sinf(angle)) * (corners == 4 ? sqrtf(2) : 1);
        };
        for (int i = 0; i < corners; ++i) line(corner(i), corner(i + 1));
    }

private:
    const ScreenView& view_;
    ImU32 ink_;
};

void draw_shape(const Pen& pen, const SceneLight& light, const glm::dmat4& to_world, const ScreenView& view,
                bool is_selected) {
    constexpr int kRound = 32;
    const vec3 position = to_world * glm::dvec4(light.position, 1);
    const vec3 aim = to_world * glm::dvec4(light.aimed ? light.target - light.position : light.direction, 0);
    const vec3 ahead = unit_or(aim, {0, -1, 0});
    const vec3 right = unit_or(cross(ahead, vec3(to_world * glm::dvec4(light.up, 0))),
                               unit_or(cross(ahead, vec3(0, 0, 1)), {1, 0, 0}));
    const vec3 up = cross(right, ahead);
    const float reach = em(3) * fabsf(view.metres_per_pixel(position));
    if (light.type != LightType::point)
        pen.line(position, position + (light.aimed && is_selected ? aim : ahead * reach));
    if (light.type == LightType::area) {
        pen.loop(position, 0.5f * light.size.x * right, 0.5f * light.size.y * up,
                 light.shape == AreaShape::disk ? kRound : 4);
    } else if (light.type != LightType::sun && light.radius > 0) {
        pen.loop(position, light.radius * view.camera.frame.x, light.radius * view.camera.frame.y, kRound);
    }
    if (light.type != LightType::spot) return;
    const vec3 middle = position + ahead * reach * cosf(glm::radians(light.cone));
    const float radius = reach * sinf(glm::radians(light.cone));
    pen.loop(middle, radius * right, radius * up, kRound);
    for (const vec3 side : {right, -right, up, -up}) pen.line(position, middle + radius * side);
}

}  // namespace

std::vector<Marker> draw_markers(Editor& editor, const ScreenView& view) {
    const Scene& scene = editor.scene();
    std::vector<Marker> markers;
    for (const Section section : {Section::light, Section::camera}) {
        for (Item item{section, 0}; item.index < std::min(count_in(scene, section), kMostMarkers); ++item.index) {
            const bool is_light = section == Section::light;
            const glm::dmat4 to_world = parent_matrix(editor.placements(), parent_of(scene, item));
            const vec3 world =
                to_world *
                glm::dvec4(is_light ? scene.lights[item.index].position : scene.cameras[item.index].position, 1);
            if (length(world - view.camera.position) < 0.01f * view.camera.focus) continue;
            const bool is_selected = editor.selection().contains(item);
            const Pen pen(view, is_selected);
            if (is_light) {
                draw_shape(pen, scene.lights[item.index], to_world, view, is_selected);
            } else {
                const vec3 ahead =
                    unit_or(vec3(to_world * glm::dvec4(scene.cameras[item.index].target, 1)) - world, vec3(0));
                pen.line(world, world + ahead * em(2.5f) * fabsf(view.metres_per_pixel(world)));
            }
            const std::optional<vec2> point = view.project(world);
            if (!point) continue;
            pen.stroke([&](ImDrawList& list, ImU32 color, float width) {
                list.AddCircle(to_imgui(*point), em(0.45f), color, is_light ? 0 : 4, width);
            });
            markers.push_back({item, *point});
        }
    }
    return markers;
}

}  // namespace blitray
