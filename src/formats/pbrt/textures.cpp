#include "formats/pbrt/textures.h"

#include <algorithm>

#include <fmt/format.h>

#include "formats/foreign/measured.h"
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
    return name.ends_with("-k") ? metal.conductor_k.factor : metal.conductor_eta.factor;
}

}  // namespace

vec3 PbrtTextures::spectrum(const Parameter& parameter, bool is_reflectance) const {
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

ColorInput PbrtTextures::input(const Parameters& parameters, std::string_view name, float fallback,
                               bool is_float) const {
    const Parameter* parameter = parameters.find(name);
    if (parameter == nullptr) return {vec3(fallback)};
    if (parameter->type != "texture") return {spectrum(*parameter, true)};
    // One of the other kind will do, though pbrt would refuse it.
    const std::string wanted = parameters.text(name);
    const bool from_floats = is_float ? floats_.contains(wanted) || !spectra_.contains(wanted)
                                      : floats_.contains(wanted) && !spectra_.contains(wanted);
    return find_named(from_floats ? floats_ : spectra_, wanted, "texture", parameter->location);
}

vec3 PbrtTextures::constant(const Parameters& parameters, std::string_view name, float fallback, bool is_float) const {
    const ColorInput value = input(parameters, name, fallback, is_float);
    if (value.texture == kNone) return value.factor;
    assembly_.warnings.add(parameters.find(name)->location, fmt::format("a texture on '{}' is ignored", name));
    return vec3(fallback);
}

vec3 PbrtTextures::radiance(const Parameters& parameters, std::string_view name) const {
    const Parameter* parameter = parameters.find(name);
    return parameter == nullptr ? vec3(1) : spectrum(*parameter, false);
}

Index PbrtTextures::add_image(const Parameters& parameters, std::string_view name, ColorSpace color_space) {
    if (!parameters.has(name) || parameters.text(name).empty()) return kNone;
    SceneTexture texture;
    texture.file = folder_ / parameters.text(name);
    texture.name = texture.file.stem().string();
    texture.origin = parameters.find(name)->location;
    texture.color_space = color_space;
    return append(assembly_.scene.textures, std::move(texture));
}

ColorInput PbrtTextures::read_texture(const Named& named, bool is_float, const std::string& type, const Parameters& p) {
    const auto approximated = [&](std::string_view how, WarningKind kind = WarningKind::of_caller()) {
        assembly_.warnings.add(named.origin, fmt::format("a '{}' texture is {}", type, how), kind);
    };
    if (type == "constant") return input(p, "value", 1, is_float);
    if (type == "scale") {
        const ColorInput a = input(p, "tex", 1, is_float);
        const ColorInput b = input(p, "scale", 1, true);
        // A colour's scale is a number.
        if (!is_float && b.texture != kNone) return assembly_.blend_of(named, {vec3(0)}, a, to_scalar(b), false);
        return assembly_.product(named, a, b, is_float);
    }
    if (type == "mix") {
        const ColorInput a = input(p, "tex1", 0, is_float);
        const ColorInput b = input(p, "tex2", 1, is_float);
        return assembly_.blend_of(named, a, b, scalar(p, "amount", 0.5f), is_float);
    }

    std::optional<std::pair<ColorInput, ColorInput>> squares;  // of a checker of textures
    std::vector<SceneTexture>& textures = assembly_.scene.textures;
    ColorInput result{vec3(1)};
    if (type == "imagemap") {
        if (p.text("filename").empty()) throw Error(named.origin, "an image texture needs a 'filename'");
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
        const ColorInput first = input(p, "tex1", 1, is_float);
        const ColorInput second = input(p, "tex2", 0, is_float);
        if (first.texture != kNone || second.texture != kNone) squares = {first, second};
        if (!squares) std::tie(textures.back().color1, textures.back().color2) = std::tie(first.factor, second.factor);
        if (p.number("dimension", 2) != 2) approximated("laid out by UV");
    } else if (type == "fbm" || type == "wrinkled" || type == "windy" || type == "marble") {
        approximated("approximated by noise in UV");
        result.texture = append(textures, {});
        textures.back().pattern = Pattern::noise;
    } else {
        approximated("not supported, and is taken as grey");
        p.pass_over_all();
        return {vec3(0.5f)};
    }
    if (p.text("mapping", "uv") != "uv") approximated("laid out by UV");
    SceneTexture& texture = textures.back();
    texture.name = named.name;
    texture.scale = vec2(p.number("uscale", 1), p.number("vscale", 1));
    // pbrt's v runs up the image.
    texture.offset = vec2(p.number("udelta", 0), 1 - texture.scale.y - p.number("vdelta", 0));
    if (squares) return assembly_.blend_of(named, squares->first, squares->second, to_scalar(result), is_float);
    if (type != "imagemap" || !p.flag("invert", false)) return result;
    return assembly_.function_of(
        named, "maximum", assembly_.function_of(named, "subtract", {vec3(1)}, result, is_float), {vec3(0)}, is_float);
}

void PbrtTextures::define(const Named& named, bool is_float, const std::string& type, const Parameters& parameters) {
    const ColorInput texture = read_texture(named, is_float, type, parameters);
    (is_float ? floats_ : spectra_)[named.name] = texture;
}

bool PbrtTextures::knows_all(const Parameters& parameters) const {
    return std::ranges::all_of(parameters.all, [&](const Parameter& p) {
        if (p.type != "texture" || p.texts.size() != 1) return true;
        const bool is_float =
            p.name.ends_with("roughness") || p.name == "displacement" || p.name == "alpha" || p.name == "amount";
        return (is_float ? floats_ : spectra_).contains(p.texts[0]);
    });
}

}  // namespace blitray
