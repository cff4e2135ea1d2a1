#include "viewer/panels/theme.h"
#include "viewer/panels/landmarks.h"

#include <filesystem>
#include <map>
#include <sstream>
#include <utility>
#include <vector>

namespace blitray {
namespace {

namespace fs = std::filesystem;

// The first of these that is installed, and after it DejaVu for the letters that it lacks.
std::vector<fs::path> find_fonts() {
    const std::vector<std::string> wanted = {"Inter-Regular", "Roboto-Regular", "NotoSans-Regular", "Ubuntu-R",
                                             "DejaVuSans"};
    const char* more = getenv("XDG_DATA_DIRS");
    std::istringstream folders(std::string(more == nullptr ? "" : more) + ":/usr/share");
    std::map<std::string, fs::path> found;
    for (std::string folder; std::getline(folders, folder, ':');) {
        std::error_code error;
        for (fs::recursive_directory_iterator file(folder + "/fonts", error), end; !error && file != end;
             file.increment(error)) {
            if (file->path().extension() == ".otf" || file->path().extension() == ".ttf")
                found.emplace(file->path().stem(), file->path());
        }
    }
    std::vector<fs::path> fonts;
    for (const std::string& name : wanted) {
        if (found.contains(name) && (fonts.empty() || name == wanted.back())) fonts.push_back(found[name]);
    }
    return fonts;
}

void load_fonts(float pixels) {
    // Latin, Greek, Cyrillic, punctuation and symbols. From 1.92 on, ImGui takes any letter that the font has.
    static const ImWchar ranges[] = {0x20, 0x52f, 0x1e00, 0x1eff, 0x2010, 0x22ff, 0x2600, 0x27bf, 0};
    static const std::vector<fs::path> fonts = find_fonts();
    ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
    atlas.Clear();
    ImFontConfig config;
    config.SizePixels = pixels;
    config.OversampleH = 2;
    if (fonts.empty()) atlas.AddFontDefault(&config);
    for (const fs::path& font : fonts) {
        atlas.AddFontFromFileTTF(font.c_str(), pixels, &config, ranges);
        config.MergeMode = true;
    }
}

void set_colors(ImGuiStyle& style) {
    const auto grey = [](float level, float alpha = 1) { return ImVec4(level, level * 1.03f, level * 1.1f, alpha); };
    const ImVec4 blue(0.24f, 0.4f, 0.64f, 1);
    const auto set = [&](ImVec4 color, std::initializer_list<int> places) {
        for (const int place : places) style.Colors[place] = color;
    };
    ImGui::StyleColorsDark(&style);
    set(grey(0.86f), {ImGuiCol_Text});
    set(grey(0.53f), {ImGuiCol_TextDisabled});
    set(grey(0.14f), {ImGuiCol_WindowBg, ImGuiCol_PopupBg});
    set(kBarBackground, {ImGuiCol_MenuBarBg, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive, ImGuiCol_TableHeaderBg});
    set(grey(0.21f), {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Separator, ImGuiCol_TableBorderLight});
    set(grey(0.27f), {ImGuiCol_FrameBgHovered, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered, ImGuiCol_Border,
                      ImGuiCol_ScrollbarGrab});
    set(blue, {ImGuiCol_FrameBgActive, ImGuiCol_ButtonActive, ImGuiCol_Header, ImGuiCol_HeaderActive,
               ImGuiCol_PlotHistogram});
    set(grey(0.86f), {ImGuiCol_CheckMark});
    set(grey(0, 0), {ImGuiCol_ScrollbarBg, ImGuiCol_ChildBg});
    set(grey(0, 0.45f), {ImGuiCol_ModalWindowDimBg});
}

}  // namespace

void apply_theme(float scale, float density) {
    constexpr float kFontSize = 16;
    ImGuiStyle& style = ImGui::GetStyle() = ImGuiStyle();
    set_colors(style);
    style.WindowPadding = {10, 8};
    style.FramePadding = {6, 3};
    style.ItemSpacing = {8, 4};
    style.ItemInnerSpacing = {3, 4};
    style.CellPadding = {4, 2};
    style.ScrollbarSize = 11;
    style.FrameRounding = style.GrabRounding = 3;
    style.PopupRounding = style.WindowRounding = 5;
    style.ScaleAllSizes(scale);
#if IMGUI_VERSION_NUM >= 19200
    static_cast<void>(density);
    if (ImGui::GetIO().Fonts->Fonts.empty()) load_fonts(kFontSize);
    style.FontSizeBase = kFontSize;
    style.FontScaleDpi = scale;
#else
    load_fonts(roundf(kFontSize * scale * density));
    ImGui::GetIO().FontGlobalScale = 1 / density;
#endif
}

std::string fitted(std::string text, float width) {
    if (width_of(text) <= width) return text;
    const auto letter_at = [&](size_t at) {
        while (at > 0 && (text[at] & 0xc0) == 0x80) --at;
        return at;
    };
    for (size_t kept = std::min<size_t>(text.size() / 2, 100); kept > 0; --kept) {
        std::string shorter = text.substr(0, letter_at(kept)) + "…" + text.substr(letter_at(text.size() - kept));
        if (width_of(shorter) <= width) return shorter;
    }
    return "…";
}

void same_line_if_room(float width, float gap) {
    if (ImGui::GetItemRectMax().x + gap + width <= ImGui::GetCursorScreenPos().x + room()) ImGui::SameLine(0, gap);
}

bool wide_button(const std::string& label) {
    const bool pressed = ImGui::Button(as_label(label).c_str(), {room(), 0});
    mark_item("button." + label);
    return pressed;
}

void put_text(std::string_view text) {
    ImGui::TextUnformatted(text.empty() ? "" : text.data(), text.empty() ? nullptr : text.data() + text.size());
}

void put_dim(std::string_view text) {
    ImGui::PushStyleColor(ImGuiCol_Text, ImGui::GetStyleColorVec4(ImGuiCol_TextDisabled));
    put_text(text);
    ImGui::PopStyleColor();
}

void put_wrapped(std::string_view text, ImVec4 color) {
    ImGui::PushStyleColor(ImGuiCol_Text, color);
    ImGui::PushTextWrapPos(0);
    put_text(text);
    ImGui::PopTextWrapPos();
    ImGui::PopStyleColor();
}

bool is_pointer_resting() {
    constexpr double kRestingSeconds = 0.45;
    static vec2 place(0);
    static double since = 0;
    if (std::exchange(place, to_vec2(ImGui::GetMousePos())) != place) since = ImGui::GetTime();
    return ImGui::GetTime() - since > kRestingSeconds;
}

void tooltip(std::string_view text) {
    if (!ImGui::IsItemHovered() || ImGui::IsAnyItemActive() || !is_pointer_resting()) return;
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(em(24));
    put_text(text);
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

std::string as_label(std::string text) {
    for (size_t at = 0; (at = text.find("##", at)) != std::string::npos;) text.insert(at + 1, " ");
    return text;
}

bool edit_text(const char* id, std::string& text, const char* hint, ImGuiInputTextFlags flags) {
    std::vector<char> buffer(text.begin(), text.end());
    buffer.resize(text.size() + 4096);
    const bool result = ImGui::InputTextWithHint(id, hint, buffer.data(), buffer.size(), flags);
    text = buffer.data();
    return result;
}

}  // namespace blitray
