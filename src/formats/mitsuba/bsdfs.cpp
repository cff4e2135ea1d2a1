#include "formats/mitsuba/bsdfs.h"

#include <algorithm>

#include <fmt/format.h>
#include <glm/gtc/matrix_transform.hpp>

#include "formats/foreign/measured.h"
#include "formats/text_cursor.h"
#include "scene/spectrum.h"

namespace blitray {
namespace {

// Planck's law in W / (m^2 sr nm).
vec3 blackbody_radiance(double kelvin) {
    return spectrum_to_rgb([t = std::clamp(kelvin, 100.0, 1e6)](double nm) {
        return static_cast<float>(1.191043e20 / (std::pow(nm, 5) * std::expm1(1.438777e7 / (nm * t))));
    });
}

// Of a 'regular' or 'irregular' spectrum.
std::vector<double> numbers_in(const Plugin& spectrum, std::string_view name) {
    std::string text = spectrum.parameters.text(name);
    std::ranges::replace(text, ',', ' ');
    std::vector<double> numbers;
    TextCursor words("", text);
    for (std::string_view word = words.next_word(); !word.empty(); word = words.next_word()) {
        numbers.push_back(parse_number(word).value_or(NAN));
        if (!(std::abs(numbers.back()) < 1e30)) spectrum.parameters.find(name)->refuse("a list of numbers");
    }
    return numbers;
}

Parameter sampled_spectrum(const Plugin& spectrum) {
    const std::vector<double> values = numbers_in(spectrum, "values");
    std::vector<double> wavelengths;
    if (spectrum.type == "irregular") {
        wavelengths = numbers_in(spectrum, "wavelengths");
    } else {
        const double first = spectrum.parameters.number("wavelength_min", 360);
        const double step = (spectrum.parameters.number("wavelength_max", 830) - first) /
                            std::max(static_cast<double>(values.size()) - 1, 1.0);
        for (size_t i = 0; i < values.size(); ++i) wavelengths.push_back(first + step * static_cast<double>(i));
    }
    Parameter pairs{"values", "spectrum", spectrum.location, {}, {}};
    if (wavelengths.size() != values.size()) pairs.refuse("as long as 'wavelengths'");
    for (size_t i = 0; i < values.size(); ++i) pairs.numbers.insert(pairs.numbers.end(), {wavelengths[i], values[i]});
    return pairs;
}

}  // namespace

void MitsubaBsdfs::approximated(const Plugin& plugin, std::string_view how, WarningKind kind) const {
    plugin.warn(assembly_.warnings, how, kind);
}

ColorInput MitsubaBsdfs::input(const Plugin& owner, std::string_view name, float fallback, bool is_reflectance) {
    for (const PluginChild& child : owner.children) {
        if (child.name == name) return texture(child.use(), is_reflectance);
    }
    const Parameter* parameter = owner.parameters.find(name);
    if (parameter == nullptr) return {vec3(fallback)};
    const std::vector<double>& v = parameter->numbers;
    if (parameter->type == "spectrum") return limited({sampled_spectrum_color(*parameter, is_reflectance)}, 1e15f);
    if (parameter->type == "blackbody" && v.size() == 2)
        return limited({blackbody_radiance(v[0]) * static_cast<float>(v[1])}, 1e15f);
    if (v.size() != 1 && v.size() != 3) parameter->refuse("a number, a colour or a spectrum");
    // Mitsuba 3 takes a light that is the same at every wavelength at its word, and that is not white.
    if (parameter->type == "uniform" && v.size() == 1 && !is_reflectance && document_.is_version_3)
        return limited({spectrum_to_rgb([&](float) { return static_cast<float>(v[0]); })}, 1e15f);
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
    }
    return textures_[&plugin];
}

