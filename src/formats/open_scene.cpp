#include "formats/open_scene.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "formats/convert.h"
#include "formats/file_claims.h"
#include "formats/output_file.h"
#include "scene/cameras.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

std::string import_text(const fs::path& file, const ImportOptions& options) {
    std::string text =
        fmt::format("version = {}\n\n[import]\nfile = {}\n", kSceneFormatVersion, quote(file.filename().string()));
    if (!options.scene.empty()) text += fmt::format("scene = {}\n", quote(options.scene));
    if (!options.variant.empty()) text += fmt::format("variant = {}\n", quote(options.variant));
    if (!options.define.empty()) text += fmt::format("define = {}\n", quote(options.define));
    return text;
}

bool sets_frame(const Entry& entry) { return entry.section == Section::render && entry.find("frame") != nullptr; }

bool overrides_key(const Entry& entry, const Scene& scene, Item item, const std::string& key) {
    if ((entry.section == Section::collider ? Section::node : entry.section) != item.section) return false;
    // The environment's keys imply its type.
    if (item.section == Section::environment && (key == "type" || key == "file")) return true;
    if (entry.find(key) == nullptr) return false;
    return is_single(item.section) || entry.name == named(scene, item).name ||
           (entry.name.empty() && item.index == active_camera(scene));
}

}  // namespace

OpenScene::OpenScene(const fs::path& file, LoadOptions options, AssetReceiver on_asset)
    : options_(std::move(options)),
      on_asset_(std::move(on_asset)),
      source_(fs::absolute(file)),
      has_own_file_(extension_of(file) == ".toml") {
    const auto loader = [this](const std::string& text, const fs::path& as) { return load(text, as); };
    if (has_own_file_) {
        check_import_options(file, options_.import);
        own_stamp_ = stamp_of(source_);
        remember(std::string(as_text(read_bytes(file))));
        document_.emplace(saved_text_, source_, loader);
    } else {
        // So that an error names the file itself.
        Warnings told_later;
        Loading loading(told_later, on_asset_);
        cache_.model(source_, options_.import, loading);
        const std::vector<Entry> overrides = std::exchange(options_.overrides, {});
        document_.emplace(import_text(source_, options_.import), source_.string() + " (edits)", loader);
        if (!overrides.empty()) fold_overrides_in(overrides);
        saved_text_ = document_->text();
    }
    options_.skip_stale_overrides = true;
}

OpenScene::OpenScene(const SceneText& unnamed, const LoadOptions& options) {
    document_.emplace(unnamed.text, fs::absolute("untitled"),
                      [this](const std::string& text, const fs::path& as) { return load(text, as); });
    if (!options.overrides.empty()) fold_overrides_in(options.overrides);
    saved_text_ = document_->text();
}

void OpenScene::fold_overrides_in(const std::vector<Entry>& overrides) {
    options_.overrides = overrides;
    const Scene wanted = load(document_->text(), document_->file());
    options_.overrides.clear();
    document_->edit("", [&](Draft& draft) {
        for (const FieldEdit& edit : differences(draft.scene(), wanted)) draft.set(edit);
    });
    document_->forget_history();
}

Scene OpenScene::load(const std::string& text, const fs::path& file) {
    std::vector<Warning> heard;
    FileStamps stamps;
    Warnings warnings([&](const Warning& warning) { heard.push_back(warning); });
    LoadOptions options = options_;
    options.cache = &cache_;
    options.on_asset = [&](const fs::path& asset) {
        assets_[asset] = stamps.try_emplace(asset, stamp_of(asset)).first->second;
        if (on_asset_) on_asset_(asset);
    };
    Scene scene = load_scene_text(text, file, options, warnings);
    cache_.finish_load();
    warnings_ = std::move(heard);
    assets_ = std::move(stamps);
    return scene;
}

void OpenScene::edit(const std::string& label, const std::function<void(Draft&)>& change) {
    const std::vector<Entry> before = options_.overrides;
    try {
        document_->edit(label, [&](Draft& draft) {
            change(draft);
            for (const auto& set : draft.keys_set()) {
                std::erase_if(options_.overrides, [&](const Entry& entry) {
                    return overrides_key(entry, draft.scene(), set.first, set.second);
                });
            }
        });
    } catch (...) {
        options_.overrides = before;
        throw;
    }
}

void OpenScene::show_frame(float frame) {
    std::erase_if(options_.overrides, sets_frame);
    options_.overrides.push_back({Section::render, "", {}, {{"frame", {}, {double{frame}, {}}}}});
    document_->reload();
}

std::string OpenScene::text_for(const fs::path& folder) {
    Warnings told_before;
    const fs::path& file = document_->file();
    // At the same frame, or what is animated would count as overridden.
    LoadOptions options{{}, options_.overrides, false, &cache_};
    std::erase_if(options.overrides, std::not_fn(sets_frame));
    const Scene plain = load_scene_text(document_->text(), file, options, told_before);
    Draft draft(document_->text(), plain, file.parent_path());
    for (const FieldEdit& edit : differences(plain, document_->scene())) draft.set(edit);
    if (!options.overrides.empty()) draft.set({Section::render, 0}, "frame", fmt::to_string(plain.render.frame));
    return rebase_paths(draft.finish(), file.parent_path(), folder);
}

void OpenScene::remember(std::string bytes) {
    saved_bytes_ = std::move(bytes);
    saved_text_ = decode_text({saved_bytes_.begin(), saved_bytes_.end()});
}

std::string OpenScene::encoded(const std::string& text) const { return encode_text_like(saved_bytes_, text); }

bool OpenScene::differs_on_disk() const {
    return has_own_file_ && stamp_of(source_) != FileStamp{} && as_text(read_bytes(source_)) != saved_bytes_;
}

void OpenScene::save() { save_as(source_); }

void OpenScene::save_as(const fs::path& file) {
    check_scene_file_name(file);
    const fs::path target = fs::absolute(file);
    check_scene_output(file, document_->scene(), has_own_file_ ? source_ : fs::path());
    std::string bytes = encoded(rebase_paths(document_->text(), document_->file().parent_path(), target.parent_path()));
    replace_file(target, bytes);
    if (target != document_->file()) document_->move_to(target);
    source_ = target;
    has_own_file_ = true;
    remember(std::move(bytes));
}

OpenScene::Change OpenScene::poll() {
    const FileStamps assets = restamped(assets_);
    FileStamps all = assets;
    const FileStamp own = has_own_file_ ? all[source_] = stamp_of(source_) : own_stamp_;
    if (std::exchange(last_poll_, all) != all) return Change::none;
    // Between the two halves of a save by renaming, there is no file.
    if (own != own_stamp_ && own != FileStamp{}) {
        own_stamp_ = own;
        return Change::file;
    }
    return std::exchange(assets_, assets) != assets ? Change::assets : Change::none;
}

void OpenScene::reload_file() {
    const Bytes bytes = read_bytes(source_);
    document_->replace_text("change on disk", decode_text(bytes));
    remember(std::string(as_text(bytes)));
}

}  // namespace blitray
