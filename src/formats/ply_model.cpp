// A PLY file as a scene, with a node for each of its textures.
#include <utility>

#include <fmt/format.h>

#include "formats/files.h"
#include "formats/inflate.h"
#include "formats/mention.h"
#include "formats/ply.h"

namespace blitray {

Scene import_ply(const std::filesystem::path& file, Loading& loading) {
    Bytes bytes = loading.read_bytes(file);
    if (is_gzipped(bytes)) bytes = inflate_bytes(bytes, {file.string()}, loading.budget);
    const bool utf16 = as_text(bytes).starts_with("\xff\xfe") || as_text(bytes).starts_with("\xfe\xff");
    const std::string converted = utf16 ? decode_text(bytes) : "";
    auto [whole, textures, triangle_textures] =
        parse_textured_ply(utf16 ? converted : as_text(bytes), file.string(), loading);

    // A face whose number names no texture goes without.
    const size_t texture_count = whole.uvs.empty() ? 0 : textures.size();
    std::map<size_t, std::vector<glm::uvec3>> by_texture;
    for (size_t i = 0; i < triangle_textures.size(); ++i)
        by_texture[std::min<size_t>(triangle_textures[i], texture_count)].push_back(whole.triangles[i]);
    if (by_texture.empty()) by_texture[0];
    for (size_t i = 0; i < textures.size(); ++i) {
        loading.note_asset(file.parent_path(), textures[i].name);
        if (i >= texture_count || !by_texture.contains(i))
            mention_ignored(loading.warnings, textures[i].origin, "a TextureFile that no face with UVs uses");
    }
    loading.budget.count(Cost::of_nodes(by_texture.size()), {file.string()});

    Scene scene;
    const Named named{file.stem().string(), {file.string()}};
    const Index parent = by_texture.size() > 1 ? append(scene.nodes, Node{named}) : kNone;
    for (auto& [number, triangles] : by_texture) {
        Node node{named, Shape::mesh, parent};
        if (parent != kNone) node.name += fmt::format("/{}", number);
        node.mesh = std::make_shared<Mesh>(parent == kNone ? std::exchange(whole, {})
                                                           : with_used_vertices(whole, std::move(triangles)));
        SceneMaterial material{{node.name, {}}};
        if (!node.mesh->colors.empty()) material.color = {vec3(1)};
        if (number < texture_count) {
            SceneTexture texture{{node.name, textures[number].origin}};
            texture.file = file.parent_path() / textures[number].name;
            material.color = {vec3(1), append(scene.textures, texture)};
        }
        node.imported_material = append(scene.materials, material);
        scene.nodes.push_back(node);
    }
    return scene;
}

}  // namespace blitray
