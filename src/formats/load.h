// From a file of any supported format to a scene that is ready to pack.
#pragma once

#include "formats/import_options.h"
#include "formats/loading.h"
#include "formats/toml/entries.h"
#include "scene/scene.h"

namespace blitray {

class AssetCache;

struct LoadOptions {
    ImportOptions import;
    std::vector<Entry> overrides;       // applied in order, after the file
    bool skip_stale_overrides = false;  // those of items that the scene no longer has
    AssetCache* cache = nullptr;        // with one, unused textures are decoded too, for an editor to show
    AssetReceiver on_asset{};
    std::optional<int> frame{};  // in place of the settings'
};

// Decodes the images, and adds a camera and a surround where the file has none.
Scene load_scene(const std::filesystem::path& file, const LoadOptions& options, Warnings& warnings);

// The same for the text of a scene file, as if it were in `file`.
Scene load_scene_text(const std::string& text, const std::filesystem::path& file, const LoadOptions& options,
                      Warnings& warnings);

// Warns if there is none.
std::string read_scene_text(const std::filesystem::path& file, Warnings& warnings);

// Throws if they are not for a file of this kind.
void check_import_options(const std::filesystem::path& file, const ImportOptions& options);

// What a file other than a scene file holds, with nothing added.
Scene import_model(const std::filesystem::path& file, const ImportOptions& options, Loading& loading);

}  // namespace blitray
