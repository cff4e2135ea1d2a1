// The interface's fonts, colours and spacing, and small helpers for drawing with them.
#pragma once

#include <string>

#include <imgui.h>
#include <bit>

#include "kernels/math.h"

namespace blitray {

inline const ImVec4 kViewportBackground(0.085f, 0.088f, 0.096f, 1);
inline const ImVec4 kBarBackground(0.105f, 0.11f, 0.12f, 1);
inline const ImVec4 kAccent(1, 0.62f, 0.16f, 1);
inline const ImVec4 kTrouble(1, 0.45f, 0.4f, 1);

// `density` is how many pixels one of ImGui's units has.
void apply_theme(float scale, float density);

// A length in heights of the font, so that it scales with the screen.
inline float em(float count) { return count * ImGui::GetFontSize(); }

inline ImVec2 to_imgui(vec2 v) { return {v.x, v.y}; }
inline vec2 to_vec2(ImVec2 v) { return {v.x, v.y}; }

// An integer in some versions of ImGui, and a pointer in others.
inline ImTextureID texture_id(unsigned texture) { return std::bit_cast<ImTextureID>(uintptr_t{texture}); }

inline float room() { return ImGui::GetContentRegionAvail().x; }
inline float width_of(const std::string& text) { return ImGui::CalcTextSize(text.c_str()).x; }

// A name that is too wide loses its middle.
std::string fitted(std::string text, float width);

// Puts the next item beside the last if there is room for this much.
void same_line_if_room(float width, float gap);

bool wide_button(const std::string& label);

// These take any text as it is: it is neither a format nor a label.
void put_text(std::string_view text);
void put_dim(std::string_view text);
void put_wrapped(std::string_view text, ImVec4 color = ImGui::GetStyleColorVec4(ImGuiCol_Text));

// For the last item, once the pointer has rested on it.
void tooltip(std::string_view text);
bool is_pointer_resting();

// Where ImGui would cut a label short at "##".
std::string as_label(std::string text);

bool edit_text(const char* id, std::string& text, const char* hint = "", ImGuiInputTextFlags flags = 0);

}  // namespace blitray
