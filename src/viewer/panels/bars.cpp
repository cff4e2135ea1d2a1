#include "viewer/panels/bars.h"

#include <fmt/format.h>

#include "console/console.h"
#include "film/exposure.h"
#include "scene/light_groups.h"
#include "viewer/file_actions.h"
#include "viewer/panels/landmarks.h"
#include "viewer/panels/theme.h"

namespace blitray {
namespace {

void draw_recent_files(Editor& editor) {
    static std::vector<std::filesystem::path> files;
    if (ImGui::IsWindowAppearing()) files = recent_files();
    if (!ImGui::BeginMenu("Open recent", !files.empty())) return mark_item("menu.Open recent");
    for (const std::filesystem::path& file : files) {
        ImGui::PushID(file.c_str());
        if (ImGui::MenuItem(as_label(file.filename()).c_str(), file.parent_path().c_str())) open_scene(editor, file);
        mark_item("menu." + file.filename().string());
        ImGui::PopID();
    }
    ImGui::EndMenu();
}

void draw_command(const Command& command) {
    if (command.label.empty()) return ImGui::Separator();
    if (ImGui::MenuItem(as_label(command.label).c_str(), key_name(command.key).c_str(), command.checked,
                        command.enabled))
        command.run();
    mark_item("menu." + command.label);
}

void draw_camera_choice(Editor& editor, float width) {
    const std::vector<SceneCamera>& cameras = editor.scene().cameras;
    ImGui::SetNextItemWidth(width);
    if (!ImGui::BeginCombo("##camera", editor.is_through_camera()
                                           ? as_label(fitted(editor.view().name, width - em(2))).c_str()
                                           : "Free view"))
        return tooltip("The camera to look through.");
    for (Index i = 0; i < std::ssize(cameras); ++i) {
        if (ImGui::Selectable(as_label(cameras[i].name).c_str(),
                              editor.is_through_camera() && i == editor.view_camera()))
            editor.look_through(i);
    }
    ImGui::EndCombo();
}

void draw_layer_choice(const Pass*& layer, const RenderSettings& settings, float width) {
    ImGui::SetNextItemWidth(width);
    if (!ImGui::BeginCombo("##layer", fitted(layer->title, width - em(2)).c_str(), ImGuiComboFlags_HeightLarge)) {
        mark_item("layer");
        return tooltip("What the viewport shows. " + layer->help);
    }
    for (const Pass& pass : all_passes()) {
        if (pass.look == Look::none || (pass.source == PassSource::sorted && !wants_shading_passes(settings))) continue;
        if (ImGui::Selectable(pass.title.c_str(), layer == &pass)) layer = &pass;
        mark_item("choice." + pass.title);
        tooltip(pass.help);
    }
    ImGui::EndCombo();
}

std::string progress_text(const Editor& editor, const RenderStatus& status) {
    const auto target = static_cast<uint32_t>(editor.scene().render.spp);
    std::string text = fmt::format("{} / {} samples", with_commas(status.samples), with_commas(target));
    if (const RenderSettings& settings = editor.scene().render; wants_metering(settings))
        text = fmt::format("exposure {}, {}", status.as_shown(settings).exposure, text);
    if (status.coarseness > 1) return text + fmt::format(", 1/{} size", status.coarseness);
    if (status.is_done) return text + ", done";
    return editor.options.paused ? text + ", paused" : text;
}

}  // namespace

bool toggle_button(const char* label, bool is_on, std::string_view help) {
    ImGui::PushStyleColor(ImGuiCol_Button, ImGui::GetStyleColorVec4(is_on ? ImGuiCol_ButtonActive : ImGuiCol_Button));
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered,
                          ImGui::GetStyleColorVec4(is_on ? ImGuiCol_ButtonActive : ImGuiCol_ButtonHovered));
    const bool pressed = ImGui::Button(label);
    ImGui::PopStyleColor(2);
    mark_item(std::string("button.") + label);
    tooltip(help);
    return pressed;
}

void draw_commands(std::string_view menu, const std::vector<Command>& commands) {
    for (const Command& command : commands) {
        if (command.menu == menu) draw_command(command);
    }
}

