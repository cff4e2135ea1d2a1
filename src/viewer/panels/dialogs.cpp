#include "viewer/panels/dialogs.h"

#include <algorithm>
#include <utility>

#include <GLFW/glfw3.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "viewer/file_actions.h"
#include "viewer/panels/landmarks.h"
#include "viewer/panels/theme.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

// A height of zero fits the contents.
bool begin_dialog(const std::string& title, vec2 size) {
    const vec2 screen = to_vec2(ImGui::GetIO().DisplaySize);
    const std::string label = title + "###dialog";
    ImGui::OpenPopup(label.c_str());
    ImGui::SetNextWindowPos(to_imgui(0.5f * screen), ImGuiCond_Always, {0.5f, 0.5f});
    ImGui::SetNextWindowSize(to_imgui(glm::min(size, 0.95f * screen)));
    return ImGui::BeginPopupModal(label.c_str(), nullptr, ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove);
}

bool dialog_button(const std::string& label, bool is_default) {
    ImGui::PushStyleColor(ImGuiCol_Button,
                          ImGui::GetStyleColorVec4(is_default ? ImGuiCol_ButtonActive : ImGuiCol_Button));
    const bool pressed = ImGui::Button(label.c_str(), {max(em(6), ImGui::CalcTextSize(label.c_str()).x + em(1.5f)), 0});
    ImGui::PopStyleColor();
    mark_item("button." + label);
    return pressed;
}

void draw_shortcuts(const std::vector<Command>& commands) {
    const std::pair<const char*, const char*> pointer[] = {{"Click", "Select"},
                                                           {"Shift+click", "Add to the selection"},
                                                           {"Drag, with the light tool", "Swing it around its target"},
                                                           {"Click, with the light tool", "Put its highlight there"},
                                                           {"Double click", "Focus and orbit there"},
                                                           {"Drag (left or middle)", "Orbit"},
                                                           {"Shift+drag", "Pan"},
                                                           {"Wheel, or Ctrl+drag", "Zoom"},
                                                           {"Right drag", "Look around"},
                                                           {"W A S D, Q E", "Fly; faster with Shift"},
                                                           {"Right button+wheel", "Flying speed"},
                                                           {"Ctrl, on a gizmo", "Snap"},
                                                           {"Esc, on a gizmo", "Cancel the drag"},
                                                           {"Double click a number", "Type it"},
                                                           {"Alt or Shift, on a number", "Drag finely or coarsely"},
                                                           {"Drop a file", "Add a model, texture or sky"}};
    std::vector<std::pair<std::string, std::string>> keys;
    for (const Command& command : commands) {
        const bool has_step = command.label.starts_with("Undo") || command.label.starts_with("Redo");
        if (command.key.key != 0)
            keys.emplace_back(key_name(command.key), has_step ? command.label.substr(0, 4) : command.label);
    }
    const size_t half = (keys.size() + 1) / 2;
    if (!ImGui::BeginTable("shortcuts", 6, ImGuiTableFlags_SizingStretchProp)) return;
    for (size_t row = 0; row < std::max(half, std::size(pointer)); ++row) {
        ImGui::TableNextRow();
        const auto cells = [](int column, std::string_view key, std::string_view meaning) {
            ImGui::TableSetColumnIndex(column);
            ImGui::PushStyleColor(ImGuiCol_Text, kAccent);
            put_text(key);
            ImGui::PopStyleColor();
            ImGui::TableSetColumnIndex(column + 1);
            put_text(meaning);
        };
        if (row < std::size(pointer)) cells(0, pointer[row].first, pointer[row].second);
        if (row < half) cells(2, keys[row].first, keys[row].second);
        if (half + row < keys.size()) cells(4, keys[half + row].first, keys[half + row].second);
    }
    ImGui::EndTable();
}

}  // namespace

