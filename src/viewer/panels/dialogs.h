// What takes over the window for a while: questions, the file browser, a render, and the shortcut sheet.
#pragma once

#include "viewer/commands.h"
#include "viewer/gl/thumbnails.h"

namespace blitray {

class Dialogs {
public:
    Dialogs(Editor& editor, Thumbnails& thumbnails) : editor_(editor), thumbnails_(thumbnails) {}

    // Returns whether one is open, and so has the keys.
    bool draw(const std::vector<KeyPress>& presses, const std::vector<Command>& commands);

private:
    struct Listed {
        bool is_file;
        std::string name;

        auto operator<=>(const Listed&) const = default;
    };

    void draw_question(bool entered, bool escaped);
    void draw_browser(bool escaped);
    void draw_render(bool entered, bool escaped);
    void enter_folder(const std::filesystem::path& folder);
    void accept(const std::filesystem::path& typed);

    Editor& editor_;
    Thumbnails& thumbnails_;
    bool is_browsing_ = false;
    bool was_browsing_ = false;
    bool wants_focus_ = false;
    std::filesystem::path folder_;
    std::vector<Listed> listing_;
    std::string name_;
    std::string problem_;
};

}  // namespace blitray
