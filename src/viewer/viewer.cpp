#include "viewer/viewer.h"

#include <algorithm>
#include <utility>

#include <GLFW/glfw3.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "formats/file_claims.h"
#include "formats/output_file.h"
#include "scene/field_text.h"
#include "scene/light_groups.h"
#include "viewer/file_actions.h"
#include "viewer/panels/bars.h"
#include "viewer/panels/device_panel.h"
#include "viewer/panels/landmarks.h"
#include "viewer/panels/light_mixer.h"
#include "viewer/panels/theme.h"

namespace blitray {
namespace {

// A fixed part of the window. Without a background, the picture shows through.
void begin_panel(const char* name, vec2 corner, vec2 size, std::optional<ImVec4> background, vec2 padding) {
    ImGui::SetNextWindowPos(to_imgui(corner));
    ImGui::SetNextWindowSize(to_imgui(size));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, ImVec2(1, 1));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, to_imgui(padding));
    ImGui::PushStyleColor(ImGuiCol_WindowBg, background.value_or(ImVec4(0, 0, 0, 0)));
    ImGui::Begin(name, nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoScrollWithMouse |
                     ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_NoFocusOnAppearing);
    ImGui::PopStyleColor();
    ImGui::PopStyleVar(4);
}

// Returns how far it has been dragged.
float splitter(const char* name, vec2 corner, vec2 size) {
    begin_panel(name, corner, size, kViewportBackground, vec2(0));
    ImGui::InvisibleButton("grip", to_imgui(size));
    mark_item(name);
    if (ImGui::IsItemHovered() || ImGui::IsItemActive()) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    const float moved = ImGui::IsItemActive() ? ImGui::GetMousePos().x - corner.x - 0.5f * size.x : 0;
    ImGui::End();
    return moved;
}

}  // namespace

Viewer::Viewer(const ViewerSettings& settings)
    : report_file_(settings.report),
      window_(settings.window_size, settings.scale),
      display_(settings.use_interop),
      editor_(settings.device, Window::wake),
      outliner_(editor_, thumbnails_),
      inspector_(editor_, thumbnails_),
      viewport_(editor_, display_, window_),
      dialogs_(editor_, thumbnails_),
      materials_(editor_, thumbnails_),
      graph_(editor_, thumbnails_),
      timeline_(editor_) {}

void Viewer::draw_side_tabs(const RenderStatus& status) {
    const std::optional<Item> selected = editor_.selected();
    const bool chose_anew = std::exchange(tab_chosen_for_, selected) != selected && selected;
    if (editor_.wants_to_rename || (chose_anew && tab_ != Tab::device && tab_ != Tab::materials)) tab_ = Tab::selection;
    const size_t warnings = editor_.workspace.snapshot().warnings.size() + status.warnings.size();
    const auto tab = [&](const std::string& label, Tab which, const char* help) {
        if (which != Tab::selection)
            same_line_if_room(width_of(label) + 2 * ImGui::GetStyle().FramePadding.x, em(0.15f));
        if (toggle_button(label.c_str(), tab_ == which, help)) tab_ = which;
    };
    tab("Selection", Tab::selection, "Every key of what is selected.");
    tab("Materials", Tab::materials, "Presets and variants.");
    tab("Lights", Tab::lights, "The balance of the lights.");
    tab("Render", Tab::render, "The scene's render settings.");
    tab("Device", Tab::device, "Memory by buffer, and the selection's structs.");
    if (warnings > 0)
        tab(fmt::format("Warnings ({})", warnings), Tab::warnings, "What was missing, ignored or approximated.");
    ImGui::Spacing();
    ImGui::BeginChild(static_cast<ImGuiID>(tab_) + 1);
    if (tab_ == Tab::device) {
        draw_device_panel(status);
    } else if (tab_ == Tab::materials) {
        materials_.draw();
    } else if (tab_ == Tab::lights) {
        draw_light_mixer(editor_);
    } else if (tab_ == Tab::warnings && warnings > 0) {
        draw_warnings(editor_.workspace.snapshot(), status);
    } else if (tab_ == Tab::render || selected) {
        ImGui::BeginDisabled(editor_.workspace.is_rearranging() && !editor_.workspace.activity().empty());
        inspector_.draw(tab_ == Tab::render ? Item{Section::render, 0} : *selected);
        ImGui::EndDisabled();
    } else {
        put_wrapped("Click something in the picture or the outliner. F1 lists the shortcuts.",
                    ImGui::GetStyleColorVec4(ImGuiCol_TextDisabled));
    }
    ImGui::EndChild();
}