ColorInput MitsubaBsdfs::read_texture(const Plugin& plugin, bool is_reflectance) {
    const Parameters& p = plugin.parameters;
    const std::string& type = plugin.type;
    if (type == "uniform" || type == "constvolume" || type == "constant" || type == "rawconstant")
        return input(plugin, "value", 1);
    if (type == "regular" || type == "irregular")
        return limited({sampled_spectrum_color(sampled_spectrum(plugin), is_reflectance)}, 1e15f);
    if (type == "srgb" || type == "rgb") return input(plugin, p.has("color") ? "color" : "value", 1);
    if (type == "d65") return {vec3(p.number("scale", 1, 0, 1e15f))};
    if (type == "blackbody") return {blackbody_radiance(p.number("temperature", 6500))};
    if (type == "scale") {
        const ColorInput scaled = plugin.child("texture") != nullptr ? texture(*plugin.child("texture"), is_reflectance)
                                                                     : input(plugin, "value", 1);
        return assembly_.product(plugin.named(), scaled, input(plugin, "scale", 1), false);
    }
    if (type == "mesh_attribute" && p.text("name").starts_with("vertex_")) {
        const std::string name = p.text("name").substr(std::string_view("vertex_").size());
        return {vec3(p.number("scale", 1, 0, 1e15f)),
                add_node(assembly_.scene, plugin.named(), NodeType::attribute, {{"attribute", name}})};
    }
    if (type == "bitmap" || type == "checkerboard") return read_bitmap_or_pattern(plugin);
    approximated(plugin, "not supported, and is taken as grey");
    plugin.pass_over_all();
    return {vec3(0.5f)};
}

ColorInput MitsubaBsdfs::read_bitmap_or_pattern(const Plugin& plugin) {
    const Parameters& p = plugin.parameters;
    const std::string& type = plugin.type;
    SceneTexture result{{plugin.id.empty() ? type : plugin.id, plugin.location}};
    std::optional<std::pair<ColorInput, ColorInput>> squares;  // of a checker of textures
    if (type == "bitmap") {
        result.file = document_.locate(plugin);
        if (plugin.id.empty()) result.name = result.file.stem().string();
        const bool is_linear = p.flag("raw", false) || (p.has("gamma") && p.peek("gamma")->numbers == std::vector{1.0});
        result.color_space = is_linear ? ColorSpace::linear : ColorSpace::srgb;
        p.pass_over_if("gamma", {"1", "0", "-1"});
        if (p.text("filter_type") == "nearest") result.filter = TextureFilter::nearest;
        const auto wrap = [&](std::string_view own) {
            const std::string mode = lower_case(p.text(p.has(own) ? own : "wrap_mode", "repeat"));
            if (mode == "zero" || mode == "one") approximated(plugin, "clamped, whatever its 'wrap_mode'");
            return mode == "repeat" ? Wrap::repeat : (mode == "mirror" ? Wrap::mirror : Wrap::clamp);
        };
        result.wrap_u = wrap("wrap_mode_u");
        result.wrap_v = wrap("wrap_mode_v");
        p.pass_over({"accel", "format", "cache", "max_anisotropy"});
    } else {
        result.pattern = Pattern::checker;
        result.cells = 2;
        const ColorInput first = input(plugin, "color0", 0.4f);
        const ColorInput second = input(plugin, "color1", 0.2f);
        if (first.texture != kNone || second.texture != kNone) squares = {first, second};
        if (!squares) std::tie(result.color1, result.color2) = std::tie(first.factor, second.factor);
    }
    const glm::mat4 m = glm::translate(p.matrix("to_uv"), {p.number("uoffset", 0), p.number("voffset", 0), 0});
    const float angle = m[0][1] == 0 ? 0 : atan2f(-m[0][1], m[0][0]);
    const vec2 u_axis(cosf(angle), -sinf(angle));
    result.rotate = glm::degrees(angle);
    result.scale = vec2(dot(vec2(m[0]), u_axis) * p.number("uscale", 1),
                        dot(vec2(m[1]), vec2(-u_axis.y, u_axis.x)) * p.number("vscale", 1));
    result.offset = m[3];
    if (fabsf(dot(vec2(m[1]), u_axis)) > 1e-5f * length(vec2(m[1]))) approximated(plugin, "not sheared by its 'to_uv'");
    const Index index = append(assembly_.scene.textures, std::move(result));
    if (!squares) return {vec3(1), index};
    return assembly_.blend_of(plugin.named(), squares->first, squares->second, {1, index}, false);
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
    if (outer > 1.01f) approximated(bsdf, "given its inner index, and takes 'ext_ior' from the solid that it lies in");
    if (inner < 0.99f || inner > 6) approximated(bsdf, "given an 'int_ior' between 1 and 6");
    return clamp(outer > 1.01f ? inner : inner / outer, 1, 6);
}

