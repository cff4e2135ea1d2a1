// Opening, saving and closing, with the questions that keep work from being lost.
#pragma once

#include "viewer/editor.h"

namespace blitray {

extern const std::vector<std::string> kModelExtensions;
extern const std::vector<std::string> kImageExtensions;

// Where a file browser starts.
std::filesystem::path scene_folder(const Editor& editor);

// Without asking.
void open_now(Editor& editor, const std::filesystem::path& file, const LoadOptions& options = {});

void open_scene(Editor& editor, const std::filesystem::path& file);
void choose_and_open(Editor& editor);
void new_scene(Editor& editor);
void save(Editor& editor, const std::function<void()>& then = {});
void save_as(Editor& editor, const std::function<void()>& then = {});
void save_image(Editor& editor);  // the viewport's

// Of the scene's camera; or of a part of what `framing` shows.
void render_picture(Editor& editor, PixelWindow window = {}, const std::optional<Framing>& framing = {});
void render_animation(Editor& editor);
void save_render(Editor& editor);
void close_viewer(Editor& editor);

// Asks about the edits that a crash left behind.
void offer_recovery(Editor& editor);

}  // namespace blitray
