#include "scene/model.h"

#include "scene/fields.h"

namespace blitray {
namespace {

template <class T>
void adopt(std::vector<T>& list, NameIndex& names, T item, Index importer) {
    T& added = list[append_named(list, names, std::move(item))];
    added.imported_as = added.name;
    added.importer = importer;
}

}  // namespace

Model::Model(Scene model, const std::string& prefix, Index importer, Scene& scene, SceneNames& names)
    : nodes_(std::move(model.nodes)), lights_(std::move(model.lights)) {
    const auto first_texture = static_cast<Index>(scene.textures.size());
    const auto first_material = static_cast<Index>(scene.materials.size());
    const auto shift = [&](Index& texture) { texture += texture != kNone ? first_texture : 0; };
    for (SceneLight& light : lights_) shift(light.profile);
    for (SceneTexture& texture : model.textures) {
        texture.name = prefix + "/" + texture.name;
        for_each_texture(texture, shift);
        adopt(scene.textures, names.textures, std::move(texture), importer);
    }
    for (SceneMaterial& material : model.materials) {
        material.name = prefix + "/" + material.name;
        for_each_texture(material, shift);
        for (Index* part : {&material.first, &material.second}) *part += *part != kNone ? first_material : 0;
        adopt(scene.materials, names.materials, std::move(material), importer);
    }
    for (Node& node : nodes_) {
        if (node.imported_material != kNone) node.imported_material += first_material;
        own_name_bytes_ += node.name.size();
    }
}

void Model::renumber(std::span<const Index> materials, std::span<const Index> textures) {
    for (Node& node : nodes_) {
        if (node.imported_material != kNone) node.imported_material = materials[node.imported_material];
    }
    for (SceneLight& light : lights_) {
        if (light.profile != kNone) light.profile = textures[light.profile];
    }
}

void Model::instantiate(Index parent, Scene& scene, SceneNames& names) const {
    const auto first_node = static_cast<Index>(scene.nodes.size());
    const std::string prefix = scene.nodes[parent].name + "/";
    const auto adopted = [&](auto item) {
        item.name = prefix + item.name;
        item.parent = item.parent == kNone ? parent : item.parent + first_node;
        return item;
    };
    for (const Node& node : nodes_) adopt(scene.nodes, names.nodes, adopted(node), parent);
    for (const SceneLight& light : lights_) adopt(scene.lights, names.lights, adopted(light), parent);
}

}  // namespace blitray
