#include "formats/gltf/materials.h"
#include "kernels/shading/fresnel.h"

#include <fmt/format.h>
#include <glm/trigonometric.hpp>
#include "scene/node_table.h"

namespace blitray {
namespace {

Wrap wrap_mode(const Json& mode) {
    if (mode.count() == 33071) return Wrap::clamp;
    return mode.count() == 33648 ? Wrap::mirror : Wrap::repeat;
}

// All else is for readers that lack the extension.
SceneMaterial unlit(const SceneMaterial& fallback) {
    SceneMaterial material{static_cast<const Named&>(fallback)};
    material.unlit = true;
    material.color = fallback.color;
    material.roughness = fallback.roughness;
    material.metallic = fallback.metallic;
    material.hide_back = fallback.hide_back;
    return material;
}

}  // namespace

void GltfMaterials::set_source(const Json& image, SceneTexture& texture) {
    const Json& uri = image["uri"];
    texture.origin = (uri ? uri : image).location();
    texture.name = image["name"].text();
    image["mimeType"].pass_over();
    if (uri && !is_data_uri(uri)) {
        texture.file = document_.file().parent_path() / uri_to_path(uri.text());
        if (texture.name.empty()) texture.name = texture.file.stem().string();
        return;
    }
    std::shared_ptr<const Bytes>& bytes = embedded_[&image];
    if (bytes == nullptr && uri) bytes = std::make_shared<Bytes>(decode_data_uri(uri));
    if (bytes == nullptr) {
        const std::span<const uint8_t> view = document_.view_bytes(image.required("bufferView"));
        document_.budget().spend(Cost::of_bytes(view.size()), image.location());
        bytes = std::make_shared<Bytes>(view.begin(), view.end());
    }
    texture.embedded = bytes;
}

Index GltfMaterials::texture(const Json& info) {
    if (!info) return kNone;
    const Json& root = document_.root();
    const size_t index = info.required("index").index_into(root["textures"], "texture");
    const Json& described = root["textures"].items()[index].chosen();
    const Json& webp = described["extensions"]["EXT_texture_webp"]["source"];
    const Json& source = webp ? webp : described["source"];
    described["source"].pass_over();
    if (!source) {
        described.pass_over();
        info.pass_over();
        document_.warnings().add_missing(described.location(),
                                         "a texture has no PNG, JPEG or WebP image, and is left out");
        return kNone;
    }

    SceneTexture texture;
    const Json& transform = info["extensions"]["KHR_texture_transform"];
    texture.scale = transform["scale"].numbers(vec2(1));
    texture.offset = transform["offset"].numbers(vec2(0));
    texture.rotate = glm::degrees(transform["rotation"].number(0));
    const size_t uv_set = transform["texCoord"].count(info["texCoord"].count());
    texture.uv_set = static_cast<int>(std::min<size_t>(uv_set, 255));

    const auto [entry, is_new] =
        textures_.try_emplace({static_cast<float>(index), texture.scale.x, texture.scale.y, texture.offset.x,
                               texture.offset.y, texture.rotate, static_cast<float>(texture.uv_set)});
    if (!is_new) return entry->second;
    if (described["sampler"]) {
        const Json& sampler = described["sampler"].element_of(root["samplers"], "sampler");
        texture.wrap_u = wrap_mode(sampler["wrapS"]);
        texture.wrap_v = wrap_mode(sampler["wrapT"]);
        sampler["minFilter"].pass_over();
        if (sampler["magFilter"].count() == 9728) texture.filter = TextureFilter::nearest;
    }
    set_source(source.element_of(root["images"], "image"), texture);
    return entry->second = append(scene_.textures, std::move(texture));
}

ColorInput GltfMaterials::color(const Json& owner, const std::string& name, vec3 fallback) {
    return {glm::max(owner[name + "Factor"].numbers(fallback), 0.0f), texture(owner[name + "Texture"])};
}

ScalarInput GltfMaterials::share(const Json& owner, const std::string& name, float fallback, Channel channel) {
    const Index map = texture(owner[name + "Texture"]);
    return {saturate(owner[name + "Factor"].number(fallback)), map, map == kNone ? Channel::by_use : channel};
}

void GltfMaterials::read_layers(const Json& extensions, SceneMaterial& m) {
    const Json& specular = extensions["KHR_materials_specular"];
    m.specular = share(specular, "specular", 1, Channel::alpha);
    m.specular_color = color(specular, "specularColor", vec3(1));

    const Json& coat = extensions["KHR_materials_clearcoat"];
    m.coat = share(coat, "clearcoat", 0, Channel::red);
    m.coat_roughness = share(coat, "clearcoatRoughness", 0, Channel::green);
    m.coat_normal = texture(coat["clearcoatNormalTexture"]);
    m.coat_normal_scale = coat["clearcoatNormalTexture"]["scale"].number(1);

    if (const Json& sheen = extensions["KHR_materials_sheen"]) {
        m.sheen = color(sheen, "sheenColor", vec3(0));
        m.sheen.factor = glm::min(m.sheen.factor, 1.0f);
        m.sheen_roughness = share(sheen, "sheenRoughness", 0, Channel::alpha);
    }
    if (const Json& anisotropy = extensions["KHR_materials_anisotropy"]) {
        m.anisotropy_direction = texture(anisotropy["anisotropyTexture"]);
        m.anisotropy = {saturate(anisotropy["anisotropyStrength"].number(0)), m.anisotropy_direction, Channel::blue};
        m.anisotropy_rotation = glm::degrees(anisotropy["anisotropyRotation"].number(0));
    }
    if (const Json& film = extensions["KHR_materials_iridescence"]) {
        m.iridescence = share(film, "iridescence", 0, Channel::red);
        m.iridescence_ior.factor = clamp(film["iridescenceIor"].number(1.3f), 1, 6);
        m.iridescence_thinnest = clamp(film["iridescenceThicknessMinimum"].number(100), 0, 3000);
        m.iridescence_thickness = {clamp(film["iridescenceThicknessMaximum"].number(400), 0, 3000),
                                   texture(film["iridescenceThicknessTexture"]), Channel::green};
        // A factor of zero would drop the texture, which may run from the minimum down to it.
        if (m.iridescence_thickness.texture != kNone)
            m.iridescence_thickness.factor = max(m.iridescence_thickness.factor, 1e-3f);
    }
}

void GltfMaterials::read_transmission(const Json& extensions, SceneMaterial& m) {
    // An index of 0 stands for an infinite one.
    const float ior = extensions["KHR_materials_ior"]["ior"].number(1.5f);
    m.ior.factor = ior == 0 ? 6 : clamp(ior, 1, 6);
    m.transmission = share(extensions["KHR_materials_transmission"], "transmission", 0, Channel::red);
    // An opaque surface gets the head-on reflectance of a higher index from its tint.
    if ((ior == 0 || ior > 6) && m.transmission.factor == 0) {
        m.ior.factor = 1.5f;
        m.specular_color.factor *= (ior == 0 ? 1 : normal_reflectance(ior)) / normal_reflectance(m.ior.factor);
        m.specular_color.factor = glm::min(m.specular_color.factor, 1e15f);
    } else if (m.ior.factor != ior) {
        document_.warnings().add(extensions["KHR_materials_ior"].location(),
                                 "an index of refraction is kept between 1 and 6");
    }
    m.dispersion = clamp(extensions["KHR_materials_dispersion"]["dispersion"].number(0), 0, 100);

    const Json& diffuse = extensions["KHR_materials_diffuse_transmission"];
    m.diffuse_transmission = share(diffuse, "diffuseTransmission", 0, Channel::alpha);
    m.diffuse_transmission_color = color(diffuse, "diffuseTransmissionColor", vec3(1));
    m.diffuse_transmission_color.factor = glm::min(m.diffuse_transmission_color.factor, 1.0f);

    // Rays measure the real thickness, so its factor only says whether there is a volume.
    const Json& volume = extensions["KHR_materials_volume"];
    const bool solid = volume["thicknessFactor"].number(0) > 0;
    for (const char* key : {"thicknessTexture", "attenuationColor", "attenuationDistance"}) volume[key].pass_over();
    m.thin = !solid && m.transmission.factor > 0;
    if (solid && volume["attenuationDistance"].number(0) > 0) {
        m.attenuation_color = glm::clamp(volume["attenuationColor"].numbers(vec3(1)), 0.0f, 1.0f);
        m.attenuation_distance = clamp(volume["attenuationDistance"].number(0), 1e-12f, 1e12f);
    }
}

// Its specular colour is the reflectance head-on, and its diffuse colour gives way to that as an opaque base's does.
void GltfMaterials::read_specular_glossiness(const Json& glossy, SceneMaterial& m) {
    const Index map = texture(glossy["specularGlossinessTexture"]);
    const float glossiness = saturate(glossy["glossinessFactor"].number(1));
    m.specular_color = {glm::clamp(glossy["specularFactor"].numbers(vec3(1)), 0.0f, 1.0f) / 0.04f, map};
    m.roughness = {1 - glossiness};
    if (map == kNone) return;
    m.roughness = {1, add_node(scene_, {m.name + ".roughness", m.origin}, NodeType::math,
                               {{"operation", std::string("subtract")},
                                {"a", ScalarInput{1}},
                                {"b", ScalarInput{glossiness, map, Channel::alpha}}})};
}

SceneMaterial GltfMaterials::convert(const Json& material) {
    SceneMaterial m;
    m.name = material["name"].text(material ? "" : "default");
    m.origin = material.location();
    const Json& extensions = material["extensions"];
    const Json& pbr = material["pbrMetallicRoughness"];
    const Json& glossy = extensions["KHR_materials_pbrSpecularGlossiness"];
    const vec4 base =
        glm::clamp((glossy ? glossy["diffuseFactor"] : pbr["baseColorFactor"]).numbers(vec4(1)), 0.0f, 1.0f);
    m.color = {vec3(base), texture(glossy ? glossy["diffuseTexture"] : pbr["baseColorTexture"])};
    read_layers(extensions, m);
    read_transmission(extensions, m);
    if (glossy) {
        pbr.pass_over();  // it is for readers that lack the extension
        read_specular_glossiness(glossy, m);
    } else {
        const Index packed = texture(pbr["metallicRoughnessTexture"]);
        m.roughness = {saturate(pbr["roughnessFactor"].number(1)), packed, Channel::green};
        m.metallic = {saturate(pbr["metallicFactor"].number(1)), packed, Channel::blue};
    }

    m.normal = texture(material["normalTexture"]);
    m.normal_scale = material["normalTexture"]["scale"].number(1);
    m.emission = color(material, "emissive", vec3(0));
    m.emission_strength = clamp(extensions["KHR_materials_emissive_strength"]["emissiveStrength"].number(1), 0, 1e12f);
    m.hide_back = material && !material["doubleSided"].flag(false);
    m.emit_both_sides = !m.hide_back && m.emission.factor != vec3(0);
    material["occlusionTexture"].pass_over();  // rays find that out themselves
    material["alphaCutoff"].pass_over();
    extensions["KHR_materials_unlit"].pass_over();
    if (extensions["KHR_materials_unlit"]) m = unlit(m);

    const std::string_view mode = material["alphaMode"].text("OPAQUE");
    if (mode == "MASK" || mode == "BLEND") {
        m.alpha = {base.w};
        m.alpha_mode = mode == "MASK" ? AlphaMode::mask : AlphaMode::blend;
        m.alpha_cutoff = max(material["alphaCutoff"].number(0.5f), 0);
    } else if (mode != "OPAQUE") {
        material["alphaMode"].refuse(
            fmt::format("unknown alpha mode '{}'{}", mode, suggestion(mode, {"OPAQUE", "MASK", "BLEND"})));
    }
    return m;
}

Index GltfMaterials::material(const Json& index) {
    static const Json absent;
    const Json& material = index ? index.element_of(document_.root()["materials"], "material") : absent;
    const auto [entry, is_new] = materials_.try_emplace(&material);
    if (is_new) entry->second = append(scene_.materials, convert(material));
    return entry->second;
}

}  // namespace blitray
