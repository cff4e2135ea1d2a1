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
    for (SceneTexture& texture : model.textures) {
        texture.name = prefix + "/" + texture.name;
        adopt(scene.textures, names.textures, std::move(texture), importer);
    }
    for (SceneMaterial& material : model.materials) {
        material.name = prefix + "/" + material.name;
        for_each_texture(material, [&](Index& texture) { texture += first_texture; });
        adopt(scene.materials, names.materials, std::move(material), importer);
    }
    for (Node& node : nodes_) {
        if (node.imported_material != kNone) node.imported_material += first_material;
        own_name_bytes_ += node.name.size();
    }
}

void Model::renumber_materials(std::span<const Index> new_indices) {
    for (Node& node : nodes_) {
        if (node.imported_material != kNone) node.imported_material = new_indices[node.imported_material];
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