void Viewer::lay_out(const RenderStatus& status, const std::vector<Command>& commands) {
    draw_menu_bar(editor_, commands);
    const vec2 screen = to_vec2(ImGui::GetIO().DisplaySize);
    const vec2 padding = glm::round(vec2(em(0.55f), em(0.35f)));
    const float top = ImGui::GetFrameHeight();
    const float bottom = screen.y - roundf(em(1) + 2 * padding.y);
    const float grip = roundf(em(0.25f));
    float left = 0;
    float right = screen.x;
    if (editor_.options.shows_panels) {
        const vec2 widths = glm::round(glm::min(panel_widths_ * em(1), vec2(0.25f, 0.4f) * screen.x));
        const ImVec4 background = ImGui::GetStyleColorVec4(ImGuiCol_WindowBg);
        begin_panel("outliner", {0, top}, {widths.x, bottom - top}, background, padding);
        if (outliner_.draw()) ImGui::OpenPopup("row");
        if (ImGui::BeginPopup("row")) {
            draw_commands("Edit", commands);
            ImGui::EndPopup();
        }
        ImGui::End();
        begin_panel("side", {screen.x - widths.y, top}, {widths.y, bottom - top}, background, padding);
        draw_side_tabs(status);
        ImGui::End();
        left = widths.x + grip;
        right -= widths.y + grip;
        const vec2 moved(splitter("left splitter", {widths.x, top}, {grip, bottom - top}),
                         -splitter("right splitter", {right, top}, {grip, bottom - top}));
        if (moved != vec2(0)) panel_widths_ = glm::max((widths + moved) / em(1), vec2(7, 14));
    }
    const bool two_rows = right - left < em(40);
    const float tools =
        roundf(ImGui::GetFrameHeight() + (two_rows ? ImGui::GetFrameHeightWithSpacing() : 0) + 2 * padding.y);
    begin_panel("tools", {left, top}, {right - left, tools}, ImGui::GetStyleColorVec4(ImGuiCol_WindowBg), padding);
    draw_tool_bar(editor_, two_rows);
    ImGui::End();
    float foot = bottom;
    const auto panel_below = [&](const char* name, float height, ImVec4 background, auto& panel) {
        foot -= roundf(height);
        begin_panel(name, {left, foot}, {right - left, roundf(height)}, background, padding);
        panel.draw();
        ImGui::End();
    };
    if (editor_.options.shows_timeline)
        panel_below("timeline", ImGui::GetFrameHeight() + 2 * padding.y, ImGui::GetStyleColorVec4(ImGuiCol_WindowBg),
                    timeline_);
    if (editor_.options.shows_graph) panel_below("graph", 0.45f * (foot - top), kBarBackground, graph_);
    begin_panel("viewport", {left, top + tools}, {right - left, foot - top - tools}, std::nullopt, vec2(0));
    viewport_.draw(status);
    ImGui::End();
    begin_panel("status", {0, bottom}, {screen.x, screen.y - bottom}, kBarBackground, padding);
    draw_status_bar(editor_, status, display_);
    ImGui::End();
}

void Viewer::take_keys(const std::vector<KeyPress>& presses, const std::vector<Command>& commands) {
    const bool in_popup = ImGui::IsPopupOpen("", ImGuiPopupFlags_AnyPopupId | ImGuiPopupFlags_AnyPopupLevel);
    for (const KeyPress press : presses) {
        if (viewport_.gizmo().is_dragging() && press.key == GLFW_KEY_ESCAPE) viewport_.gizmo().cancel();
        // Saving works even in the middle of typing a number.
        const bool saves = press == KeyPress{GLFW_KEY_S, GLFW_MOD_CONTROL};
        if (!saves && (was_typing_ || in_popup || ImGui::IsAnyItemActive())) continue;
        const auto command = std::ranges::find(commands, press, &Command::key);
        if (command != commands.end() && command->enabled) command->run();
    }
}

// One at a time, since each may change the scene's items.
void Viewer::take_drops(const std::vector<std::filesystem::path>& files) {
    for (const std::filesystem::path& file : files) {
        const Index node = viewport_.pick(to_vec2(ImGui::GetMousePos())).node;
        drops_.emplace_back(file, node == kNone ? "" : editor_.scene().nodes[node].name);
    }
    if (drops_.empty() || !editor_.workspace.is_idle()) return;
    const std::optional<Item> node = find_item(editor_.scene(), Section::node, drops_.front().second);
    take_dropped_file(editor_, drops_.front().first, node ? node->index : kNone);
    drops_.pop_front();
}

void Viewer::ask_for_picture() {
    const ScreenView& view = viewport_.view();
    const ImGuiIO& io = ImGui::GetIO();
    const vec2 density = to_vec2(io.DisplayFramebufferScale);
    const vec2 corner = glm::round(vec2(view.corner.x, io.DisplaySize.y - view.corner.y - view.size.y) * density);
    picture_area_ = glm::ivec4(corner, glm::round(view.size * density));
    const Snapshot& snapshot = editor_.workspace.snapshot();
    if (snapshot.opening == 0 && !snapshot.is_modified) return;
    const ViewOptions& options = editor_.options;
    const bool is_shown = !window_.is_minimised() && picture_area_.z > 1 && picture_area_.w > 1;
    const glm::uvec2 size = is_shown ? glm::uvec2(picture_area_.z, picture_area_.w) : glm::uvec2(0);
    std::vector<vec3> gains;
    for (const std::string& name :
         editor_.light_gains.empty() ? std::vector<std::string>() : LightGroups(editor_.scene()).names)
        gains.emplace_back(editor_.light_gains.contains(name) ? editor_.light_gains[name] : 1);
    const std::vector<Index>& selected = editor_.selection().nodes();
    request_ = editor_.renderer.ask({{view.camera, size, options.paused || editor_.final_render != nullptr,
                                      options.keeps_resolution, options.denoise},
                                     editor_.shown_scene(),
                                     editor_.workspace.overlay(),
                                     editor_.workspace.version(),
                                     options.layer,
                                     options.denoise,
                                     display_.needs_host_frames(),
                                     selected.empty() ? kNone : selected[0],
                                     gains});
}

