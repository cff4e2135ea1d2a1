#include "viewer/panels/viewport.h"

#include <utility>

#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include "edit/lighting.h"
#include "edit/navigation.h"
#include "scene/cameras.h"
#include "scene/sweep.h"
#include "viewer/file_actions.h"
#include "viewer/panels/landmarks.h"
#include "viewer/panels/material_library.h"
#include "viewer/panels/theme.h"

namespace blitray {
namespace {

enum Button { kLeft, kRight, kMiddle };

// Lines of text in a rounded box, centred on `x`. Returns where the next one goes.
float draw_banner(float x, float top, float widest, const std::string& text, ImU32 background) {
    const vec2 padding(em(0.8f), em(0.45f));
    const float wrap = widest - 4 * padding.x;
    const vec2 size = to_vec2(ImGui::CalcTextSize(text.c_str(), nullptr, false, wrap)) + 2.0f * padding;
    const vec2 corner = glm::round(vec2(x - 0.5f * size.x, top));
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(to_imgui(corner), to_imgui(corner + size), background, em(0.35f));
    list.AddText(nullptr, 0, to_imgui(corner + padding), IM_COL32(255, 255, 255, 255), text.c_str(), nullptr, wrap);
    return top + size.y + em(0.4f);
}

}  // namespace

void Viewport::fit_camera() {
    view_.camera = pack_camera(editor_.view(), editor_.scene().render.size);
    const vec2 half = view_.camera.half_size;
    // A shadow fades towards the film's edge, so the film has to be the camera's own.
    if (editor_.is_through_camera() && editor_.scene().render.shadow_fade > 0) {
        const vec2 size = glm::round(half * min(view_.size.x / half.x, view_.size.y / half.y));
        view_.corner += glm::floor(0.5f * (view_.size - size));
        view_.size = glm::max(size, 1.0f);
    }
    view_.camera.half_size = view_.size * max(half.x / view_.size.x, half.y / view_.size.y);
    picture_share_ = view_.camera.projection == Projection::equirectangular ? vec2(1) : half / view_.camera.half_size;
}

Picked Viewport::pick(vec2 point) const {
    const vec2 place = view_.place_of(point);
    if (min(place.x, place.y) < 0 || max(place.x, place.y) > 1) return {};
    Picked picked = display_.pick(place);
    if (picked.node >= std::ssize(editor_.scene().nodes)) picked.node = kNone;
    return picked;
}

// An imported camera's target is only a direction, so the view then turns about what is in its middle.
SceneCamera& Viewport::take_hold_of_view() {
    const bool lacks_pivot =
        editor_.is_through_camera() && !editor_.view().imported_as.empty() && editor_.view().table == nullptr;
    const Picked middle = lacks_pivot ? pick(view_.corner + 0.5f * view_.size) : Picked{};
    SceneCamera& view = editor_.move_view();
    if (middle.node != kNone) set_pivot_distance(view, middle.depth);
    return view;
}

void Viewport::navigate(bool hovered, bool held) {
    const ImGuiIO& io = ImGui::GetIO();
    const vec2 motion = to_vec2(io.MouseDelta);
    for (const Button button : {kLeft, kRight, kMiddle})
        has_moved_ |= held && ImGui::IsMouseDragging(button, em(0.25f));
    if (held && has_moved_ && motion != vec2(0)) {
        SceneCamera& view = take_hold_of_view();
        if (ImGui::IsMouseDown(kRight)) {
            look_around(view, motion * (0.06f / em(1)));
        } else if (io.KeyShift) {
            const float pixel = fabsf(view_.metres_per_pixel(view.target));
            shift(view, vec3(-motion.x, motion.y, 0) * pixel);
        } else if (io.KeyCtrl) {
            zoom(view, exp2f(motion.y / em(10)));
        } else {
            orbit(view, motion * (0.1f / em(1)));
        }
    }
    if (!hovered || io.MouseWheel == 0) return;
    if (ImGui::IsMouseDown(kRight)) {
        fly_speed_ = clamp(fly_speed_ * powf(1.25f, io.MouseWheel), 0.01f, 100);
    } else {
        zoom(take_hold_of_view(), powf(0.87f, io.MouseWheel));
    }
}

void Viewport::fly() {
    const ImGuiIO& io = ImGui::GetIO();
    const auto axis = [&](int more, int less) {
        return (window_.is_held(more) ? 1.0f : 0.0f) - (window_.is_held(less) ? 1.0f : 0.0f);
    };
    const vec3 direction(axis(GLFW_KEY_D, GLFW_KEY_A), axis(GLFW_KEY_E, GLFW_KEY_Q), axis(GLFW_KEY_W, GLFW_KEY_S));
    // Ctrl may be let go before the letter of a shortcut is.
    if (io.KeyCtrl || io.KeyAlt || io.WantTextInput || !editor_.questions.empty() || editor_.file_request) {
        keys_are_taken_ = true;
    } else if (direction == vec3(0)) {
        keys_are_taken_ = false;
    }
    const bool was_flying =
        std::exchange(is_flying_, direction != vec3(0) && !keys_are_taken_ && !gizmo_.is_dragging());
    if (!is_flying_) return;
    const float radius = editor_.workspace.snapshot().bounds.radius();
    const float pivot = length(editor_.view().target - editor_.view().position);
    const float speed = fly_speed_ * (io.KeyShift ? 3.0f : 1.0f) * 0.6f *
                        (radius > 0 ? clamp(pivot, 0.1f * radius, 2 * radius) : pivot);
    // The frame before the first may have been long ago.
    shift(take_hold_of_view(), unit(direction) * speed * min(io.DeltaTime, was_flying ? 0.1f : 0.016f));
}

void Viewport::focus_at(vec2 point) {
    const Picked picked = pick(point);
    if (picked.node == kNone) return;
    SceneCamera& view = editor_.move_view();
    set_pivot_distance(view, picked.depth);
    view.focus = 0;
    editor_.tell(fmt::format("Focused at {:.4g} m", picked.depth));
}

// The first click on a model selects all of it, and further clicks its parts.
Index Viewport::whole_or_part(Index node) const {
    const std::vector<Node>& nodes = editor_.scene().nodes;
    const Index model = nodes[node].importer;
    const Index selected =
        editor_.selected() && editor_.selected()->section == Section::node ? editor_.selected()->index : kNone;
    const bool is_entered = selected != kNone && (selected == model || nodes[selected].importer == model);
    const bool has_one_part = selected == model && editor_.selection().nodes().size() == 2;
    return model == kNone || (is_entered && !has_one_part) ? node : model;
}

void Viewport::select_at(vec2 point, const std::vector<Marker>& markers) {
    std::optional<Item> item;
    if (const Index node = pick(point).node; node != kNone) item = {Section::node, whole_or_part(node)};
    for (const Marker& marker : markers) item = length(marker.point - point) < em(0.7f) ? marker.item : item;
    if (!ImGui::GetIO().KeyShift && !ImGui::GetIO().KeyCtrl) return editor_.select(item);
    if (item) editor_.toggle_selected(*item);
}

// What shows in it, except the ground, which nearly always does.
void Viewport::select_in(vec2 low, vec2 high, const std::vector<Marker>& markers) {
    const std::vector<Node>& nodes = editor_.scene().nodes;
    std::set<Index> seen;
    for (const Picked& picked : display_.pick_all(view_.place_of(low), view_.place_of(high))) seen.insert(picked.node);
    std::vector<Item> items = ImGui::GetIO().KeyShift ? editor_.selection().items() : std::vector<Item>();
    for (const Index node : seen) {
        if (node != kNone && node < std::ssize(nodes) && nodes[node].shape != Shape::plane &&
            nodes[node].mesh != sweep_mesh())
            items.push_back({Section::node, whole_or_part(node)});
    }
    for (const Marker& marker : markers) {
        if (glm::clamp(marker.point, low, high) == marker.point) items.push_back(marker.item);
    }
    editor_.select_all(std::move(items));
}

// Through a camera, a part of its own picture.
void Viewport::render_region(vec2 low, vec2 high) {
    const bool is_cameras = editor_.is_through_camera();
    const RenderSettings& settings = editor_.scene().render;
    const vec2 size =
        is_cameras ? vec2(settings.size) : glm::round(view_.size * to_vec2(ImGui::GetIO().DisplayFramebufferScale));
    const auto pixel = [&](vec2 point) {
        return glm::uvec2(glm::round(
            size *
            glm::clamp((view_.place_of(point) - 0.5f) / (is_cameras ? picture_share_ : vec2(1)) + 0.5f, 0.0f, 1.0f)));
    };
    const PixelWindow window(pixel(low), pixel(high) - pixel(low));
    if (window.z == 0 || window.w == 0) return editor_.complain(Error("the region has none of the picture in it"));
    render_picture(editor_, window,
                   is_cameras ? std::nullopt
                              : std::optional(Framing{view_.camera, size, static_cast<uint32_t>(settings.bounces)}));
}

void Viewport::follow_box(bool held, bool released, const std::vector<Marker>& markers) {
    const vec2 low = glm::min(press_, to_vec2(ImGui::GetMousePos()));
    const vec2 high = glm::max(press_, to_vec2(ImGui::GetMousePos()));
    if (held) {
        ImGui::GetWindowDrawList()->AddRectFilled(to_imgui(low), to_imgui(high),
                                                  ImGui::GetColorU32({kAccent.x, kAccent.y, kAccent.z, 0.15f}));
        ImGui::GetWindowDrawList()->AddRect(to_imgui(low), to_imgui(high), ImGui::GetColorU32(kAccent));
    }
    if (!released) return;
    std::exchange(editor_.box_use, BoxUse::none) == BoxUse::selection ? select_in(low, high, markers)
                                                                      : render_region(low, high);
}

// What a pixel of the frame shows, if that is this node.
std::optional<vec3> Viewport::point_at(glm::ivec2 pixel, Index node) const {
    const vec2 point = view_.corner + (vec2(pixel) + 0.5f) / vec2(display_.frame().size) * view_.size;
    const Picked picked = pick(point);
    if (picked.node != node) return std::nullopt;
    const Ray ray = view_.ray_through(point);
    return ray.origin +
           ray.direction * picked.depth / (view_.camera.is_wide() ? 1 : -dot(ray.direction, view_.camera.frame.z));
}

// The normal comes from the depths around the point.
void Viewport::place_highlight(Index light, vec2 point) {
    const Index node = pick(point).node;
    const glm::ivec2 pixel = display_.pixel_at(view_.place_of(point));
    const std::optional<vec3> middle = node == kNone ? std::nullopt : point_at(pixel, node);
    if (!middle) return;
    const auto across = [&](glm::ivec2 step) {
        return point_at(pixel + step, node).value_or(*middle) - point_at(pixel - step, node).value_or(*middle);
    };
    const vec3 sight = view_.ray_through(point).direction;
    const vec3 normal = unit_or(cross(across({2, 0}), across({0, 2})), -sight);
    const LightAim aim = aim_of(editor_.scene().lights[light], editor_.placements(), *middle);
    editor_.workspace.preview(
        edits_to_aim(editor_.scene(), editor_.placements(), light, highlighting(aim, *middle, normal, sight)));
    editor_.workspace.commit();
}

void Viewport::swing_light(Index light) {
    has_moved_ |= ImGui::IsMouseDragging(kLeft, em(0.25f));
    const vec2 motion = to_vec2(ImGui::GetIO().MouseDelta);
    if (!has_moved_ || motion == vec2(0)) return;
    const LightAim aim = aim_of(editor_.scene().lights[light], editor_.placements(), editor_.view().target);
    editor_.workspace.preview(edits_to_aim(editor_.scene(), editor_.placements(), light,
                                           swung(aim, editor_.view(), motion * (0.1f / em(1)))));
}

void Viewport::take_preset(vec2 point) {
    if (!ImGui::BeginDragDropTarget()) return;
    if (const ImGuiPayload* dropped =
            ImGui::AcceptDragDropPayload(kPresetPayload, ImGuiDragDropFlags_AcceptNoDrawDefaultRect)) {
        if (const Index node = pick(point).node; node != kNone)
            give_preset(editor_, *static_cast<const size_t*>(dropped->Data), {node});
    }
    ImGui::EndDragDropTarget();
}

// Dims what the camera's own picture leaves out.
void Viewport::draw_frame_lines() const {
    const vec2 margin = glm::floor(0.5f * (1.0f - picture_share_) * view_.size);
    const vec2 end = view_.corner + view_.size;
    const vec2 band = margin.x > margin.y ? vec2(margin.x, view_.size.y) : vec2(view_.size.x, margin.y);
    ImGui::GetWindowDrawList()->AddRectFilled(to_imgui(view_.corner), to_imgui(view_.corner + band),
                                              IM_COL32(0, 0, 0, 120));
    ImGui::GetWindowDrawList()->AddRectFilled(to_imgui(end - band), to_imgui(end), IM_COL32(0, 0, 0, 120));
}

void Viewport::draw_messages(const RenderStatus& status) const {
    constexpr ImU32 kRed = IM_COL32(150, 36, 36, 255);
    constexpr ImU32 kDark = IM_COL32(24, 25, 28, 225);
    float top = view_.corner.y + em(0.8f);
    const auto show = [&](const std::string& text, ImU32 color) {
        if (!text.empty()) top = draw_banner(view_.corner.x + 0.5f * view_.size.x, top, view_.size.x, text, color);
    };
    if (!editor_.file_error.empty())
        show(editor_.file_error + (editor_.file_error_line.empty() ? "" : "\n" + editor_.file_error_line), kRed);
    if (status.error) show(short_text(*status.error), kRed);
    if (editor_.notice.is_error && editor_.notice.is_fresh()) show(editor_.notice.text, kRed);
    if (editor_.box_use != BoxUse::none)
        show(fmt::format("Drag a box around what to {}", editor_.box_use == BoxUse::render ? "render" : "select"),
             kDark);
    if (editor_.is_isolating()) show("Isolated. I shows all again.", kDark);
    std::string activity = editor_.workspace.activity();
    if (activity.empty() && status.is_building) activity = "Building the tree";
    if (activity.empty() && status.device.empty() && !status.error) activity = "Starting the device";
    if (activity.empty()) return;
    show(activity, kDark);
    const float width = em(12);
    const auto phase = static_cast<float>(std::fmod(ImGui::GetTime() * 0.8, 1.3)) - 0.3f;
    const vec2 left(view_.corner.x + 0.5f * (view_.size.x - width), top);
    ImGui::GetWindowDrawList()->AddRectFilled(to_imgui(left), to_imgui(left + vec2(width, em(0.25f))), kDark);
    ImGui::GetWindowDrawList()->AddRectFilled(to_imgui(left + vec2(saturate(phase) * width, 0)),
                                              to_imgui(left + vec2(saturate(phase + 0.3f) * width, em(0.25f))),
                                              ImGui::GetColorU32(kAccent));
}

void Viewport::draw(const RenderStatus& status) {
    view_.corner = to_vec2(ImGui::GetCursorScreenPos());
    view_.size = glm::max(to_vec2(ImGui::GetContentRegionAvail()), 1.0f);
    ImGui::InvisibleButton(
        "picture", to_imgui(view_.size),
        ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight | ImGuiButtonFlags_MouseButtonMiddle);
    mark_item("viewport");
    const bool hovered = ImGui::IsItemHovered();
    const bool pressed = ImGui::IsItemActivated();
    const bool held = ImGui::IsItemActive();
    const bool clicked =
        ImGui::IsItemDeactivated() && ImGui::IsMouseReleased(kLeft) && !has_moved_ && !gizmo_has_press_;
    const vec2 pointer = to_vec2(ImGui::GetMousePos());
    const bool released = ImGui::IsItemDeactivated();
    take_preset(pointer);
    if (pressed) has_moved_ = gizmo_has_press_ = false;
    if (pressed) press_ = pointer;
    const Item selected = editor_.selected().value_or(Item{});
    const bool holds_light = editor_.options.tool == Tool::light && selected.section == Section::light;
    const bool draws_box = editor_.box_use != BoxUse::none;
    if (!pressed && !draws_box && holds_light && held && ImGui::IsMouseDown(kLeft)) {
        swing_light(selected.index);
    } else if (!pressed && !draws_box && !gizmo_has_press_) {
        navigate(hovered, held);
    }
    fly();
    fit_camera();
    if (editor_.is_through_camera()) draw_frame_lines();
    const std::vector<Marker> markers = draw_markers(editor_, view_);
    draw_messages(status);
    if (draws_box) return follow_box(held, released, markers);
    gizmo_has_press_ |= gizmo_.run(view_, hovered && (pressed || !held), pressed && ImGui::IsMouseDown(kLeft));
    if (!held && !gizmo_.is_dragging()) gizmo_has_press_ = false;
    if (hovered && window_.was_double_clicked() && !holds_light) focus_at(pointer);
    if (clicked) holds_light ? place_highlight(selected.index, pointer) : select_at(pointer, markers);
}

}  // namespace blitray
