// A document that is tied to a file: opening, saving, and noticing what changes on disk.
#pragma once

#include "edit/document.h"
#include "formats/asset_cache.h"
#include "formats/load.h"

namespace blitray {

// A scene file that has no name yet.
struct SceneText {
    std::string text = "version = 1\n";
};

class OpenScene {
public:
    // A file of another format becomes the [import] of a new scene file, so it is never written to. There the
    // overrides become part of the text; in a scene file each holds, unsaved, until its key is edited.
    // `on_asset` hears of each file that is about to be read, from any thread.
    OpenScene(const std::filesystem::path& file, LoadOptions options, AssetReceiver on_asset = {});

    explicit OpenScene(const SceneText& unnamed, const LoadOptions& options = {});

    OpenScene(const OpenScene&) = delete;
    OpenScene& operator=(const OpenScene&) = delete;

    Document& document() { return *document_; }
    const Document& document() const { return *document_; }

    // As Document::edit, and ends the overrides of what is edited.
    void edit(const std::string& label, const std::function<void(Draft&)>& change);

    // Shows another frame, as an override.
    void show_frame(float frame);

    // A scene file for that folder, with the overrides in it.
    std::string text_for(const std::filesystem::path& folder);

    // The file that was opened or last saved to. Empty for a scene without a name.
    const std::filesystem::path& source() const { return source_; }
    bool has_own_file() const { return has_own_file_; }
    bool is_modified() const { return document_->text() != saved_text_; }
    const std::vector<Warning>& warnings() const { return warnings_; }

    // What the file held when it was last read or written.
    const std::string& saved_bytes() const { return saved_bytes_; }

    // Whether saving would overwrite somebody else's change.
    bool differs_on_disk() const;
    void assume_changed_on_disk() { saved_bytes_.push_back('\0'); }

    void save();
    void save_as(const std::filesystem::path& file);

    enum class Change { none, assets, file };

    // What has changed on disk, and has then stayed the same since the call before. Each change is told once.
    Change poll();

    // Takes the file's text, as a step that can be undone. If it does not load, this throws and keeps the scene.
    void reload_file();

private:
    Scene load(const std::string& text, const std::filesystem::path& file);
    void fold_overrides_in(const std::vector<Entry>& overrides);
    std::string encoded(const std::string& text) const;
    void remember(std::string bytes);

    AssetCache cache_;
    LoadOptions options_;
    AssetReceiver on_asset_;
    std::filesystem::path source_;
    bool has_own_file_ = false;
    std::string saved_bytes_;
    std::string saved_text_;
    std::vector<Warning> warnings_;
    FileStamps assets_;  // as the last load found them, whether it succeeded or not
    FileStamp own_stamp_;
    FileStamps last_poll_;
    std::optional<Document> document_;
};

}  // namespace blitray
