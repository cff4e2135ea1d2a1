#include "viewer/file_actions.h"

#include <fmt/format.h>

#include "formats/file_claims.h"
#include "formats/movie.h"
#include "session/picture_files.h"
#include "viewer/light_gains.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

const std::vector<std::string> kPictureExtensions = {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".exr", ".hdr", ".pfm"};

std::string name_of(const fs::path& source) { return source.empty() ? "the new scene" : source.filename().string(); }

fs::path suggested_file(const Editor& editor, const char* extension) {
    const fs::path& source = editor.workspace.snapshot().source;
    return scene_folder(editor) / (source.empty() ? "scene" : source.filename()).replace_extension(extension);
}

// A model's texture often has the model's name.
fs::path suggested_picture(const Editor& editor) {
    const fs::path file = suggested_file(editor, ".png");
    const FileClaims claims(editor.scene());
    return claims.conflict_over(file).empty()
               ? file
               : claims.unused_name(file.parent_path() / (file.stem().string() + "_render.png"));
}

void once_saved_or_discarded(Editor& editor, const std::function<void()>& then) {
    editor.workspace.commit();
    // Behind whatever is queued, so that the last edit counts.
    editor.workspace.run([](OpenScene&) {},
                         [&editor, then] {
                             if (!editor.workspace.has_unsaved_edits()) return then();
                             editor.questions.push_back(
                                 {"Unsaved edits",
                                  fmt::format("Save the edits to {}?", name_of(editor.workspace.snapshot().source)),
                                  {{"Save", [&editor, then] { save(editor, then); }}, {"Discard", then}, {"Cancel"}}});
                         });
}

void write_scene(Editor& editor, const fs::path& file, const std::function<void()>& then) {
    apply_light_gains(editor);
    editor.workspace.run(
        [file](OpenScene& open) {
            open.save_as(file);
            add_recent_file(open.source());
        },
        [&editor, file, then] {
            editor.file_error.clear();
            editor.tell("Saved " + file.filename().string());
            if (then) then();
        });
}

}  // namespace

const std::vector<std::string> kModelExtensions = {".gltf",  ".glb", ".obj",  ".ply",  ".stl",   ".pbrt", ".xml",
                                                   ".blend", ".usd", ".usda", ".usdc", ".usdz",  ".fbx",  ".abc",
                                                   ".hair",  ".vdb", ".nvdb", ".vol",  ".bricks"};
const std::vector<std::string> kImageExtensions = {".png", ".jpg", ".jpeg", ".webp", ".tga",  ".bmp", ".exr",
                                                   ".hdr", ".pfm", ".ies",  ".vdb",  ".nvdb", ".vol", ".bricks"};

fs::path scene_folder(const Editor& editor) {
    const fs::path& source = editor.workspace.snapshot().source;
    return source.empty() ? fs::current_path() : source.parent_path();
}

void open_now(Editor& editor, const fs::path& file, const LoadOptions& options) {
    editor.workspace.open(file, options, {}, [&editor](const Error& error) { editor.show_file_error(error); });
}

void open_scene(Editor& editor, const fs::path& file) {
    once_saved_or_discarded(editor, [&editor, file] { open_now(editor, file); });
}

void choose_and_open(Editor& editor) {
    std::vector<std::string> extensions = kModelExtensions;
    extensions.insert(extensions.begin(), ".toml");
    editor.file_request = {"Open", extensions, scene_folder(editor), false,
                           [&editor](const fs::path& file) { open_scene(editor, file); }};
}

void new_scene(Editor& editor) {
    once_saved_or_discarded(editor, [&editor] { editor.workspace.open_starter(); });
}

void save(Editor& editor, const std::function<void()>& then) {
    if (!editor.workspace.snapshot().has_own_file) return save_as(editor, then);
    const auto differs = std::make_shared<bool>();
    const fs::path file = editor.workspace.snapshot().source;
    editor.workspace.run([differs](OpenScene& open) { *differs = open.differs_on_disk(); },
                         [&editor, differs, file, then] {
                             if (!*differs) return write_scene(editor, file, then);
                             editor.questions.push_back(
                                 {"Overwrite?",
                                  fmt::format("Something else has changed {} since it was loaded here.", name_of(file)),
                                  {{"Save as...", [&editor, then] { save_as(editor, then); }},
                                   {"Overwrite", [&editor, file, then] { write_scene(editor, file, then); }},
                                   {"Cancel"}}});
                         });
}