void Dialogs::draw_question(bool entered, bool escaped) {
    const Question question = editor_.questions.front();
    put_wrapped(question.text);
    ImGui::Dummy({0, em(0.4f)});
    for (const Question::Answer& answer : question.answers) {
        const bool is_first = &answer == &question.answers.front();
        if (!is_first) ImGui::SameLine();
        if (!dialog_button(answer.label, is_first) && !(entered && is_first) &&
            !(escaped && &answer == &question.answers.back()))
            continue;
        editor_.questions.pop_front();
        if (answer.then) answer.then();
        return;
    }
}

void Dialogs::enter_folder(const fs::path& folder) {
    folder_ = (folder / "").lexically_normal();
    listing_.clear();
    problem_.clear();
    std::error_code error;
    for (fs::directory_iterator entry(folder_, error), end; !error && entry != end; entry.increment(error)) {
        std::error_code unreadable;
        const bool is_file = !entry->is_directory(unreadable);
        const std::string name = entry->path().filename();
        if (!name.starts_with('.') &&
            (!is_file || std::ranges::count(editor_.file_request->extensions, extension_of(name)) > 0))
            listing_.push_back({is_file, name});
    }
    if (error) problem_ = error.message();
    std::ranges::sort(listing_, {}, [](const Listed& l) { return std::pair(l.is_file, lower_case(l.name)); });
    if (folder_ != folder_.root_path()) listing_.insert(listing_.begin(), {false, ".."});
    wants_focus_ = true;
}

void Dialogs::accept(const fs::path& typed) {
    const char* home = getenv("HOME");
    fs::path file = typed.native().starts_with("~/") && home != nullptr ? fs::path(home) / typed.native().substr(2)
                                                                        : folder_ / typed;
    std::error_code absent;
    if (fs::is_directory(file, absent)) {
        if (!editor_.file_request->saves || typed == name_) name_.clear();
        return enter_folder(file);
    }
    const FileRequest request = *editor_.file_request;
    if (request.saves && std::ranges::count(request.extensions, extension_of(file)) == 0) file += request.extensions[0];
    const bool exists = fs::exists(file, absent);
    if (!exists && !request.saves) {
        problem_ = "There is no such file.";
        wants_focus_ = true;
        return;
    }
    editor_.file_request.reset();
    is_browsing_ = false;
    if (!exists || !request.saves) return request.then(file);
    editor_.questions.push_back({"Replace?",
                                 file.filename().string() + " exists already.",
                                 {{"Replace", [request, file] { request.then(file); }}, {"Cancel"}}});
}

void Dialogs::draw_browser(bool escaped) {
    const FileRequest& request = *editor_.file_request;
    if (!std::exchange(is_browsing_, true)) {
        name_ = request.saves ? request.start.filename().string() : "";
        enter_folder(request.saves ? request.start.parent_path() : request.start);
    }
    put_dim(folder_.string());
    std::optional<fs::path> chosen;
    ImGui::PushStyleColor(ImGuiCol_ChildBg, kBarBackground);
    ImGui::BeginChild("files", {0, -2.2f * ImGui::GetFrameHeightWithSpacing()});
    ImGuiListClipper clipper;
    for (clipper.Begin(static_cast<int>(listing_.size())); clipper.Step();) {
        for (const Listed& entry :
             std::span(listing_).subspan(clipper.DisplayStart, clipper.DisplayEnd - clipper.DisplayStart)) {
            const std::string label = as_label(" " + entry.name + (entry.is_file ? "" : "/"));
            if (!ImGui::Selectable(label.c_str(), entry.name == name_, ImGuiSelectableFlags_AllowDoubleClick)) continue;
            if (entry.is_file) name_ = entry.name;
            if (ImGui::IsMouseDoubleClicked(0)) chosen = entry.name;
        }
    }
    ImGui::EndChild();
    ImGui::PopStyleColor();

    if (std::exchange(wants_focus_, false)) ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x);
    const bool entered = edit_text("##name", name_, "A name, or a whole path",
                                   ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
    mark_item("browser.name");
    if ((dialog_button(request.saves ? "Save" : "Open", true) || entered) && !name_.empty()) chosen = name_;
    ImGui::SameLine();
    const bool cancelled = dialog_button("Cancel", false) || escaped;
    ImGui::SameLine();
    put_wrapped(problem_.empty() ? fmt::format("{}", fmt::join(request.extensions, " ")) : problem_,
                problem_.empty() ? ImGui::GetStyleColorVec4(ImGuiCol_TextDisabled) : kTrouble);
    if (cancelled) {
        editor_.file_request.reset();
        is_browsing_ = false;
    } else if (chosen) {
        accept(*chosen);
    }
}

