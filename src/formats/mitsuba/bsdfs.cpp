#include "formats/mitsuba/bsdfs.h"

#include <algorithm>

#include <fmt/format.h>
#include <glm/gtc/matrix_transform.hpp>

#include "scene/spectrum.h"

namespace blitray {
namespace {

// Planck's law in W / (m^2 sr nm).
vec3 blackbody_radiance(double kelvin) {
    return spectrum_to_rgb([t = std::clamp(kelvin, 100.0, 1e6)](double nm) {
        return static_cast<float>(1.191043e20 / (std::pow(nm, 5) * std::expm1(1.438777e7 / (nm * t))));
    });
}

}  // namespace

void MitsubaBsdfs::approximated(const Plugin& plugin, std::string_view how, WarningKind kind) const {
    assembly_.warnings.add(plugin.location, fmt::format("{} is {}", plugin.description(), how), kind);
}

ColorInput MitsubaBsdfs::input(const Plugin& owner, std::string_view name, float fallback, bool is_reflectance) {
    for (const PluginChild& child : owner.children) {
        if (child.name == name) return texture(*child.plugin, is_reflectance);
    }
    const Parameter* parameter = owner.parameters.find(name);
    if (parameter == nullptr) return {vec3(fallback)};
    const std::vector<double>& v = parameter->numbers;
    if (parameter->type == "spectrum") return limited({sampled_spectrum_color(*parameter, is_reflectance)}, 1e15f);
    if (parameter->type == "blackbody" && v.size() == 2)
        return limited({blackbody_radiance(v[0]) * static_cast<float>(v[1])}, 1e15f);
    if (v.size() != 1 && v.size() != 3) parameter->refuse("a number, a colour or a spectrum");
    return limited({v.size() == 1 ? vec3(static_cast<float>(v[0])) : vec3(v[0], v[1], v[2])}, 1e15f);
}

vec3 MitsubaBsdfs::constant(const Plugin& owner, std::string_view name, float fallback, bool is_reflectance) {
    const ColorInput value = input(owner, name, fallback, is_reflectance);
    if (value.texture == kNone) return value.factor;
    assembly_.warnings.add(owner.location,
                           fmt::format("a texture on '{}' of {} is ignored", name, owner.description()));
    return vec3(fallback);
}

ColorInput MitsubaBsdfs::texture(const Plugin& plugin, bool is_reflectance) {
    if (!textures_.contains(&plugin)) {
        const ColorInput result = read_texture(plugin, is_reflectance);
        textures_[&plugin] = result;
        plugin.parameters.report_unused(plugin.description(), assembly_.warnings);
    }
    return textures_[&plugin];
}

ColorInput MitsubaBsdfs::read_texture(const Plugin& plugin, bool is_reflectance) {
    const Parameters& p = plugin.parameters;
    const std::string& type = plugin.type;
    if (type == "uniform" || type == "constvolume" || type == "constant")
        return input(plugin, "value", 1, is_reflectance);
    if (type == "srgb" || type == "rgb") return input(plugin, p.find("color") != nullptr ? "color" : "value", 1);
    if (type == "d65") return {vec3(p.number("scale", 1, 0, 1e15f))};
    if (type == "blackbody") return {blackbody_radiance(p.number("temperature", 6500))};
    if (type == "scale") {
        ColorInput scaled = plugin.child("texture") != nullptr ? texture(*plugin.child("texture"), is_reflectance)
                                                               : input(plugin, "value", 1);
        scaled.factor *= constant(plugin, "scale", 1);
        return limited(scaled, 1e15f);
    }
    SceneTexture result{{plugin.id.empty() ? type : plugin.id, plugin.location}};
    if (type == "bitmap") {
        result.file = document_.locate(plugin);
        if (plugin.id.empty()) result.name = result.file.stem().string();
        result.color_space = p.flag("raw", false) || p.number("gamma", 0) == 1 ? ColorSpace::linear : ColorSpace::srgb;
        if (p.text("filter_type") == "nearest") result.filter = TextureFilter::nearest;
        const std::string wrap = p.text("wrap_mode", "repeat");
        result.wrap_u = result.wrap_v =
            wrap == "repeat" ? Wrap::repeat : (wrap == "mirror" ? Wrap::mirror : Wrap::clamp);
        p.pass_over({"accel", "format", "cache", "max_anisotropy"});
    } else if (type == "checkerboard") {
        result.pattern = Pattern::checker;
        result.cells = 2;
        result.color1 = constant(plugin, "color0", 0.4f);
        result.color2 = constant(plugin, "color1", 0.2f);
    } else {
        approximated(plugin, "not supported, and is taken as grey");
        return {vec3(0.5f)};
    }
    const glm::mat4 m = glm::translate(p.matrix("to_uv"), {p.number("uoffset", 0), p.number("voffset", 0), 0});
    const float angle = m[0][1] == 0 ? 0 : atan2f(-m[0][1], m[0][0]);
    const vec2 u_axis(cosf(angle), -sinf(angle));
    result.rotate = glm::degrees(angle);
    result.scale = vec2(dot(vec2(m[0]), u_axis) * p.number("uscale", 1),
                        dot(vec2(m[1]), vec2(-u_axis.y, u_axis.x)) * p.number("vscale", 1));
    result.offset = m[3];
    if (fabsf(dot(vec2(m[1]), u_axis)) > 1e-5f * length(vec2(m[1]))) approximated(plugin, "not sheared");
    return {vec3(1), append(assembly_.scene.textures, std::move(result))};
}

float MitsubaBsdfs::ior(const Plugin& bsdf, const std::string& name, const std::string& fallback) const {
    static const std::map<std::string, float> known = {
        {"vacuum", 1},         {"helium", 1.000036f},        {"hydrogen", 1.000132f},
        {"air", 1.000277f},    {"carbon dioxide", 1.00045f}, {"water", 1.333f},
        {"acetone", 1.36f},    {"ethanol", 1.361f},          {"carbon tetrachloride", 1.461f},
        {"glycerol", 1.4729f}, {"benzene", 1.501f},          {"silicone oil", 1.52045f},
        {"bromine", 1.661f},   {"water ice", 1.31f},         {"fused quartz", 1.458f},
        {"pyrex", 1.47f},      {"acrylic glass", 1.49f},     {"polypropylene", 1.49f},
        {"bk7", 1.5046f},      {"sodium chloride", 1.544f},  {"amber", 1.55f},
        {"pet", 1.575f},       {"diamond", 2.419f}};
    const Parameter* given = bsdf.parameters.find(name);
    if (given != nullptr && given->texts.empty()) return bsdf.parameters.number(name, 1, 1e-3f, 1000);
    return find_named(known, lower_case(bsdf.parameters.text(name, fallback)), "index of refraction",
                      given != nullptr ? given->location : bsdf.location);
}

float MitsubaBsdfs::relative_ior(const Plugin& bsdf, const std::string& inside) const {
    const float inner = ior(bsdf, "int_ior", inside);
    const float outer = ior(bsdf, "ext_ior", "air");
    if (outer > 1.01f)
        approximated(bsdf, "given its inner index, and takes the outer one from the solid that it lies in");
    return clamp(outer > 1.01f ? inner : inner / outer, 1, 6);
}

void MitsubaBsdfs::read_roughness(const Plugin& bsdf, SceneMaterial& material) {
    material.roughness = {0};
    if (!bsdf.type.starts_with("rough") && bsdf.type != "ward") return;
    if (bsdf.parameters.text("distribution", "beckmann") != "ggx") approximated(bsdf, "given GGX's distribution");
    const ColorInput alpha = input(bsdf, "alpha", 0.1f);
    set_alphas(material, constant(bsdf, "alpha_u", alpha.factor.x).x, constant(bsdf, "alpha_v", alpha.factor.x).x);
    bsdf.parameters.pass_over({"sample_visible"});
    if (alpha.texture == kNone) return;
    approximated(bsdf, "smoother where its alpha is a texture, which is taken as roughness");
    material.roughness.texture = alpha.texture;
}

void MitsubaBsdfs::read_principled(const Plugin& bsdf, SceneMaterial& m) {
    approximated(bsdf, "mapped to glTF's model, which has no retro-reflection");
    m.color = limited(input(bsdf, "base_color", 0.5f));
    m.roughness = share(bsdf, "roughness", 0.5f);
    m.metallic = share(bsdf, "metallic", 0);
    m.transmission = share(bsdf, "spec_trans", 0);
    m.anisotropy = share(bsdf, "anisotropic", 0);
    m.sheen = limited(input(bsdf, "sheen", 0));
    m.coat = share(bsdf, "clearcoat", 0);
    m.coat.factor *= 0.25f;
    m.coat_roughness = {sqrtf(blend(0.1f, 0.001f, saturate(constant(bsdf, "clearcoat_gloss", 0).x)))};
    m.thin = bsdf.type == "principledthin";
    m.diffuse_transmission = {saturate(0.5f * constant(bsdf, "diff_trans", 0).x)};
    m.diffuse_transmission_color = m.color;
    const float root = sqrtf(0.08f * saturate(constant(bsdf, "specular", 0.5f).x));
    m.ior = clamp(constant(bsdf, "eta", (1 + root) / (1 - root)).x, 1, 6);
}

// A BSDF that changes, or chooses among, those inside it.
MitsubaBsdfs::Surface MitsubaBsdfs::read_wrapper(const Plugin& bsdf) {
    std::vector<const Plugin*> inner;
    for (const PluginChild& child : bsdf.children) {
        if (child.plugin->tag == "bsdf") inner.push_back(child.plugin.get());
    }
    if (inner.empty()) throw Error(bsdf.location, bsdf.description() + " needs a bsdf inside");
    const std::string& type = bsdf.type;
    if (inner.size() > 1) approximated(bsdf, type == "blendbsdf" ? "the greater of its parts" : "its first part alone");
    const Index chosen =
        surface(*inner[type == "blendbsdf" && constant(bsdf, "weight", 0.5f).x > 0.5f ? inner.size() - 1 : 0]);
    Surface result{assembly_.defined(chosen), assembly_.is_nonlinear(chosen)};
    SceneMaterial& m = result.material;
    const ColorInput map =
        bsdf.child("texture") != nullptr ? texture(*bsdf.child("texture"), true) : ColorInput{vec3(0)};
    if (type == "mask") m.alpha = share(bsdf, "opacity", 0.5f);
    if (type == "bumpmap" || type == "bump")
        m.bump = {clamp(average(map.factor) * bsdf.parameters.number("scale", 1), -1e15f, 1e15f), map.texture};
    if (type == "normalmap") m.normal = map.texture;
    if (type == "normalmap" && map.texture != kNone)
        assembly_.scene.textures[map.texture].color_space = ColorSpace::linear;
    if (type.ends_with("coating")) {
        approximated(bsdf, "a clear coat, without bounces beneath it");
        SceneMaterial coat;
        read_roughness(bsdf, coat);
        m.coat = {1};
        m.coat_roughness = coat.roughness;
        m.coat_ior = relative_ior(bsdf, "bk7");
    }
    return result;
}

MitsubaBsdfs::Surface MitsubaBsdfs::read_bsdf(const Plugin& bsdf) {
    static const std::set<std::string> wrappers = {"twosided",  "mask",        "bumpmap", "bump",        "normalmap",
                                                   "blendbsdf", "mixturebsdf", "coating", "roughcoating"};
    const std::string& type = bsdf.type;
    if (wrappers.contains(type)) return read_wrapper(bsdf);
    const Parameters& p = bsdf.parameters;
    Surface result{SceneMaterial{{type, bsdf.location}}};
    SceneMaterial& m = result.material;
    if (type == "conductor" || type == "roughconductor") {
        read_roughness(bsdf, m);
        m.metallic = {1};
        m.color = limited(input(bsdf, "specular_reflectance", 1));
        const std::string metal = p.text("material", document_.is_old ? "Cu" : "none");
        if (p.find("eta") != nullptr || p.find("k") != nullptr) {
            m.conductor_eta = glm::min(constant(bsdf, "eta", 0), 1000.0f);
            m.conductor_k = glm::min(constant(bsdf, "k", 1), 1000.0f);
        } else if (metal != "none" && !set_named_conductor(m, metal)) {
            approximated(bsdf, fmt::format("a plain mirror, since the metal '{}' is not known", metal));
        }
    } else if (type.ends_with("dielectric")) {
        set_glass(m, relative_ior(bsdf, "bk7"), type == "thindielectric");
        read_roughness(bsdf, m);
        m.color = limited(input(bsdf, "specular_transmittance", 1));
    } else if (type.ends_with("plastic") || type == "phong" || type == "ward") {
        read_roughness(bsdf, m);
        m.color = limited(input(bsdf, "diffuse_reflectance", 0.5f));
        m.specular = share(bsdf, "specular_reflectance", 1);
        m.ior = relative_ior(bsdf, "polypropylene");
        result.nonlinear = p.flag("nonlinear", false);
        if (type == "phong") m.roughness = {roughness_from_shininess(constant(bsdf, "exponent", 30).x)};
        if (!type.ends_with("plastic")) approximated(bsdf, "taken as plastic");
        if (result.nonlinear && m.color.texture != kNone)
            approximated(bsdf, "darkened by its texture's mean, where Mitsuba darkens each texel");
    } else if (type.starts_with("principled")) {
        read_principled(bsdf, m);
    } else if (type == "difftrans") {
        set_diffuse_sheet(m, {vec3(0)}, input(bsdf, "transmittance", 0.5f));
    } else if (type == "null") {
        m.boundary = true;
    } else {
        if (type != "diffuse") approximated(bsdf, "not supported, and is taken as diffuse");
        m.color = limited(
            input(bsdf, p.find("diffuse_reflectance") != nullptr ? "diffuse_reflectance" : "reflectance", 0.5f));
        m.specular = {0};
    }
    return result;
}

Index MitsubaBsdfs::surface(const Plugin& bsdf) {
    if (!surfaces_.contains(&bsdf)) {
        Surface result = read_bsdf(bsdf);
        if (!bsdf.id.empty()) result.material.name = bsdf.id;
        bsdf.parameters.report_unused(bsdf.description(), assembly_.warnings);
        surfaces_[&bsdf] = assembly_.define_material(std::move(result.material), result.nonlinear);
    }
    return surfaces_[&bsdf];
}

SceneFog MitsubaBsdfs::medium(const Plugin& medium) {
    SceneFog result;
    if (medium.type != "homogeneous") {
        approximated(medium, "not supported, and is left empty");
        return result;
    }
    const Parameters& p = medium.parameters;
    const float scale = p.number("scale", 1, 0, 1e12f);
    if (p.find("sigma_s") != nullptr || p.find("sigma_a") != nullptr) {
        result = {constant(medium, "sigma_a", 0) * scale, constant(medium, "sigma_s", 0) * scale};
    } else {
        const vec3 extinction = constant(medium, "sigma_t", 1) * scale;
        const vec3 albedo = glm::min(constant(medium, "albedo", 0.75f), 1.0f);
        result = {extinction * (1.0f - albedo), extinction * albedo};
    }
    result = {glm::min(result.absorption, 1e15f), glm::min(result.scattering, 1e15f)};
    if (const Plugin* phase = medium.child("phase"); phase != nullptr && phase->type == "hg") {
        result.anisotropy = clamp(phase->parameters.number("g", 0.8f), -0.99f, 0.99f);
    } else if (phase != nullptr && phase->type != "isotropic") {
        approximated(*phase, "taken as isotropic");
    }
    p.pass_over({"sample_emitters", "has_spectral_extinction"});
    p.report_unused(medium.description(), assembly_.warnings);
    return result;
}

}  // namespace blitray
