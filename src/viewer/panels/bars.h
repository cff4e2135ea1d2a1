// The menu bar, the tool bar above the viewport, and the status bar.
#pragma once

#include "viewer/commands.h"
#include "viewer/gl/display.h"

namespace blitray {

void draw_menu_bar(Editor& editor, const std::vector<Command>& commands);

// The entries of one menu.
void draw_commands(std::string_view menu, const std::vector<Command>& commands);

// These fill the current ImGui window.
void draw_tool_bar(Editor& editor, bool two_rows);
void draw_status_bar(const Editor& editor, const RenderStatus& status, const Display& display);

// A button that stays down while it is chosen.
bool toggle_button(const char* label, bool is_on, std::string_view help);

}  // namespace blitray
