// pbrt's spectra and textures.
#pragma once

#include "formats/foreign/assembly.h"

namespace blitray {

class PbrtTextures {
public:
    PbrtTextures(Assembly& assembly, std::filesystem::path folder) : assembly_(assembly), folder_(std::move(folder)) {}

    // Float and spectrum textures have names of their own.
    void define(const Named& named, bool is_float, const std::string& type, const Parameters& parameters);

    // Whether every texture that they name has been defined.
    bool knows_all(const Parameters& parameters) const;

    // A number, a spectrum or a texture.
    ColorInput input(const Parameters& parameters, std::string_view name, float fallback, bool is_float = false) const;
    ScalarInput scalar(const Parameters& parameters, std::string_view name, float fallback) const {
        return to_scalar(input(parameters, name, fallback, true));
    }
    // A texture in its place is reported.
    vec3 constant(const Parameters& parameters, std::string_view name, float fallback, bool is_float = false) const;
    // A light's spectrum. Those not given as RGB have a luminance of 1.
    vec3 radiance(const Parameters& parameters, std::string_view name) const;

    // An image that a material or light names by its file.
    Index add_image(const Parameters& parameters, std::string_view name, ColorSpace color_space);

private:
    vec3 spectrum(const Parameter& parameter, bool is_reflectance) const;
    ColorInput read_texture(const Named& named, bool is_float, const std::string& type, const Parameters& parameters);

    Assembly& assembly_;
    std::filesystem::path folder_;
    std::map<std::string, ColorInput> floats_, spectra_;
};

}  // namespace blitray
