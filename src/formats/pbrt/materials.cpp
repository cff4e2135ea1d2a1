#include "formats/pbrt/materials.h"

#include <fmt/format.h>

#include "scene/spectrum.h"

namespace blitray {
namespace {

std::optional<vec3> named_spectrum(const std::string& name) {
    // At 587.6 nm.
    static const std::map<std::string, float> glasses = {
        {"glass-BK7", 1.5168f}, {"glass-BAF10", 1.67f}, {"glass-FK51A", 1.4866f}, {"glass-LASF9", 1.8503f},
        {"glass-F5", 1.6727f},  {"glass-F10", 1.7283f}, {"glass-F11", 1.7847f}};
    if (glasses.contains(name)) return vec3(glasses.at(name));
    if (name == "stdillum-A") return blackbody_color(2856);
    if (name == "stdillum-D50") return blackbody_color(5003) / blackbody_color(6504);
    if (name == "stdillum-D65") return vec3(1);
    SceneMaterial metal;
    if (!name.starts_with("metal-") || !set_named_conductor(metal, name.substr(6, name.rfind('-') - 6)))
        return std::nullopt;
    return name.ends_with("-k") ? metal.conductor_k : metal.conductor_eta;
}

}  // namespace

vec3 PbrtMaterials::spectrum(const Parameter& parameter, bool is_reflectance) const {
    const std::vector<double>& numbers = parameter.numbers;
    if (parameter.type == "blackbody") {
        if (numbers.empty() || numbers[0] <= 0) parameter.refuse("a temperature above 0");
        return blackbody_color(min(static_cast<float>(numbers[0]), 1e6f));
    }
    if (parameter.type != "spectrum") {
        if (numbers.size() != 1 && numbers.size() != 3) parameter.refuse("a number, a colour or a spectrum");
        return limited({numbers.size() == 1 ? vec3(static_cast<float>(numbers[0]))
                                            : vec3(numbers[0], numbers[1], numbers[2])},
                       1e15f)
            .factor;
    }
    Parameter sampled = parameter;
    if (!parameter.texts.empty()) {
        const std::string& name = parameter.texts[0];
        if (const std::optional<vec3> known = named_spectrum(name)) return *known;
        if (name.starts_with("metal-") || name.starts_with("stdillum-") || name.starts_with("illum-")) {
            assembly_.warnings.add(parameter.location,
                                   fmt::format("the spectrum '{}' is not known, and is taken as 1", name));
            return vec3(1);
        }
        sampled.numbers =
            read_spectrum_file(assembly_.loading.require_asset(folder_, name, parameter.location), assembly_.loading);
    }
    const vec3 color = limited({sampled_spectrum_color(sampled, is_reflectance)}, 1e15f).factor;
    return is_reflectance ? color : color / max(luminance(color), 1e-20f);
}

ColorInput PbrtMaterials::input(const Parameters& parameters, std::string_view name, float fallback) const {
    const Parameter* parameter = parameters.find(name);
    if (parameter == nullptr) return {vec3(fallback)};
    if (parameter->type == "texture")
        return find_named(textures_, parameters.text(name), "texture", parameter->location);
    return {spectrum(*parameter, true)};
}

vec3 PbrtMaterials::constant(const Parameters& parameters, std::string_view name, float fallback) const {
    const ColorInput value = input(parameters, name, fallback);
    if (value.texture == kNone) return value.factor;
    assembly_.warnings.add(parameters.find(name)->location, fmt::format("a texture on '{}' is ignored", name));
    return vec3(fallback);
}

vec3 PbrtMaterials::radiance(const Parameters& parameters, std::string_view name) const {
    const Parameter* parameter = parameters.find(name);
    return parameter == nullptr ? vec3(1) : spectrum(*parameter, false);
}

Index PbrtMaterials::add_image(const Parameters& parameters, std::string_view name, ColorSpace color_space) {
    if (parameters.find(name) == nullptr) return kNone;
    SceneTexture texture;
    texture.file = folder_ / parameters.text(name);
    texture.name = texture.file.stem().string();
    texture.origin = parameters.find(name)->location;
    texture.color_space = color_space;
    return append(assembly_.scene.textures, std::move(texture));
}

ColorInput PbrtMaterials::read_texture(const Named& named, const std::string& type, const Parameters& p) {
    const auto approximated = [&](std::string_view how, WarningKind kind = WarningKind::of_caller()) {
        assembly_.warnings.add(named.origin, fmt::format("a '{}' texture is {}", type, how), kind);
    };
    if (type == "constant") return input(p, "value", 1);
    if (type == "scale") {
        const ColorInput a = input(p, "tex", 1);
        const ColorInput b = input(p, "scale", 1);
        if (a.texture != kNone && b.texture != kNone) approximated("its first texture alone");
        return limited({a.factor * b.factor, a.texture != kNone ? a.texture : b.texture}, 1e15f);
    }
    if (type == "mix") {
        const ColorInput a = input(p, "tex1", 0);
        const ColorInput b = input(p, "tex2", 1);
        const float amount = saturate(constant(p, "amount", 0.5f).x);
        if (a.texture == b.texture) return {blend(a.factor, b.factor, amount), a.texture};
        approximated("the greater of its parts");
        return amount > 0.5f ? b : a;
    }

    std::vector<SceneTexture>& textures = assembly_.scene.textures;
    ColorInput result{vec3(1)};
    if (type == "imagemap") {
        if (p.find("filename") == nullptr) throw Error(named.origin, "an image texture needs a 'filename'");
        const std::string encoding = p.text("encoding");
        result = {vec3(p.number("scale", 1, 0, 1e15f)),
                  add_image(p, "filename", encoding == "linear" ? ColorSpace::linear : ColorSpace::srgb)};
        if (encoding.starts_with("gamma") || p.text("wrap") == "black")
            approximated("read as sRGB if it has a gamma, and clamped if it is black outside");
        if (p.text("wrap", "repeat") != "repeat") textures.back().wrap_u = textures.back().wrap_v = Wrap::clamp;
        if (p.text("filter") == "point") textures.back().filter = TextureFilter::nearest;
        p.pass_over({"maxanisotropy"});
    } else if (type == "checkerboard") {
        result.texture = append(textures, {});
        textures.back().pattern = Pattern::checker;
        textures.back().cells = 1;
        textures.back().color1 = constant(p, "tex1", 1);
        textures.back().color2 = constant(p, "tex2", 0);
        if (p.number("dimension", 2) != 2) approximated("laid out by UV");
    } else if (type == "fbm" || type == "wrinkled" || type == "windy" || type == "marble") {
        approximated("approximated by noise in UV");
        result.texture = append(textures, {});
        textures.back().pattern = Pattern::noise;
    } else {
        approximated("not supported, and is taken as grey");
        return {vec3(0.5f)};
    }
    if (p.text("mapping", "uv") != "uv") approximated("laid out by UV");
    SceneTexture& texture = textures.back();
    texture.name = named.name;
    texture.scale = vec2(p.number("uscale", 1), p.number("vscale", 1));
    // pbrt's v runs up the image.
    texture.offset = vec2(p.number("udelta", 0), 1 - texture.scale.y - p.number("vdelta", 0));
    return result;
}

void PbrtMaterials::define_texture(const Named& named, const std::string& type, const Parameters& parameters) {
    textures_[named.name] = read_texture(named, type, parameters);
    parameters.report_unused(fmt::format("a '{}' texture", type), assembly_.warnings);
}

void PbrtMaterials::read_roughness(const Parameters& p, const std::string& prefix, SceneMaterial& material) const {
    const auto along = [&](const std::string& axis) {
        return input(
            p, p.find(prefix + axis + "roughness") != nullptr ? prefix + axis + "roughness" : prefix + "roughness", 0);
    };
    const ColorInput u = along("u");
    const ColorInput v = along("v");
    // Remapped, pbrt's roughness is the square of alpha.
    const float power = p.flag("remaproughness", true) ? 0.5f : 1;
    set_alphas(material, powf(u.factor.x, power), powf(v.factor.x, power));
    if (u.texture == kNone) return;
    assembly_.warnings.add(material.origin,
                           "a roughness texture is not remapped, so its surface is smoother than in pbrt");
    material.roughness.texture = u.texture;
}

void PbrtMaterials::read_conductor(const Parameters& p, const std::string& prefix, SceneMaterial& material) const {
    material.metallic = {1};
    material.color = limited(input(p, "reflectance", 1));
    read_roughness(p, prefix, material);
    if (p.find("reflectance") != nullptr) return;
    set_named_conductor(material, "Cu");
    if (p.find(prefix + "eta") != nullptr) material.conductor_eta = glm::min(constant(p, prefix + "eta", 1), 1000.0f);
    if (p.find(prefix + "k") != nullptr) material.conductor_k = glm::min(constant(p, prefix + "k", 1), 1000.0f);
}

float PbrtMaterials::ior(const Parameters& p, const std::string& name, float fallback) const {
    const vec3 eta = constant(p, name, fallback);
    if (eta.y < 1 || eta.y > 6)
        assembly_.warnings.add(p.find(name)->location, "an index of refraction is kept between 1 and 6");
    if (p.find(name) != nullptr && p.find(name)->type == "spectrum")
        assembly_.warnings.add(p.find(name)->location,
                               "a spectral index of refraction is taken without its dispersion");
    return clamp(eta.y, 1, 6);
}

void PbrtMaterials::read_subsurface(const Parameters& p, SceneMaterial& material) const {
    const float scale = p.number("scale", 1, 1e-12f, 1e12f);
    if (p.find("reflectance") != nullptr) {
        material.color = limited(input(p, "reflectance", 1));
        material.ior = ior(p, "eta", 1.33f);
        material.subsurface = {1};
        material.subsurface_radius = glm::clamp(constant(p, "mfp", 1) * scale, 1e-12f, 1e12f);
    } else {
        set_glass(material, ior(p, "eta", 1.33f), false);
        material.absorption = glm::min(
            scale * (p.find("sigma_a") != nullptr ? constant(p, "sigma_a", 0) : vec3(0.0011f, 0.0024f, 0.014f)), 1e15f);
        material.scattering = glm::min(
            scale * (p.find("sigma_s") != nullptr ? constant(p, "sigma_s", 0) : vec3(2.55f, 3.21f, 3.77f)), 1e15f);
        material.scattering_anisotropy = clamp(p.number("g", 0), -0.99f, 0.99f);
    }
    read_roughness(p, "", material);
}

Index PbrtMaterials::define(const Named& named, const std::string& type, const Parameters& p) {
    const auto approximated = [&](std::string_view how, WarningKind kind = WarningKind::of_caller()) {
        assembly_.warnings.add(named.origin, fmt::format("a '{}' material is {}", type, how), kind);
    };
    if (type == "mix") {
        const Parameter* parts = p.find("materials");
        if (parts == nullptr || parts->texts.size() != 2) throw Error(named.origin, "a mix needs two 'materials'");
        approximated("the greater of its parts");
        return find(parts->texts[constant(p, "amount", 0.5f).x > 0.5f ? 1 : 0], parts->location);
    }
    SceneMaterial m{named};
    if (type == "coateddiffuse") {
        approximated("a glossy base, with the darkening of its layers in the colour");
        m.color = limited(input(p, "reflectance", 0.5f));
        m.ior = ior(p, "eta", 1.5f);
        read_roughness(p, "", m);
    } else if (type == "conductor") {
        read_conductor(p, "", m);
    } else if (type == "coatedconductor") {
        approximated("a metal under a coat, without bounces between the two");
        SceneMaterial coat{named};
        read_roughness(p, "interface.", coat);
        read_conductor(p, "conductor.", m);
        m.coat = {1};
        m.coat_roughness = coat.roughness;
        m.coat_ior = ior(p, "interface.eta", 1.5f);
    } else if (type == "dielectric" || type == "thindielectric") {
        set_glass(m, ior(p, "eta", 1.5f), type != "dielectric");
        read_roughness(p, "", m);
    } else if (type == "diffusetransmission") {
        ColorInput sides[] = {input(p, "reflectance", 0.25f), input(p, "transmittance", 0.25f)};
        for (ColorInput& side : sides) side.factor *= p.number("scale", 1);
        set_diffuse_sheet(m, sides[0], sides[1]);
    } else if (type == "subsurface") {
        approximated("a random walk");
        read_subsurface(p, m);
    } else if (type == "interface" || type == "none" || type.empty()) {
        m.boundary = true;
    } else {
        if (type != "diffuse") approximated("not supported, and is taken as diffuse");
        m.color = limited(input(p, "reflectance", 0.5f));
        m.specular = {0};
    }
    m.normal = add_image(p, "normalmap", ColorSpace::linear);
    if (const ColorInput height = input(p, "displacement", 0); height.texture != kNone) m.bump = to_scalar(height);
    p.report_unused(fmt::format("a '{}' material", type), assembly_.warnings);
    return assembly_.define_material(std::move(m), type == "coateddiffuse");
}

void PbrtMaterials::define_named(const Named& named, const Parameters& parameters) {
    if (parameters.find("type") == nullptr) throw Error(named.origin, "a named material needs a 'type'");
    const Index material = define(named, parameters.text("type"), parameters);
    named_[named.name] = material;
}

Index PbrtMaterials::find(const std::string& name, const Location& where) const {
    return find_named(named_, name, "material", where);
}

}  // namespace blitray
