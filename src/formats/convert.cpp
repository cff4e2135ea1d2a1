#include "formats/convert.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "edit/toml_outline.h"
#include "formats/file_claims.h"
#include "formats/images/image_file.h"
#include "formats/output_file.h"
#include "formats/ply.h"
#include "formats/toml/entries.h"
#include "formats/toml/scene_text.h"
#include "scene/fields.h"
#include "scene/hierarchy.h"
#include "scene/key_advice.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

std::string image_extension(std::string_view bytes, const fs::path& original) {
    if (bytes.starts_with("\x89PNG")) return ".png";
    if (bytes.starts_with("\xff\xd8")) return ".jpg";
    if (bytes.starts_with("RIFF")) return ".webp";
    for (const char* known : {".exr", ".hdr", ".pfm", ".tga", ".bmp", ".ies"}) {
        if (extension_of(original) == known) return known;
    }
    return ".image";
}

// A scene file is UTF-8, so it could not name a folder whose name is not.
fs::path asset_folder_name(const fs::path& scene_file) { return as_utf8(scene_file.stem().string()) + "_files"; }

// The files that an earlier conversion names, from its folder. Nothing if the file is not one.
std::optional<std::set<fs::path>> assets_of_conversion(const fs::path& file) {
    std::set<fs::path> assets;
    if (stamp_of(file).size == 0 || is_stream(file)) return assets;
    const std::string text = read_text(file);
    if (!text.starts_with("version = ") || text.find("\n[environment]\ntype = ") == std::string::npos)
        return std::nullopt;
    try {
        Warnings ignored;
        for (const Entry& entry : parse_scene_file(text, file.string(), ignored)) {
            const Assignment* named = entry.find("file");
            if (named == nullptr || named->value.as<std::string>() == nullptr) continue;
            const fs::path asset = *named->value.as<std::string>();
            if (entry.section == Section::import || !asset.parent_path().native().ends_with("_files"))
                return std::nullopt;
            assets.insert(asset);
        }
    } catch (const Error&) {
        return std::nullopt;
    }
    return TomlOutline(text).comments().empty() ? std::optional(assets) : std::nullopt;
}

// Takes the assets, and then names and writes them.
class AssetFolder {
public:
    AssetFolder(const fs::path& scene_file, FileClaims claims)
        : scene_file_(scene_file),
          claims_(std::move(claims)),
          earlier_(assets_of_conversion(scene_file).value_or(std::set<fs::path>())) {}

    // `file` becomes the path from the scene file. An image is kept as it was encoded, if it came from a file.
    void add_image(const Image& image, const std::string& name, const Bytes* embedded, fs::path& file) {
        Asset& asset = asset_of(&image, name, file);
        if (!asset.extension.empty()) return;
        if (embedded == nullptr && file.empty()) {
            const bool is_float = image.format == kTexelsRgba32f;
            asset.extension = is_float ? ".exr" : ".png";
            asset.contents = encode_image(image, is_float ? ImageFormat::exr : ImageFormat::png);
        } else {
            asset.contents = embedded != nullptr ? as_text(*embedded) : as_text(read_bytes(file));
            asset.extension = image_extension(asset.contents, file);
        }
    }

    void add_grid(SceneTexture& texture) {
        Asset& asset = asset_of(texture.voxels.get(), texture.name, texture.file);
        if (asset.extension.empty()) asset.contents = as_text(bricks_of(*texture.voxels));
        asset.extension = ".bricks";
        texture.grid.clear();
    }

    void add_mesh(const Mesh& mesh, const std::string& name, fs::path& file) {
        Asset& asset = asset_of(&mesh, name, file);
        asset.extension = ".ply";
        asset.mesh = &mesh;
    }

    void write() {
        for (Asset& asset : assets_) {
            const std::string contents = asset.mesh != nullptr ? encode_ply(*asset.mesh) : std::move(asset.contents);
            const fs::path path = store(asset, contents);
            for (fs::path* user : asset.users) *user = path;
        }
    }

private:
    struct Asset {
        std::string stem, extension, contents;
        const Mesh* mesh;
        std::vector<fs::path*> users;
    };

    Asset& asset_of(const void* source, const std::string& name, fs::path& user) {
        const auto [entry, is_new] = indices_.try_emplace(source, assets_.size());
        if (is_new) assets_.push_back({lower_case(name_for_file(name)), "", "", nullptr, {}});
        assets_[entry->second].users.push_back(&user);
        return assets_[entry->second];
    }

    // What was changed after the scene file was written is the user's work.
    bool is_left_from_earlier(const fs::path& path) const {
        std::error_code error;
        const fs::path file = scene_file_.parent_path() / path;
        return earlier_.contains(path) && fs::is_regular_file(fs::symlink_status(file, error)) &&
               fs::last_write_time(file, error) <= fs::last_write_time(scene_file_, error);
    }

    fs::path store(const Asset& asset, const std::string& contents) {
        while (true) {
            fs::path path = asset_folder_name(scene_file_) / (stems_.enter(asset.stem, 0) + asset.extension);
            const fs::path file = scene_file_.parent_path() / path;
            const FileStamp stamp = stamp_of(file);
            if (stamp.size == std::ssize(contents) && fs::is_regular_file(file) &&
                as_text(read_bytes(file)) == contents)
                return path;
            const bool is_there = fs::exists(fs::symlink_status(file));
            if (is_there && !is_left_from_earlier(path)) continue;
            if (!claims_.conflict_over(file).empty()) continue;
            replace_file(file, contents);
            return path;
        }
    }