void save_as(Editor& editor, const std::function<void()>& then) {
    editor.file_request = {
        "Save as", {".toml"}, suggested_file(editor, ".toml"), true, [&editor, then](const fs::path& file) {
            write_scene(editor, file, then);
        }};
}

void save_image(Editor& editor) {
    const auto write = [&editor](const fs::path& file) {
        editor.renderer.capture([&editor, file](const std::shared_ptr<const Picture>& picture) {
            editor.workspace.run(
                [=, status = editor.renderer.status()](OpenScene& open) {
                    const Scene& scene = open.document().scene();
                    check_output(file, scene);
                    save_picture(plain_picture(picture->rows(), status->as_shown(scene.render)), file);
                },
                [&editor, file] { editor.tell("Saved " + file.filename().string()); });
        });
    };
    editor.file_request = {"Save image", kPictureExtensions, suggested_picture(editor), true, write};
}

void render_picture(Editor& editor, PixelWindow window, const std::optional<Framing>& framing) {
    apply_light_gains(editor);
    // Behind whatever is queued, so that the last edit counts.
    editor.workspace.run([](OpenScene&) {},
                         [&editor, window, framing] {
                             PictureOrder order{editor.scene(), window, framing};
                             if (editor.is_through_camera()) order.scene.render.camera = editor.view().name;
                             editor.start_render(std::move(order));
                         });
}

void render_animation(Editor& editor) {
    const auto start = [&editor](fs::path output) {
        if (!is_movie(output) && output.filename().string().find('#') == std::string::npos)
            output.replace_filename(output.stem().string() + "_####" + output.extension().string());
        apply_light_gains(editor);
        const auto order = std::make_shared<AnimationOrder>(AnimationOrder{{}, output});
        editor.workspace.run(
            [order](OpenScene& open) {
                check_output(order->output, open.document().scene());
                std::string folder = fs::temp_directory_path() / "blitray-XXXXXX";
                if (mkdtemp(folder.data()) == nullptr) throw Error({folder}, "cannot make this folder");
                order->scene_file = fs::path(folder) / "scene.toml";
                replace_file(order->scene_file, open.text_for(folder));
            },
            [&editor, order] { editor.start_render(*order); });
    };
    std::vector<std::string> extensions = kPictureExtensions;
    extensions.insert(extensions.begin(), ".mp4");
    editor.file_request = {"Render animation", extensions, suggested_file(editor, ".mp4"), true, start};
}

void save_render(Editor& editor) {
    const auto write = [&editor](const fs::path& file) {
        editor.workspace.run(
            [file, render = editor.final_render](OpenScene& open) {
                check_output(file, open.document().scene());
                render->save(file);
            },
            [&editor, file] { editor.tell("Saved " + file.filename().string()); });
    };
    const std::vector<std::string> outputs = lines_of(editor.scene().render.output);
    const bool has_own = !outputs.empty() && std::ranges::count(kPictureExtensions, extension_of(outputs[0])) > 0;
    editor.file_request = {"Save render", kPictureExtensions,
                           has_own ? scene_folder(editor) / fs::path(outputs[0]).filename() : suggested_picture(editor),
                           true, write};
}

void close_viewer(Editor& editor) {
    const auto close = [&editor] {
        editor.workspace.discard_edits();
        editor.is_closed = true;
    };
    if (editor.questions.empty()) once_saved_or_discarded(editor, close);
}

void offer_recovery(Editor& editor) {
    const std::vector<AbandonedEdits> all = abandoned_edits();
    if (all.empty()) return;
    const AbandonedEdits& newest = all.front();
    editor.questions.push_back({"Restore edits?",
                                fmt::format("The viewer ended with unsaved edits to {}.",
                                            newest.edits.source.empty() ? "a new scene" : newest.edits.source.string()),
                                {{"Restore",
                                  [&editor, newest] {
                                      editor.workspace.restore(
                                          newest, [&editor] { editor.tell("Restored the unsaved edits"); });
                                  }},
                                 {"Discard",
                                  [&editor, newest] {
                                      newest.discard();
                                      offer_recovery(editor);
                                  }},
                                 {"Later"}}});
}

}  // namespace blitray