void MitsubaBsdfs::read_roughness(const Plugin& bsdf, SceneMaterial& material) {
    material.roughness = {0};
    if (!bsdf.type.starts_with("rough") && bsdf.type != "ward") return;
    if (bsdf.parameters.text("distribution", "beckmann") != "ggx") approximated(bsdf, "given GGX's 'distribution'");
    const ColorInput alpha = input(bsdf, "alpha", 0.1f);
    const vec2 alphas(constant(bsdf, "alpha_u", alpha.factor.x).x, constant(bsdf, "alpha_v", alpha.factor.x).x);
    set_alphas(material, alphas.x, alphas.y);
    if (bsdf.type == "roughdielectric" && alphas.x != alphas.y)
        approximated(bsdf, "given the lesser of 'alpha_u' and 'alpha_v'");
    if (max(alphas.x, alphas.y) > kAlphaThatLosesLight)
        approximated(
            bsdf, "brighter at this 'alpha' than in Mitsuba, which loses the light of further bounces between facets");
    bsdf.parameters.pass_over({"sample_visible"});
    if (alpha.texture != kNone) assembly_.set_roughness(material, to_scalar(alpha), 1);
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
    m.black_back = !m.thin && m.transmission.factor == 0;
    m.ior.factor = clamp(constant(bsdf, "eta", (1 + root) / (1 - root)).x, 1, 6);
}

// A BSDF that changes, or chooses among, those inside it.
MitsubaBsdfs::Surface MitsubaBsdfs::read_wrapper(const Plugin& bsdf) {
    std::vector<const PluginChild*> inner;
    for (const PluginChild& child : bsdf.children) {
        if (child.plugin->tag == "bsdf") inner.push_back(&child);
    }
    if (inner.empty()) throw Error(bsdf.location, bsdf.description() + " needs a bsdf inside");
    const std::string& type = bsdf.type;
    if (inner.size() > 1 && inner.front()->plugin != inner.back()->plugin) return {read_blend(bsdf, inner)};
    for (const PluginChild* part : inner) part->mention.use();
    const Index chosen = surface(inner.front()->use());
    Surface result{assembly_.defined(chosen), assembly_.is_nonlinear(chosen)};
    if (result.material.is_mix() && type != "mask") return {wrap_parts(bsdf, result.material)};
    wrap(bsdf, result.material);
    return result;
}

// A 'twosided' of two takes the second behind.
SceneMaterial MitsubaBsdfs::read_blend(const Plugin& bsdf, const std::vector<const PluginChild*>& inner) {
    const Named named = bsdf.named();
    const auto part = [&](size_t i) { return surface(inner[i]->use()); };
    if (bsdf.type == "mixturebsdf") {
        const std::vector<double> weights = numbers_in(bsdf, "weights");
        if (weights.size() != inner.size()) throw Error(bsdf.location, "a 'mixturebsdf' needs a weight for each bsdf");
        SceneMaterial mix{named};
        double sum = 0;
        for (size_t i = inner.size(); i-- > 0;) {
            sum += weights[i];
            const Index rest = mix.is_mix() ? assembly_.define_material(mix) : part(i);
            mix = assembly_.mix_of(named, rest, part(i), {saturate(static_cast<float>(weights[i] / sum))});
        }
        if (sum >= 1) return mix;
        mix = assembly_.mix_of(named, part(0), assembly_.define_material(mix), {saturate(static_cast<float>(sum))});
        mix.first = kNone;
        return mix;
    }
    const Index first = part(0);
    const Index second = part(1);
    if (bsdf.type != "twosided") return assembly_.mix_of(named, first, second, share(bsdf, "weight", 0.5f));
    const Index is_behind =
        add_node(assembly_.scene, named, NodeType::geometry, {{"output", std::string("backfacing")}});
    return wrap_parts(bsdf, assembly_.mix_of(named, first, second, {1, is_behind}));
}