    fs::path scene_file_;
    FileClaims claims_;
    std::set<fs::path> earlier_;
    NameIndex stems_{"file"};
    std::map<const void*, size_t> indices_;
    std::vector<Asset> assets_;
};

// Drops the textures that nothing uses, or whose image is missing.
void keep_usable_textures(Scene& scene) {
    std::set<Item> unusable;
    for (Index i = 0; i < std::ssize(scene.textures); ++i) unusable.insert({Section::texture, i});
    for_each_used_texture(scene, [&](Index index, const std::string& /*user*/) {
        const SceneTexture& texture = scene.textures[index];
        if (texture.pattern != Pattern::image || texture.is_loaded()) unusable.erase({Section::texture, index});
    });
    erase_items(scene, unusable);
}

// Imported materials become given ones. Those pass down to descendants, so each surface names its own.
void spell_out_materials(Scene& scene) {
    std::vector<Placement> placements = place_nodes(scene);
    Index plain = kNone;
    for (size_t i = 0; i < scene.nodes.size(); ++i) {
        Node& node = scene.nodes[i];
        if (!has_surface(node)) node.shape = Shape::group;
        placements[i].stand_in = kNone;
        node.material = has_surface(node) ? material_of(node, placements[i]) : kNone;
        node.imported_material = kNone;
        if (!has_surface(node) || node.material != kNone) continue;
        if (plain == kNone) plain = append(scene.materials, {{"default", {}}});
        node.material = plain;
    }
}

// They would be warned of, once they are a scene file's own. Dropping one may leave its parent empty.
void drop_idle_imports(Scene& scene) {
    constexpr int kMostRounds = 8;
    for (int round = 0; round < kMostRounds; ++round) {
        std::set<Item> idle;
        for (const Item item : idle_items(scene)) {
            if (named(scene, item).table == nullptr) idle.insert(item);
        }
        if (idle.empty()) return;
        erase_items(scene, idle);
    }
}

// The file would number them afresh, and make an instance of each part of a model.
void spell_out_instances(Scene& scene) {
    const std::vector<Placement> placements = place_nodes(scene);
    std::vector<int> surfaces(scene.nodes.size());
    for (size_t i = 0; i < scene.nodes.size(); ++i)
        surfaces[placements[i].instance] += has_surface(scene.nodes[i]) ? 1 : 0;
    for (Index i = 0; i < std::ssize(scene.nodes); ++i) {
        Node& node = scene.nodes[i];
        const bool would_change = node.serial != 0 && (node.serial != i + 1 || !has_surface(node));
        if (surfaces[i] > 1 || (surfaces[i] == 1 && would_change)) node.instance_id = placements[i].instance_id;
    }
}

// A slash would mark a name as that of an imported item.
void make_names_plain(Scene& scene) {
    const auto clean = [](auto& items) {
        for (Named& item : items) std::replace(item.name.begin(), item.name.end(), '/', '.');
    };
    const auto camera = std::find_if(scene.cameras.begin(), scene.cameras.end(),
                                     [&](const Named& c) { return c.name == scene.render.camera; });
    clean(scene.textures);
    clean(scene.materials);
    clean(scene.nodes);
    clean(scene.cameras);
    clean(scene.lights);
    const SceneNames distinct(scene);
    if (camera != scene.cameras.end()) scene.render.camera = camera->name;
}

}  // namespace

void check_scene_file_name(const fs::path& file) {
    if (extension_of(file) != ".toml") throw Error({file.string()}, "a scene file's name must end in .toml");
}

bool is_written_by_hand(const fs::path& file) { return !assets_of_conversion(file); }

void convert_scene(Scene scene, const fs::path& file) {
    keep_usable_textures(scene);
    spell_out_materials(scene);
    spell_out_instances(scene);
    drop_idle_imports(scene);
    make_names_plain(scene);

    FileClaims claims(scene);
    claims.add_input(file, "the scene");
    const fs::path folder = file.parent_path() / asset_folder_name(file);
    // Or no name in it would ever be free.
    if (!fs::is_directory(folder) && !claims.conflict_over(folder).empty()) claims.add_output(folder, "the assets");
    AssetFolder assets(file, std::move(claims));
    for (SceneTexture& texture : scene.textures) {
        if (texture.pattern != Pattern::image) texture.file.clear();
        if (texture.pattern == Pattern::image && texture.voxels != nullptr) assets.add_grid(texture);
        if (texture.pattern == Pattern::image && texture.voxels == nullptr)
            assets.add_image(*texture.image, texture.name, texture.embedded.get(), texture.file);
    }
    Environment& environment = scene.environment;
    if (environment.type != EnvironmentType::image) environment.file.clear();
    if (environment.type == EnvironmentType::image)
        assets.add_image(*environment.image, "environment", nullptr, environment.file);
    for (Node& node : scene.nodes) {
        node.file = node.scene = node.variant = "";
        if (node.shape == Shape::mesh) assets.add_mesh(*node.mesh, node.name, node.file);
    }
    assets.write();
    replace_file(file, scene_text(std::move(scene)));
}

}  // namespace blitray
