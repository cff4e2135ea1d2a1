#include "viewer/panels/viewport.h"

#include <utility>

#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include "edit/navigation.h"
#include "scene/cameras.h"
#include "viewer/panels/landmarks.h"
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
    const Index selected = editor_.selected_nodes().empty() ? kNone : editor_.selected_nodes()[0];
    const bool is_entered = selected != kNone && (selected == model || nodes[selected].importer == model);
    const bool has_one_part = selected == model && editor_.selected_nodes().size() == 2;
    return model == kNone || (is_entered && !has_one_part) ? node : model;
}

// Lights and cameras have no surface to click on. Returns the one under the pointer.
std::optional<Item> Viewport::draw_markers() {
    constexpr Index kMostMarkers = 256;
    const Scene& scene = editor_.scene();
    ImDrawList& list = *ImGui::GetWindowDrawList();
    std::optional<Item> pointed;
    const auto mark = [&](Item item, vec3 position, vec3 direction) {
        const glm::dmat4 to_world = parent_matrix(editor_.placements(), parent_of(scene, item));
        const vec3 world = to_world * glm::dvec4(position, 1);
        const std::optional<vec2> point = view_.project(world);
        if (!point || length(world - view_.camera.position) < 0.01f * view_.camera.focus) return;
        const ImU32 ink = editor_.selected() == item ? ImGui::GetColorU32(kAccent) : IM_COL32(255, 255, 255, 200);
        for (const auto& [color, width] :
             {std::pair<ImU32, float>(IM_COL32(0, 0, 0, 110), em(0.22f)), {ink, em(0.1f)}}) {
            if (item.section == Section::light) list.AddCircle(to_imgui(*point), em(0.42f), color, 0, width);
            if (item.section == Section::camera) list.AddCircle(to_imgui(*point), em(0.5f), color, 4, width);
        }
        const vec3 ahead =
            unit_or(to_world * glm::dvec4(direction, 0), vec3(0)) * em(2.5f) * view_.metres_per_pixel(world);
        list.AddLine(to_imgui(*point), to_imgui(view_.project(world + ahead).value_or(*point)), ink, em(0.08f));
        if (length(*point - to_vec2(ImGui::GetMousePos())) < em(0.7f)) pointed = item;
    };
    for (Index i = 0; i < std::min(count_in(scene, Section::light), kMostMarkers); ++i) {
        const SceneLight& light = scene.lights[i];
        mark({Section::light, i}, light.position, light.type == LightType::point ? vec3(0) : light.direction);
    }
    for (Index i = 0; i < std::min(count_in(scene, Section::camera), kMostMarkers); ++i)
        mark({Section::camera, i}, scene.cameras[i].position, scene.cameras[i].target - scene.cameras[i].position);
    return pointed;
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
    if (pressed) has_moved_ = gizmo_has_press_ = false;

    if (!pressed && !gizmo_has_press_) navigate(hovered, held);
    fly();
    fit_camera();
    if (editor_.is_through_camera()) draw_frame_lines();
    const std::optional<Item> marker = draw_markers();
    gizmo_has_press_ |= gizmo_.run(view_, hovered && (pressed || !held), pressed && ImGui::IsMouseDown(kLeft));
    if (!held && !gizmo_.is_dragging()) gizmo_has_press_ = false;
    if (hovered && window_.was_double_clicked()) focus_at(pointer);
    if (clicked) {
        const Index node = pick(pointer).node;
        editor_.select(marker || node == kNone ? marker : Item{Section::node, whole_or_part(node)});
    }
    draw_messages(status);
}

}  // namespace blitray
