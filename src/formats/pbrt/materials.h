// pbrt's spectra, textures and materials.
#pragma once

#include "formats/foreign/assembly.h"

namespace blitray {

class PbrtMaterials {
public:
    PbrtMaterials(Assembly& assembly, std::filesystem::path folder) : assembly_(assembly), folder_(std::move(folder)) {}

    void define_texture(const Named& named, const std::string& type, const Parameters& parameters);

    // These return a material that the assembly has defined.
    Index define(const Named& named, const std::string& type, const Parameters& parameters);
    void define_named(const Named& named, const Parameters& parameters);
    Index find(const std::string& name, const Location& where) const;

    // A number, a spectrum or a texture.
    ColorInput input(const Parameters& parameters, std::string_view name, float fallback) const;
    // A texture in its place is reported.
    vec3 constant(const Parameters& parameters, std::string_view name, float fallback) const;
    // A light's spectrum. Those not given as RGB have a luminance of 1.
    vec3 radiance(const Parameters& parameters, std::string_view name) const;

    // An image that a material or light names by its file.
    Index add_image(const Parameters& parameters, std::string_view name, ColorSpace color_space);

private:
    vec3 spectrum(const Parameter& parameter, bool is_reflectance) const;
    ColorInput read_texture(const Named& named, const std::string& type, const Parameters& parameters);
    void read_roughness(const Parameters& parameters, const std::string& prefix, SceneMaterial& material) const;
    void read_conductor(const Parameters& parameters, const std::string& prefix, SceneMaterial& material) const;
    void read_subsurface(const Parameters& parameters, SceneMaterial& material) const;
    float ior(const Parameters& parameters, const std::string& name, float fallback) const;

    Assembly& assembly_;
    std::filesystem::path folder_;
    std::map<std::string, ColorInput> textures_;
    std::map<std::string, Index> named_;
};

}  // namespace blitray