void Viewer::frame() {
    const WindowInput input = window_.begin_frame();
    landmarks().clear();
    editor_.update();
    const std::shared_ptr<const RenderStatus> status = editor_.renderer.status();
    const std::vector<Command> commands = commands_for(editor_);
    lay_out(*status, commands);
    if (!dialogs_.draw(input.presses, commands)) take_keys(input.presses, commands);
    if (std::exchange(questions_shown_, editor_.questions.size()) != questions_shown_) window_.keep_drawing();
    was_typing_ = ImGui::GetIO().WantTextInput;
    if (!ImGui::IsAnyItemActive() && was_active_) editor_.workspace.commit();
    was_active_ = ImGui::IsAnyItemActive();
    take_drops(input.dropped);
    timeline_.advance(shows_latest());
    if (input.wants_to_close) close_viewer(editor_);

    // A quick answer is worth waiting for: drawing without it would hold the GPU up, and put the gizmos ahead of the
    // picture.
    constexpr std::chrono::milliseconds kPatience(20);
    const uint64_t asked_before = request_;
    ask_for_picture();
    if (request_ != asked_before && display_.is_interop_live() && !status->is_building &&
        std::chrono::duration<double>(status->seconds_per_sample) < kPatience)
        editor_.renderer.wait_for_frame(request_, kPatience);
    if (editor_.renderer.take_frame([&](const ViewFrame& frame) { display_.take(frame); })) ask_for_picture();
    if (std::exchange(shown_selection_, editor_.selection().version()) != shown_selection_) {
        std::vector<bool> selected(editor_.scene().nodes.size());
        for (const Index node : editor_.selection().nodes()) selected[node] = true;
        display_.set_selection(std::move(selected));
    }
    const std::filesystem::path& source = editor_.workspace.snapshot().source;
    window_.set_title(fmt::format("{}{} - blitray", source.empty() ? "New scene" : source.filename().string(),
                                  editor_.workspace.has_unsaved_edits() ? " *" : ""));
    const float scale = window_.scale() * ImGui::GetIO().DisplayFramebufferScale.x;
    window_.end_frame([&] { display_.draw(picture_area_, status->as_shown(editor_.scene().render), scale); });
}

// The threads wake the window when they have news, so only what moves by the clock needs a timer.
double Viewer::seconds_to_wait(const RenderStatus& status) {
    if (window_.is_minimised()) return 60;
    if (viewport_.is_flying() || editor_.is_playing) return 0.004;
    if (!editor_.workspace.is_idle() || status.is_building || status.device.empty()) return status.error ? 1 : 0.03;
    return !is_pointer_resting() || editor_.notice.is_fresh() || was_typing_ ? 0.25 : 60;
}

void Viewer::write_report(const RenderStatus& status) {
    std::vector<std::string> places;
    for (const auto& [name, box] : landmarks())
        places.push_back(fmt::format("{}: [{}, {}, {}, {}]", quote(name), box.x, box.y, box.z, box.w));
    const Item item = editor_.selected().value_or(Item{});
    const bool is_settled = editor_.is_playing || (editor_.workspace.is_idle() && !window_.has_more_to_draw() &&
                                                   drops_.empty() && status.is_resting && status.request == request_ &&
                                                   display_.frame().samples == status.samples);
    const std::string report = fmt::format(
        R"({{"settled": {}, "frame": {}, "restarts": {}, "samples": {}, "interop": {}, "modified": {}, )"
        R"("selected": {}, "error": {}, "notice": {}, "landmarks": {{{}}}}})",
        is_settled, ++frames_, status.restarts, status.samples, display_.is_interop_live(),
        editor_.workspace.has_unsaved_edits(), quote(is_single(item.section) ? "" : named(editor_.scene(), item).name),
        quote(status.error ? short_text(*status.error) : editor_.file_error), quote(editor_.notice.text),
        fmt::join(places, ", "));
    // Which files the scene reads is only known once it has loaded.
    if (!editor_.workspace.is_idle() && !has_checked_report_) return;
    has_checked_report_ = true;
    check_output(report_file_, editor_.scene());
    replace_file(report_file_, report + "\n");
}

void Viewer::run() {
    while (!editor_.is_closed) {
        const std::shared_ptr<const RenderStatus> status = editor_.renderer.status();
        frame();
        window_.swap();
        if (!report_file_.empty()) write_report(*status);
        if (!editor_.is_closed) window_.wait(seconds_to_wait(*status));
    }
}

}  // namespace blitray