// What wraps a mix changes a copy of each of its parts.
SceneMaterial MitsubaBsdfs::wrap_parts(const Plugin& bsdf, SceneMaterial mix) {
    for (Index* part : {&mix.first, &mix.second}) {
        if (*part == kNone) continue;
        assembly_.loading.budget.count(Cost::of_bytes(size_t{1} << 20), bsdf.location);  // shared parts multiply
        SceneMaterial copy = assembly_.scene.materials[*part];
        if (copy.is_mix()) copy = wrap_parts(bsdf, copy);
        if (!copy.is_mix()) wrap(bsdf, copy);
        *part = append(assembly_.scene.materials, std::move(copy));
    }
    return mix;
}

void MitsubaBsdfs::wrap(const Plugin& bsdf, SceneMaterial& m) {
    const std::string& type = bsdf.type;
    const auto map = [&] {
        return bsdf.peek("texture") != nullptr ? texture(*bsdf.child("texture"), true) : ColorInput{vec3(0)};
    };
    const auto lose = [&](Index inner_map) {
        if (inner_map != kNone) approximated(bsdf, "used in place of the one inside it");
    };
    if (type == "twosided") m.black_back = false;
    if (type == "mask") {
        const ColorInput opacity = limited(input(bsdf, "opacity", 0.5f));
        m.alpha = to_scalar(assembly_.product(bsdf.named(), {vec3(m.alpha.factor), m.alpha.texture}, opacity, true));
    }
    if (type == "bumpmap" || type == "bump") {
        lose(m.bump.texture);
        const ColorInput height = map();
        m.bump = {clamp(average(height.factor) * bsdf.parameters.number("scale", 1), -1e15f, 1e15f), height.texture};
    }
    if (type == "normalmap") {
        lose(m.normal);
        m.normal = map().texture;
        m.normal_right_handed = true;
        if (m.normal != kNone && document_.is_old) assembly_.scene.textures[m.normal].color_space = ColorSpace::linear;
    }
    if ((type == "normalmap" || type == "bumpmap") && !document_.is_old) {
        m.bump_shadowing = bsdf.parameters.flag("use_shadowing_function", true);
        bsdf.parameters.pass_over_if("flip_invalid_normals", {"true"});
    }
    if (type.ends_with("coating")) {
        approximated(bsdf, "a clear coat, without bounces beneath it");
        SceneMaterial coat;
        read_roughness(bsdf, coat);
        m.coat = {1};
        m.coat_roughness = coat.roughness;
        m.coat_ior.factor = relative_ior(bsdf, "bk7");
    }
}

void MitsubaBsdfs::read_conductor(const Plugin& bsdf, SceneMaterial& m) {
    read_roughness(bsdf, m);
    m.metallic = {1};
    m.color = limited(input(bsdf, "specular_reflectance", 1));
    const std::string metal = bsdf.parameters.text("material", document_.is_old ? "Cu" : "none");
    const auto has = [&](std::string_view name) {
        return bsdf.parameters.has(name) || std::ranges::count(bsdf.children, name, &PluginChild::name) > 0;
    };
    if (has("eta") || has("k")) {
        m.conductor_eta = limited(input(bsdf, "eta", 0), 1000);
        m.conductor_k = limited(input(bsdf, "k", 1), 1000);
    } else if (metal != "none" && !set_named_conductor(m, metal)) {
        approximated(bsdf, fmt::format("a plain mirror, since the 'material' '{}' is not known", metal));
    } else if (metal == "none" && m.color != ColorInput{vec3(1)}) {
        m.conductor_k.factor = vec3(1);  // a perfect mirror, so that the tint is the same at every angle
    }
    bsdf.parameters.pass_over_if("ext_eta", {"air", "vacuum", "1"});
}

