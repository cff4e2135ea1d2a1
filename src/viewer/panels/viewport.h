// The picture's place in the window: navigating, picking, and what is drawn over it.
#pragma once

#include "viewer/gl/display.h"
#include "viewer/gl/window.h"
#include "viewer/panels/gizmo.h"
#include "viewer/panels/markers.h"

namespace blitray {

class Viewport {
public:
    Viewport(Editor& editor, const Display& display, const Window& window)
        : editor_(editor), display_(display), window_(window), gizmo_(editor) {}

    // Fills the current ImGui window.
    void draw(const RenderStatus& status);

    // The camera's picture fits inside the viewport, which shows more on two sides.
    const ScreenView& view() const { return view_; }

    // Checked against the scene, which may be newer than the frame.
    Picked pick(vec2 point) const;

    Gizmo& gizmo() { return gizmo_; }
    bool is_flying() const { return is_flying_; }

private:
    void fit_camera();
    SceneCamera& take_hold_of_view();
    void navigate(bool hovered, bool held);
    void fly();
    void focus_at(vec2 point);
    Index whole_or_part(Index node) const;
    void select_at(vec2 point, const std::vector<Marker>& markers);
    void select_in(vec2 low, vec2 high, const std::vector<Marker>& markers);
    void render_region(vec2 low, vec2 high);
    void follow_box(bool held, bool released, const std::vector<Marker>& markers);
    std::optional<vec3> point_at(glm::ivec2 pixel, Index node) const;
    void place_highlight(Index light, vec2 point);
    void swing_light(Index light);
    void take_preset(vec2 point);
    void draw_frame_lines() const;
    void draw_messages(const RenderStatus& status) const;

    Editor& editor_;
    const Display& display_;
    const Window& window_;
    Gizmo gizmo_;
    ScreenView view_;
    vec2 picture_share_{1};
    vec2 press_{0};
    bool gizmo_has_press_ = false;
    bool has_moved_ = false;  // since a button went down
    bool is_flying_ = false;
    bool keys_are_taken_ = false;
    float fly_speed_ = 1;
};

}  // namespace blitray
