// glTF materials and their textures.
#pragma once

#include "formats/gltf/document.h"
#include "scene/scene.h"

namespace blitray {

// Adds materials to a scene as they are asked for, so that unused ones cost nothing.
class GltfMaterials {
public:
    GltfMaterials(GltfDocument& document, Scene& scene) : document_(document), scene_(scene) {}

    // Takes the index as it stands in the file. An absent one gives glTF's default material.
    Index material(const Json& index);

private:
    void read_specular_glossiness(const Json& glossy, SceneMaterial& material);
    SceneMaterial convert(const Json& material);
    void read_layers(const Json& extensions, SceneMaterial& material);
    void read_transmission(const Json& extensions, SceneMaterial& material);
    ColorInput color(const Json& owner, const std::string& name, vec3 fallback);
    ScalarInput share(const Json& owner, const std::string& name, float fallback, Channel channel);
    Index texture(const Json& info);
    void set_source(const Json& image, SceneTexture& texture);

    GltfDocument& document_;
    Scene& scene_;
    std::map<const Json*, Index> materials_;
    std::map<std::vector<float>, Index> textures_;  // by the texture's index and how it is laid out
    std::map<const Json*, std::shared_ptr<const Bytes>> embedded_;
};

}  // namespace blitray