void draw_menu_bar(Editor& editor, const std::vector<Command>& commands) {
    if (!ImGui::BeginMainMenuBar()) return;
    for (const std::string menu : {"File", "Edit", "Add", "Studio", "View", "Render", "Help"}) {
        if (!ImGui::BeginMenu(menu.c_str())) {
            mark_item("menu." + menu);
            continue;
        }
        for (const Command& command : commands) {
            if (command.menu == menu) draw_command(command);
            if (command.menu == menu && command.label == "Open...") draw_recent_files(editor);
        }
        ImGui::EndMenu();
    }
    ImGui::EndMainMenuBar();
}

void draw_tool_bar(Editor& editor, bool two_rows) {
    ViewOptions& options = editor.options;
    for (size_t i = 0; i < kToolNames.size(); ++i) {
        if (i > 0) ImGui::SameLine(0, em(0.15f));
        const std::string help =
            static_cast<Tool>(i) == Tool::light
                ? "Drag to swing the selected light around its target, or click where its highlight should be"
                : fmt::format("{} the selection", kToolNames[i]);
        if (toggle_button(kToolNames[i], options.tool == static_cast<Tool>(i), fmt::format("{} ({}).", help, i + 1)))
            options.tool = static_cast<Tool>(i);
    }
    ImGui::SameLine();
    if (toggle_button("Snap", options.snap,
                      "Steps of a round distance, 15 degrees, or a tenth of the size. Ctrl does the opposite."))
        options.snap = !options.snap;
    if (!two_rows) ImGui::SameLine(ImGui::GetWindowWidth() - em(21.6f));
    const float width = min(em(8), 0.5f * (room() - em(5.2f)));
    draw_camera_choice(editor, width);
    ImGui::SameLine();
    draw_layer_choice(options.layer, editor.scene().render, width);
    ImGui::SameLine();
    if (toggle_button("Denoise", options.denoise,
                      "Filter the noise out of what is shown (N). The film stays as it is."))
        options.denoise = !options.denoise;
}

void draw_status_bar(const Editor& editor, const RenderStatus& status, const Display& display) {
    const vec2 corner = to_vec2(ImGui::GetWindowPos());
    const float done = saturate(static_cast<float>(status.samples) / static_cast<float>(editor.scene().render.spp));
    ImGui::GetWindowDrawList()->AddRectFilled(to_imgui(corner),
                                              to_imgui(corner + vec2(done * ImGui::GetWindowWidth(), em(0.13f))),
                                              ImGui::GetColorU32(ImGuiCol_PlotHistogram));
    // Columns stay put as the figures change, unless the font makes one too wide.
    const auto next_column = [&](float x) { ImGui::SameLine(max(x, ImGui::GetItemRectMax().x - corner.x + em(1))); };
    put_text(progress_text(editor, status));
    const std::string path =
        status.device + (display.is_interop_live() ? ", CUDA-GL interop" : ", copying through the host");
    const float path_at = ImGui::GetWindowWidth() - width_of(path) - em(0.7f);
    const bool has_notice = !editor.notice.is_error && editor.notice.is_fresh();
    // In a narrow window, the figures give way.
    if (path_at > em(29) + (has_notice ? width_of(editor.notice.text) + em(1) : 0)) {
        next_column(em(12.5f));
        put_dim(
            fmt::format("{:.4g} million rays/s", static_cast<float>(std::round(status.rays_per_second / 1e5) / 10)));
        next_column(em(21));
        put_dim(fmt::format("{:.1f} ms a frame", 1e3 * status.seconds_per_sample));
        tooltip("The time for one sample of every pixel.");
    }
    if (has_notice) {
        next_column(0);
        put_text(fitted(editor.notice.text, path_at - ImGui::GetCursorPosX() - em(1)));
    }
    next_column(path_at);
    put_dim(status.device.empty() ? "" : path);
    std::string why = status.why_not_cuda.empty() ? "" : "\nNo GPU is used, because " + status.why_not_cuda;
    if (status.device != "cpu" && display.needs_host_frames()) why = "\nNo interop: " + display.why_not_interop();
    tooltip(status.device_description + why);
}

}  // namespace blitray
