#include "formats/convert.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "formats/files.h"
#include "formats/images/image_file.h"
#include "formats/ply.h"
#include "formats/toml/scene_text.h"
#include "scene/fields.h"
#include "scene/hierarchy.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

std::string image_extension(std::string_view bytes, const fs::path& original) {
    if (bytes.starts_with("\x89PNG")) return ".png";
    if (bytes.starts_with("\xff\xd8")) return ".jpg";
    if (bytes.starts_with("RIFF")) return ".webp";
    for (const char* known : {".exr", ".hdr", ".pfm", ".tga", ".bmp"}) {
        if (extension_of(original) == known) return known;
    }
    return ".image";
}

class AssetFolder {
public:
    explicit AssetFolder(const fs::path& scene_file)
        : beside_(scene_file.parent_path()), name_(scene_file.stem().string() + "_files") {}

    // Writes each source once. Returns the path from the scene file.
    template <class Contents>
    fs::path add(const void* source, const std::string& wanted, Contents extension_and_contents) {
        fs::path& path = paths_[source];
        if (!path.empty()) return path;
        const auto [extension, contents] = extension_and_contents();
        // Names come from the scene, so all that a file system could read a meaning into is replaced.
        std::string stem = lower_case(wanted.substr(0, 60));
        std::replace_if(
            stem.begin(), stem.end(), [](char c) { return !(c >= 'a' && c <= 'z') && !(c >= '0' && c <= '9'); }, '_');
        path = name_ / (stems_.enter(stem, 0) + extension);
        std::error_code error;
        fs::create_directory(beside_ / name_, error);
        replace_file(beside_ / path, contents);
        return path;
    }

    // As it was encoded, if it came from a file.
    fs::path add_image(const Image& image, const std::string& name, const fs::path& file, const Bytes* embedded) {
        return add(&image, name, [&] {
            if (embedded == nullptr && file.empty()) {
                const bool is_float = image.format == BLITRAY_TEXELS_RGBA32F;
                return std::pair<std::string, std::string>(
                    is_float ? ".exr" : ".png", encode_image(image, is_float ? ImageFormat::exr : ImageFormat::png));
            }
            const std::string bytes(as_text(embedded != nullptr ? *embedded : read_bytes(file)));
            return std::pair(image_extension(bytes, file), bytes);
        });
    }

private:
    fs::path beside_;
    fs::path name_;
    NameIndex stems_{"file"};
    std::map<const void*, fs::path> paths_;
};

// Drops the textures that nothing uses, or whose image is missing.
void keep_usable_textures(Scene& scene) {
    std::vector<SceneTexture> kept;
    std::map<Index, Index> new_index;
    for (SceneMaterial& material : scene.materials) {
        for_each_texture(material, [&](Index& index) {
            const SceneTexture& texture = scene.textures[index];
            const auto [entry, is_new] = new_index.try_emplace(index, kNone);
            if (is_new && (texture.pattern != Pattern::image || texture.image != nullptr))
                entry->second = append(kept, texture);
            index = entry->second;
        });
    }
    scene.textures = std::move(kept);
}

// Imported materials become given ones. Those pass down to descendants, so each surface names its own.
void spell_out_materials(Scene& scene) {
    const std::vector<Placement> placements = place_nodes(scene);
    Index plain = kNone;
    for (size_t i = 0; i < scene.nodes.size(); ++i) {
        Node& node = scene.nodes[i];
        if (!has_surface(node)) node.shape = Shape::group;
        node.material = has_surface(node) ? material_of(node, placements[i]) : kNone;
        if (!has_surface(node) || node.material != kNone) continue;
        if (plain == kNone) plain = append(scene.materials, {{"default", {}}});
        node.material = plain;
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

void convert_scene(Scene scene, const fs::path& file) {
    keep_usable_textures(scene);
    spell_out_materials(scene);
    make_names_plain(scene);

    AssetFolder assets(file);
    for (SceneTexture& texture : scene.textures) {
        texture.file = texture.pattern == Pattern::image
                           ? assets.add_image(*texture.image, texture.name, texture.file, texture.embedded.get())
                           : "";
    }
    Environment& environment = scene.environment;
    environment.file = environment.type == EnvironmentType::image
                           ? assets.add_image(*environment.image, "environment", environment.file, nullptr)
                           : "";
    for (Node& node : scene.nodes) {
        node.scene = node.variant = "";
        node.file = node.shape == Shape::mesh ? assets.add(node.mesh.get(), node.name,
                                                           [&] { return std::pair(".ply", encode_ply(*node.mesh)); })
                                              : "";
    }
    replace_file(file, scene_text(std::move(scene)));
}

}  // namespace blitray
