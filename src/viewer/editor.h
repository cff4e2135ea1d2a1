// What the panels share: the open scene, the selection, the view, and what the user is being told or asked.
#pragma once

#include "scene/placement_cache.h"
#include "viewer/final_render.h"
#include "viewer/render_thread.h"
#include "viewer/selection.h"
#include "viewer/workspace.h"

namespace blitray {

enum class Tool { move, rotate, scale, light };
inline constexpr std::array kToolNames = {"Move", "Rotate", "Scale", "Light"};

// What the next drag in the viewport draws a box for.
enum class BoxUse { none, selection, render };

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
    bool shows_timeline = false;
    bool shows_graph = false;
    bool keeps_resolution = false;
};

class Editor {
public:
    Editor(const DeviceChoice& device, const std::function<void()>& wake);

    // Takes what the workspace has finished. Once a frame.
    void update();

    const Scene& scene() const { return workspace.scene(); }
    const std::vector<Placement>& placements();
    Index shown_material(Index node) { return material_of(scene().nodes[node], placements()[node]); }

    const Selection& selection() const { return selection_; }
    std::optional<Item> selected() const { return selection_.active(); }
    void select_all(std::vector<Item> items) { selection_.set(workspace.snapshot(), std::move(items)); }
    void select(std::optional<Item> item) { select_all(item ? std::vector{*item} : std::vector<Item>()); }
    void select(Section section, const std::string& name) { select(find_item(scene(), section, name)); }
    void toggle_selected(Item item);
    Bounds selection_bounds();

    // The viewport may show only the nodes that were selected, and what shines. That is no edit.
    void toggle_isolation();
    bool is_isolating() const { return !isolated_.empty(); }
    const std::shared_ptr<const Scene>& shown_scene() const {
        return is_isolating() ? isolated_scene_ : workspace.snapshot().scene;
    }

    // The view follows a camera of the scene until it is moved.
    const SceneCamera& view() const { return view_; }
    SceneCamera& move_view();
    void look_through(Index camera);
    bool is_through_camera() const { return through_camera_; }
    Index view_camera() const;  // that it follows, or came from

    // Each also changes the same field of the other selected items, or of their materials. The first is one step of the
    // history, and the second a part of a drag.
    void set_field(const FieldEdit& edit);
    void preview_field(const FieldEdit& edit) { workspace.preview(spread(edit)); }

    void start_render(std::variant<PictureOrder, AnimationOrder> order);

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
    std::shared_ptr<FinalRender> final_render;
    std::map<std::string, float> light_gains;  // by group
    BoxUse box_use = BoxUse::none;
    bool is_playing = false;
    bool wants_to_rename = false;
    bool wants_to_search = false;
    bool is_closed = false;

    RenderThread renderer;
    Workspace workspace;

private:
    void follow_snapshot();
    void follow_disk();
    void isolate();
    std::vector<FieldEdit> spread(const FieldEdit& edit);

    DeviceChoice device_;
    std::function<void()> wake_;

    PlacementCache placements_;
    std::shared_ptr<const Scene> placed_scene_;  // and the overlay on it
    std::vector<FieldEdit> placed_overlay_;
    uint64_t placed_version_ = UINT64_MAX;
    Selection selection_;
    std::set<std::string> isolated_;
    std::shared_ptr<const Scene> isolated_scene_;
    bool scene_denoises_ = false;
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
