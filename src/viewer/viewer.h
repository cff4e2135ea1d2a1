// The window's layout, and what happens in each frame.
#pragma once

#include "viewer/panels/dialogs.h"
#include "viewer/panels/graph_panel.h"
#include "viewer/panels/inspector.h"
#include "viewer/panels/material_library.h"
#include "viewer/panels/outliner.h"
#include "viewer/panels/timeline.h"
#include "viewer/panels/viewport.h"

namespace blitray {

struct ViewerSettings {
    DeviceChoice device;
    glm::ivec2 window_size{0};
    float scale = 0;
    bool use_interop = true;
    std::filesystem::path report;  // where to keep the viewer's state as JSON
};

class Viewer {
public:
    explicit Viewer(const ViewerSettings& settings);

    // Until it is closed.
    void run();

    // Takes input and results, asks for a picture, and draws, without swapping.
    void frame();

    Editor& editor() { return editor_; }
    Window& window() { return window_; }
    void resize_viewport(glm::ivec2 size) { window_.grow(size - glm::ivec2(viewport_.view().size)); }
    const Display& display() const { return display_; }

    // Whether the frame on screen is of the scene and view as they are.
    bool shows_latest() const { return display_.frame().request == request_; }

private:
    enum class Tab { selection, materials, lights, render, device, warnings };

    void lay_out(const RenderStatus& status, const std::vector<Command>& commands);
    void draw_side_tabs(const RenderStatus& status);
    void take_keys(const std::vector<KeyPress>& presses, const std::vector<Command>& commands);
    void take_drops(const std::vector<std::filesystem::path>& files);
    void ask_for_picture();
    double seconds_to_wait(const RenderStatus& status);
    void write_report(const RenderStatus& status);

    std::filesystem::path report_file_;
    bool has_checked_report_ = false;
    uint64_t frames_ = 0;
    Window window_;
    Display display_;
    Thumbnails thumbnails_;
    Editor editor_;
    Outliner outliner_;
    Inspector inspector_;
    Viewport viewport_;
    Dialogs dialogs_;
    MaterialLibrary materials_;
    GraphPanel graph_;
    Timeline timeline_;

    vec2 panel_widths_{15, 22};  // in heights of the font
    Tab tab_ = Tab::selection;
    uint64_t shown_selection_ = 0;
    std::optional<Item> tab_chosen_for_;
    std::deque<std::pair<std::filesystem::path, std::string>> drops_;  // each with the name of the node beneath
    glm::ivec4 picture_area_{0};
    uint64_t request_ = 0;
    size_t questions_shown_ = 0;
    bool was_typing_ = false;
    bool was_active_ = false;  // a drag or a typed number becomes one step when its widget is let go
};

}  // namespace blitray
