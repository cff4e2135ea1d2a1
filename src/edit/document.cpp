#include "edit/document.h"
#include "scene/hierarchy.h"

#include <algorithm>

namespace blitray {

Document::Document(std::string text, std::filesystem::path file, Loader loader)
    : text_(std::move(text)), file_(std::move(file)), loader_(std::move(loader)), scene_(loader_(text_, file_)) {}

Document::Step Document::step_between(const std::string& label, const std::string& before, const std::string& after) {
    const size_t head = std::ranges::mismatch(before, after).in1 - before.begin();
    const size_t most = std::min(before.size(), after.size()) - head;
    size_t tail = 0;
    while (tail < most && before[before.size() - 1 - tail] == after[after.size() - 1 - tail]) ++tail;
    return {label, head, before.substr(head, before.size() - head - tail),
            after.substr(head, after.size() - head - tail)};
}

std::string Document::undone(std::string text, const Step& step) {
    return std::move(text.replace(step.position, step.after.size(), step.before));
}

std::string Document::redone(std::string text, const Step& step) {
    return std::move(text.replace(step.position, step.before.size(), step.after));
}

void Document::take(const std::string& label, std::string text, Scene scene) {
    if (text != text_) {
        steps_.resize(done_++);
        steps_.push_back(step_between(label, text_, text));
    }
    text_ = std::move(text);
    scene_ = std::move(scene);
}

void Document::edit(const std::string& label, const std::function<void(Draft&)>& change) {
    Draft draft(text_, scene_, file_.parent_path());
    change(draft);
    std::string text = draft.finish();
    Scene scene = loader_(text, file_);
    // The studio stands in while a scene has no light. It should not come or go as a side effect of an edit.
    const Item environment{Section::environment, 0};
    if (scene.environment.type != scene_.environment.type &&
        std::ranges::count(draft.keys_set(), environment, &std::pair<Item, std::string>::first) == 0) {
        Draft pinned(text, scene, file_.parent_path());
        pinned.set({environment, find_field(fields_in(Section::environment), "type"),
                    static_cast<int>(scene_.environment.type)});
        text = pinned.finish();
        scene = loader_(text, file_);
    }
    // Nor should the camera that the loader adds, which frames whatever there is.
    const SceneCamera& camera = scene_.cameras[0];
    const auto is_added = [](const SceneCamera& c) { return c.table == nullptr && c.imported_as.empty(); };
    if (is_added(camera) && is_added(scene.cameras[0]) && scene.cameras[0] != camera &&
        !scene_bounds(scene_, place_nodes(scene_)).empty()) {
        Draft pinned(text, scene, file_.parent_path());
        for (const auto& [key, value] : {std::pair("position", camera.position), {"target", camera.target}})
            pinned.set({{Section::camera, 0}, find_field(fields_in(Section::camera), key), value});
        text = pinned.finish();
        scene = loader_(text, file_);
    }
    take(label, std::move(text), std::move(scene));
}

void Document::replace_text(const std::string& label, std::string text) {
    Scene scene = loader_(text, file_);
    take(label, std::move(text), std::move(scene));
}

void Document::undo() {
    if (done_ == 0) return;
    std::string text = undone(text_, steps_[done_ - 1]);
    scene_ = loader_(text, file_);
    text_ = std::move(text);
    --done_;
}

void Document::redo() {
    if (done_ == steps_.size()) return;
    std::string text = redone(text_, steps_[done_]);
    scene_ = loader_(text, file_);
    text_ = std::move(text);
    ++done_;
}

void Document::forget_history() {
    steps_ = {};
    done_ = 0;
}

void Document::move_to(const std::filesystem::path& file) {
    const auto rebased = [&](const std::string& text) {
        return rebase_paths(text, file_.parent_path(), file.parent_path());
    };
    std::string moved = rebased(text_);
    scene_ = loader_(moved, file);
    std::string text = text_;
    for (size_t i = done_; i-- > 0;) text = undone(std::move(text), steps_[i]);
    std::string before = rebased(text);
    for (Step& step : steps_) {
        text = redone(std::move(text), step);
        std::string after = rebased(text);
        step = step_between(step.label, before, after);
        before = std::move(after);
    }
    text_ = std::move(moved);
    file_ = file;
}

}  // namespace blitray