void MitsubaBsdfs::read_hair(const Plugin& bsdf, SceneMaterial& m) {
    const Parameters& p = bsdf.parameters;
    m.hair = true;
    m.black_back = false;
    m.color = {vec3(1)};
    m.ior.factor = relative_ior(bsdf, "amber");
    m.roughness = {p.number("longitudinal_roughness", 0.3f, 0, 1)};
    m.hair_radial_roughness = {p.number("azimuthal_roughness", 0.3f, 0, 1)};
    m.hair_tilt = p.number("scale_tilt", 2, -90, 90);
    if (p.has("sigma_a") || std::ranges::count(bsdf.children, "sigma_a", &PluginChild::name) > 0) {
        m.hair_absorption = input(bsdf, "sigma_a", 0);
        m.hair_absorption.factor = glm::min(m.hair_absorption.factor * p.number("scale", 1, 0, 1e15f), 1e15f);
    } else {
        m.eumelanin = {p.number("eumelanin", 1.3f, 0, 1e15f)};
        m.pheomelanin = {p.number("pheomelanin", 0.2f, 0, 1e15f)};
    }
}

MitsubaBsdfs::Surface MitsubaBsdfs::read_bsdf(const Plugin& bsdf) {
    static const std::set<std::string> wrappers = {"twosided",  "mask",        "bumpmap", "bump",        "normalmap",
                                                   "blendbsdf", "mixturebsdf", "coating", "roughcoating"};
    const std::string& type = bsdf.type;
    if (wrappers.contains(type)) return read_wrapper(bsdf);
    const Parameters& p = bsdf.parameters;
    Surface result{SceneMaterial{{type, bsdf.location}}};
    SceneMaterial& m = result.material;
    m.black_back = !type.ends_with("dielectric") && type != "difftrans" && type != "null";
    if (type == "conductor" || type == "roughconductor") {
        read_conductor(bsdf, m);
    } else if (type.ends_with("dielectric")) {
        set_glass(m, relative_ior(bsdf, "bk7"), type == "thindielectric");
        read_roughness(bsdf, m);
        m.color = limited(input(bsdf, "specular_transmittance", 1));
        p.pass_over_if("specular_reflectance", {"1"});
    } else if (type == "plastic" || type == "roughplastic" || type == "pplastic" || type == "phong" || type == "ward") {
        read_roughness(bsdf, m);
        m.color = limited(input(bsdf, "diffuse_reflectance", 0.5f));
        m.specular = share(bsdf, "specular_reflectance", 1);
        m.ior.factor = relative_ior(bsdf, "polypropylene");
        result.nonlinear = p.flag("nonlinear", false);
        if (type == "phong") m.roughness = {roughness_from_shininess(constant(bsdf, "exponent", 30).x)};
        approximated(bsdf, "a glossy base, whose 'diffuse_reflectance' does not depend on the light's angle");
        if (result.nonlinear && m.color.texture != kNone)
            approximated(bsdf, "darkened by its texture's mean, where Mitsuba darkens each texel");
    } else if (type.starts_with("principled")) {
        read_principled(bsdf, m);
    } else if (type == "difftrans") {
        set_diffuse_sheet(m, {vec3(0)}, input(bsdf, "transmittance", 0.5f));
    } else if (type == "hair") {
        read_hair(bsdf, m);
    } else if (type == "null") {
        m.boundary = true;
    } else {
        if (type != "diffuse") approximated(bsdf, "not supported, and is taken as diffuse");
        if (type != "diffuse") bsdf.pass_over_all();
        m.color = limited(input(bsdf, p.has("diffuse_reflectance") ? "diffuse_reflectance" : "reflectance", 0.5f));
        m.specular = {0};
    }
    return result;
}

Index MitsubaBsdfs::surface(const Plugin& bsdf) {
    if (!surfaces_.contains(&bsdf)) {
        Surface result = read_bsdf(bsdf);
        if (!bsdf.id.empty()) result.material.name = bsdf.id;
        surfaces_[&bsdf] = assembly_.define_material(std::move(result.material), result.nonlinear);
    }
    return surfaces_[&bsdf];
}

}  // namespace blitray
