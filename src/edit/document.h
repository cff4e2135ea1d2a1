// A scene file's text, the scene that it loads as, and the history of both.
//
// The text is the only truth. An edit patches it and loads it again, so what is shown is what a save would give, and
// an edit that does not load is refused whole.
#pragma once

#include "edit/draft.h"

namespace blitray {

class Document {
public:
    // Loads a text as if it were that file, or throws.
    using Loader = std::function<Scene(const std::string& text, const std::filesystem::path& file)>;

    Document(std::string text, std::filesystem::path file, Loader loader);

    const std::string& text() const { return text_; }
    const std::filesystem::path& file() const { return file_; }
    const Scene& scene() const { return scene_; }

    // Each is one step of the history, unless it changes nothing. If it throws, nothing has changed.
    void edit(const std::string& label, const std::function<void(Draft&)>& change);
    void replace_text(const std::string& label, std::string text);

    // Empty if there is no such step.
    std::string undo_label() const { return done_ > 0 ? steps_[done_ - 1].label : ""; }
    std::string redo_label() const { return done_ < steps_.size() ? steps_[done_].label : ""; }
    void undo();
    void redo();
    void forget_history();

    // For when assets have changed.
    void reload() { scene_ = loader_(text_, file_); }

    // Relative paths are rebased, in the history too.
    void move_to(const std::filesystem::path& file);

private:
    struct Step {
        std::string label;
        size_t position;
        std::string before, after;
    };

    static Step step_between(const std::string& label, const std::string& before, const std::string& after);
    static std::string undone(std::string text, const Step& step);
    static std::string redone(std::string text, const Step& step);
    void take(const std::string& label, std::string text, Scene scene);

    std::string text_;
    std::filesystem::path file_;
    Loader loader_;
    Scene scene_;
    std::vector<Step> steps_;
    size_t done_ = 0;
};

}  // namespace blitray
