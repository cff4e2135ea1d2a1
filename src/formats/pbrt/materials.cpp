#include "formats/pbrt/materials.h"

#include <algorithm>

#include <fmt/format.h>

#include "formats/foreign/measured.h"

namespace blitray {

void PbrtMaterials::read_roughness(const Parameters& p, const std::string& prefix, SceneMaterial& material) const {
    const auto along = [&](const std::string& axis) {
        const std::string own = prefix + axis + "roughness";
        return textures_.scalar(p, p.has(own) ? own : prefix + "roughness", 0);
    };
    const ScalarInput u = along("u");
    const ScalarInput v = along("v");
    // Remapped, pbrt's roughness is the square of alpha.
    const float power = p.flag("remaproughness", true) ? 0.5f : 1;
    set_alphas(material, powf(u.factor, power), powf(v.factor, power));
    if (material.transmission.factor > 0 && material.anisotropy.factor > 0)
        assembly_.warnings.add(material.origin, "glass takes the lesser of 'uroughness' and 'vroughness'");
    if (material.metallic.factor + material.transmission.factor > 0 &&
        powf(max(u.factor, v.factor), power) > kAlphaThatLosesLight) {
        assembly_.warnings.add(material.origin,
                               "at this 'roughness', metal and glass are brighter than in pbrt, which loses the light "
                               "of further bounces between facets");
    }
    if (u.texture == kNone && v.texture == kNone) return;
    if (u != v) assembly_.warnings.add(material.origin, "one texture stands for both 'uroughness' and 'vroughness'");
    material.anisotropy = {0};
    assembly_.set_roughness(material, u.texture != kNone ? u : v, power);
}

void PbrtMaterials::read_conductor(const Parameters& p, const std::string& prefix, SceneMaterial& material) const {
    material.metallic = {1};
    material.color = limited(textures_.input(p, "reflectance", 1));
    read_roughness(p, prefix, material);
    if (p.has("reflectance")) return;
    set_named_conductor(material, "Cu");
    if (p.has(prefix + "eta")) material.conductor_eta = limited(textures_.input(p, prefix + "eta", 1), 1000);
    if (p.has(prefix + "k")) material.conductor_k = limited(textures_.input(p, prefix + "k", 1), 1000);
}

float PbrtMaterials::ior(const Parameters& p, const std::string& name, float fallback) const {
    const vec3 eta = textures_.constant(p, name, fallback);
    if (eta.y < 1 || eta.y > 6)
        assembly_.warnings.add(p.find(name)->location, "an index of refraction is kept between 1 and 6");
    if (p.has(name) && p.find(name)->type == "spectrum")
        assembly_.warnings.add(p.find(name)->location,
                               "a spectral index of refraction is taken without its dispersion");
    return clamp(eta.y, 1, 6);
}

void PbrtMaterials::read_subsurface(const Parameters& p, SceneMaterial& material) const {
    const float scale = p.number("scale", 1, 1e-12f, 1e12f);
    const Parameter* name = p.peek("name");
    std::optional<SceneFog> medium =
        name != nullptr && name->texts.size() == 1 ? named_medium(name->texts[0]) : std::nullopt;
    if (medium) {
        p.find("name");
    } else if (p.has("reflectance")) {
        material.color = limited(textures_.input(p, "reflectance", 1));
        material.ior.factor = ior(p, "eta", 1.33f);
        material.subsurface = {1};
        material.subsurface_radius.factor = glm::clamp(textures_.constant(p, "mfp", 1) * scale, 1e-12f, 1e12f);
    } else {
        medium = named_medium("Wholemilk");
        if (p.has("sigma_a")) medium->absorption = textures_.constant(p, "sigma_a", 0);
        if (p.has("sigma_s")) medium->scattering = textures_.constant(p, "sigma_s", 0);
        medium->anisotropy = clamp(p.number("g", 0), -0.99f, 0.99f);
    }
    if (medium) {
        set_glass(material, ior(p, "eta", 1.33f), false);
        material.absorption = glm::min(scale * medium->absorption, 1e15f);
        material.scattering = glm::min(scale * medium->scattering, 1e15f);
        material.scattering_anisotropy = medium->anisotropy;
    }
    read_roughness(p, "", material);
}

void PbrtMaterials::read_hair(const Parameters& p, SceneMaterial& material) const {
    material.hair = true;
    material.color = {vec3(1)};
    if (p.has("sigma_a")) {
        material.hair_absorption = limited(textures_.input(p, "sigma_a", 0), 1e15f);
    } else if (p.has("reflectance") || p.has("color")) {
        material.color = limited(textures_.input(p, p.has("color") ? "color" : "reflectance", 1));
    } else {
        material.eumelanin =
            to_scalar(limited(textures_.input(p, "eumelanin", p.has("pheomelanin") ? 0 : 1.3f, true), 1e15f));
        material.pheomelanin = to_scalar(limited(textures_.input(p, "pheomelanin", 0, true), 1e15f));
    }
    material.ior.factor = ior(p, "eta", 1.55f);
    material.roughness = to_scalar(limited(textures_.input(p, "beta_m", 0.3f, true)));
    material.hair_radial_roughness = to_scalar(limited(textures_.input(p, "beta_n", 0.3f, true)));
    material.hair_tilt = p.number("alpha", 2, -90, 90);
}

Index PbrtMaterials::make_mix(const Definition& definition, int depth) {
    constexpr int kDeepestMix = 64;
    const Parameter* parts = definition.parameters.find("materials");
    const Location& where = definition.named.origin;
    if (parts == nullptr || parts->texts.size() != 2) throw Error(where, "a mix needs two 'materials'");
    if (depth > kDeepestMix)
        throw Error(where, fmt::format("mixes hold themselves, or are nested more than {} deep", kDeepestMix));
    const Index first = make(find(parts->texts[0], parts->location), depth + 1);
    const Index second = make(find(parts->texts[1], parts->location), depth + 1);
    const ScalarInput amount = to_scalar(limited(textures_.input(definition.parameters, "amount", 0.5f, true)));
    return assembly_.define_material(assembly_.mix_of(definition.named, first, second, amount));
}

Index PbrtMaterials::make(Definition& definition, int depth) {
    if (definition.surface != kNone) return definition.surface;
    if (!definition.type) {
        std::map<std::string, Definition*> defined = named_;
        std::erase_if(defined, [](const auto& entry) { return !entry.second->type; });
        find_named(defined, definition.named.name, "material", definition.named.origin);
    }
    const std::string type = definition.type.value_or("");
    const Parameters& p = definition.parameters;
    if (type == "mix") return definition.surface = make_mix(definition, depth);
    SceneMaterial m{definition.named};
    const auto approximated = [&](std::string_view how, WarningKind kind = WarningKind::of_caller()) {
        assembly_.warnings.add(m.origin, fmt::format("a '{}' material is {}", type, how), kind);
    };
    if (type.starts_with("coated")) p.pass_over({"maxdepth", "nsamples"});
    if (type == "coateddiffuse") {
        approximated("a glossy base, with the darkening of its layers in the colour");
        m.color = limited(textures_.input(p, "reflectance", 0.5f));
        m.ior.factor = ior(p, "eta", 1.5f);
        read_roughness(p, "", m);
    } else if (type == "conductor") {
        read_conductor(p, "", m);
    } else if (type == "coatedconductor") {
        approximated("a metal under a coat, without bounces between the two");
        SceneMaterial coat{definition.named};
        read_roughness(p, "interface.", coat);
        read_conductor(p, "conductor.", m);
        m.coat = {1};
        m.coat_roughness = coat.roughness;
        m.coat_ior.factor = ior(p, "interface.eta", 1.5f);
    } else if (type == "dielectric" || type == "thindielectric") {
        set_glass(m, ior(p, "eta", 1.5f), type != "dielectric");
        if (!m.thin) read_roughness(p, "", m);
    } else if (type == "diffusetransmission") {
        ColorInput sides[] = {textures_.input(p, "reflectance", 0.25f), textures_.input(p, "transmittance", 0.25f)};
        for (ColorInput& side : sides) side.factor *= p.number("scale", 1);
        set_diffuse_sheet(m, sides[0], sides[1]);
    } else if (type == "subsurface") {
        approximated("a random walk");
        read_subsurface(p, m);
    } else if (type == "hair") {
        read_hair(p, m);
    } else if (type == "interface" || type == "none" || type.empty()) {
        m.boundary = true;
    } else {
        if (type != "diffuse") approximated("not supported, and is taken as diffuse");
        m.color = limited(textures_.input(p, "reflectance", 0.5f));
        m.specular = {0};
    }
    if (!m.boundary) m.normal = textures_.add_image(p, "normalmap", ColorSpace::linear);
    m.normal_right_handed = m.normal != kNone;
    if (!m.boundary && m.normal == kNone) {
        if (const ScalarInput height = textures_.scalar(p, "displacement", 0); height.texture != kNone) m.bump = height;
    }
    definition.parameters = {};
    return definition.surface = assembly_.define_material(std::move(m), type == "coateddiffuse");
}

void PbrtMaterials::make_if_ready(Definition& definition) {
    const Parameter* parts = definition.parameters.peek("materials");
    const auto is_made = [&](const std::string& name) {
        return named_.contains(name) && named_[name]->surface != kNone;
    };
    if (textures_.knows_all(definition.parameters) && (parts == nullptr || std::ranges::all_of(parts->texts, is_made)))
        make(definition, 0);
}

PbrtMaterials::Definition& PbrtMaterials::define(const Named& named, const std::string& type, Parameters parameters) {
    Definition& definition = definitions_.emplace_back(Definition{named, type, std::move(parameters)});
    make_if_ready(definition);
    return definition;
}

void PbrtMaterials::define_named(const Named& named, Parameters parameters) {
    if (!parameters.has("type")) throw Error(named.origin, "a named material needs a 'type'");
    const std::string type = parameters.text("type");
    if (Definition& awaited = find(named.name, named.origin); !awaited.type) {
        make_if_ready(awaited = {named, type, std::move(parameters)});
    } else {
        Definition& again = define(named, type, std::move(parameters));
        named_[named.name] = &again;
    }
}

PbrtMaterials::Definition& PbrtMaterials::find(const std::string& name, const Location& where) {
    Definition*& definition = named_[name];
    if (definition == nullptr) definition = &definitions_.emplace_back(Definition{{name, where}});
    return *definition;
}

void PbrtMaterials::finish() {
    // NOLINTNEXTLINE(modernize-loop-convert): a mix may add to them.
    for (size_t i = 0; i < definitions_.size(); ++i) make(definitions_[i], 0);
}

Index PbrtMaterials::invisible() {
    if (invisible_ != kNone) return invisible_;
    SceneMaterial material{{"invisible", {}}};
    set_glass(material, 1, true);
    return invisible_ = assembly_.define_material(material);
}

}  // namespace blitray
