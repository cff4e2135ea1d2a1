// The handles that move, rotate and scale the selection.
#pragma once

#include "edit/transform_drag.h"
#include "viewer/editor.h"
#include "viewer/panels/screen_view.h"

namespace blitray {

class Gizmo {
public:
    explicit Gizmo(Editor& editor) : editor_(editor) {}

    // Draws it, and follows the pointer. `pressed` is whether the left button has just gone down in the viewport.
    // Returns whether the gizmo has the pointer.
    bool run(const ScreenView& view, bool hovered, bool pressed);

    bool is_dragging() const { return drag_.has_value(); }
    void cancel();

private:
    // An axis, the plane across an axis, or all three axes.
    struct Handle {
        enum class Kind { axis, plane, all } kind;
        int axis;
        std::vector<vec2> outline;
    };

    struct Drag {
        SelectionDrag transform;
        Handle::Kind kind;
        int axis;
        vec2 start;
        float degrees = 0;
        vec2 tangent{0};  // on the screen, of a ring that is seen from its edge
    };

    std::vector<Handle> handles(const ScreenView& view, const SelectionDrag& transform) const;
    void draw(const Handle& handle, bool lit) const;
    void follow(const ScreenView& view, vec2 pointer);
    std::string follow_move(const ScreenView& view, vec2 pointer, bool snaps);
    std::string follow_turn(const ScreenView& view, vec2 pointer, bool snaps);
    std::string follow_scale(const ScreenView& view, vec2 pointer, bool snaps);

    Editor& editor_;
    std::optional<SelectionDrag> shown_;
    std::pair<uint64_t, uint64_t> shown_for_;
    std::optional<Drag> drag_;
};

}  // namespace blitray
