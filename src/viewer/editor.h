// What the panels share: the open scene, the selection, the view, and what the user is being told or asked.
#pragma once

#include "scene/placement_cache.h"
#include "viewer/render_thread.h"
#include "viewer/workspace.h"

namespace blitray {

enum class Tool { move, rotate, scale };

struct Question {
    struct Answer {
        std::string label;
        std::function<void()> then{};
    };

    std::string title, text;
    std::vector<Answer> answers;  // Enter gives the first, and Escape the last
};

struct FileRequest {
    std::string title;
    std::vector<std::string> extensions;
    std::filesystem::path start;  // a folder to open from, or a name to save as
    bool saves = false;
    std::function<void(const std::filesystem::path&)> then;
};

struct Notice {
    std::string text;
    bool is_error = false;
    std::chrono::steady_clock::time_point since{};

    bool is_fresh() const { return std::chrono::steady_clock::now() - since < std::chrono::seconds(is_error ? 8 : 4); }
};

struct ViewOptions {
    Tool tool = Tool::move;
    const Pass* layer = all_passes().data();
    bool snap = false;
    bool denoise = false;
    bool paused = false;
    bool shows_panels = true;
    bool shows_shortcuts = false;
    bool keeps_resolution = false;
};

class Editor {
public:
    Editor(const DeviceChoice& device, const std::function<void()>& wake);

    // Takes what the workspace has finished. Once a frame.
    void update();

    const Scene& scene() const { return workspace.scene(); }
    const std::vector<Placement>& placements();

    const std::optional<Item>& selected() const { return selected_; }
    void select(std::optional<Item> item);
    void select(Section section, const std::string& name) { select(find_item(scene(), section, name)); }

    // The selected node and those beneath it, and a number that changes whenever they do.
    const std::vector<Index>& selected_nodes() const { return selected_nodes_; }
    uint64_t selection_version() const { return selection_version_; }
    Bounds selection_bounds();

    // The view follows a camera of the scene until it is moved.
    const SceneCamera& view() const { return view_; }
    SceneCamera& move_view();
    void look_through(Index camera);
    bool is_through_camera() const { return through_camera_; }
    Index view_camera() const;  // that it follows, or came from

    // One step of the history, for a value that is not dragged.
    void set_field(const FieldEdit& edit);

    void tell(const std::string& text);
    void complain(const Error& error);

    // Says why the file on disk is not what is shown, until a load succeeds.
    void show_file_error(const Error& error);

    void reload_from_disk();

    ViewOptions options;
    std::deque<Question> questions;
    std::optional<FileRequest> file_request;
    Notice notice;
    std::string file_error, file_error_line;
    bool wants_to_rename = false;
    bool wants_to_search = false;
    bool is_closed = false;

    RenderThread renderer;
    Workspace workspace;

private:
    void follow_snapshot();
    void follow_disk();

    PlacementCache placements_;
    std::shared_ptr<const Scene> placed_scene_;  // and the overlay on it
    std::vector<FieldEdit> placed_overlay_;
    uint64_t placed_version_ = UINT64_MAX;
    std::optional<Item> selected_;
    std::string selected_name_;
    Index selected_among_ = 0;
    std::vector<Index> selected_nodes_;
    uint64_t selection_version_ = 0;
    SceneCamera view_;
    bool through_camera_ = true;
    uint64_t opening_ = 0;
    bool file_changed_ = false;
    bool assets_changed_ = false;
};

// With the file's name, but not its folder.
std::string short_text(const Error& error);

// "sphere", "material" and so on.
std::string kind_of(const Scene& scene, Item item);

// With a capital, and spaces for underscores.
std::string title_of(std::string_view key);

}  // namespace blitray
