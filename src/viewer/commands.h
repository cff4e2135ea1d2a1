// Everything that a menu or a key can do. The menus, the keys and the shortcut sheet all come from this one list.
#pragma once

#include "viewer/editor.h"
#include "viewer/gl/window.h"

namespace blitray {

struct Command {
    std::string_view menu;  // empty for one that only has a key
    std::string label;      // empty for a separator
    KeyPress key{};
    std::function<void()> run{};
    bool enabled = true;
    bool checked = false;
};

std::vector<Command> commands_for(Editor& editor);

// As "Ctrl+Shift+S".
std::string key_name(KeyPress key);

// A scene file is opened and a model added. A float image becomes the sky, and any other the colour of `node`.
void take_dropped_file(Editor& editor, const std::filesystem::path& file, Index node);

}  // namespace blitray