void Dialogs::draw_render(bool entered, bool escaped) {
    const RenderProgress progress = editor_.final_render->progress();
    const bool has_news = editor_.notice.is_fresh() && !progress.is_running;
    const std::string text = progress.text + (has_news ? ". " + editor_.notice.text : "");
    const float below =
        2 * ImGui::GetFrameHeightWithSpacing() + ImGui::CalcTextSize(text.c_str(), nullptr, false, room()).y;
    const vec2 corner = to_vec2(ImGui::GetCursorScreenPos());
    const vec2 space = glm::max(to_vec2(ImGui::GetContentRegionAvail()) - vec2(0, below), 1.0f);
    if (progress.picture != nullptr) {
        const vec2 sides(progress.picture->width, progress.picture->height);
        const vec2 size = glm::round(sides * min(min(space.x / sides.x, space.y / sides.y), 1));
        const vec2 low = glm::round(corner + 0.5f * (space - size));
        ImGui::GetWindowDrawList()->AddRectFilled(to_imgui(low), to_imgui(low + size),
                                                  ImGui::GetColorU32(ImGuiCol_Border));
        ImGui::GetWindowDrawList()->AddImage(texture_id(thumbnails_.texture_of(progress.picture, true)), to_imgui(low),
                                             to_imgui(low + size));
    }
    ImGui::Dummy(to_imgui(space));
    ImGui::ProgressBar(progress.share_done, {room(), em(0.4f)}, "");
    put_wrapped(text, progress.has_failed || (has_news && editor_.notice.is_error)
                          ? kTrouble
                          : ImGui::GetStyleColorVec4(ImGuiCol_Text));
    if (progress.is_running) {
        if (dialog_button("Cancel", false) || escaped) editor_.final_render->cancel();
        return;
    }
    if (editor_.final_render->can_save()) {
        if (dialog_button("Save...", true) || entered) save_render(editor_);
        ImGui::SameLine();
    }
    if (dialog_button("Close", false) || escaped) editor_.final_render.reset();
}

bool Dialogs::draw(const std::vector<KeyPress>& presses, const std::vector<Command>& commands) {
    const auto pressed = [&](int key) { return std::ranges::count(presses, KeyPress{key, 0}) > 0; };
    // The key that ends one dialog is not for the next.
    const bool was_browsing = std::exchange(was_browsing_, editor_.file_request.has_value());
    const bool entered = !was_browsing && (pressed(GLFW_KEY_ENTER) || pressed(GLFW_KEY_KP_ENTER));
    const bool escaped = pressed(GLFW_KEY_ESCAPE);
    bool& shortcuts = editor_.options.shows_shortcuts;
    if (editor_.file_request) {
        if (!begin_dialog(editor_.file_request->title, {em(40), em(28)})) return true;
        draw_browser(escaped);
    } else if (!editor_.questions.empty()) {
        if (!begin_dialog(editor_.questions.front().title, {em(27), 0})) return true;
        draw_question(entered, escaped);
    } else if (editor_.final_render != nullptr) {
        if (!begin_dialog("Render", editor_.final_render->is_animation() ? vec2(em(30), em(9))
                                                                         : 0.9f * to_vec2(ImGui::GetIO().DisplaySize)))
            return true;
        draw_render(entered, escaped);
    } else if (shortcuts) {
        if (!begin_dialog("Shortcuts", {em(57), 0})) return true;
        draw_shortcuts(commands);
        shortcuts = !dialog_button("Close", true) && !escaped && !pressed(GLFW_KEY_F1);
    } else {
        return false;
    }
    if (!editor_.file_request && editor_.questions.empty() && editor_.final_render == nullptr && !shortcuts)
        ImGui::CloseCurrentPopup();
    ImGui::EndPopup();
    return true;
}

}  // namespace blitray
