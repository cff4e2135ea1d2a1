// pbrt's materials.
#pragma once

#include <deque>

#include "formats/pbrt/textures.h"

namespace blitray {

// A material may be named, and may name textures and other materials, before they are defined.
class PbrtMaterials {
public:
    struct Definition {
        Named named;
        std::optional<std::string> type{};  // none while only its name is known
        Parameters parameters{};
        Index surface = kNone;  // in the assembly, once it has been made
    };

    PbrtMaterials(Assembly& assembly, PbrtTextures& textures) : assembly_(assembly), textures_(textures) {}

    // These last as long as this object.
    Definition& define(const Named& named, const std::string& type, Parameters parameters);
    void define_named(const Named& named, Parameters parameters);
    Definition& find(const std::string& name, const Location& where);

    // For when all files are read: makes those that had to wait.
    void finish();

    // What a light's shape is made of if it is not to be seen.
    Index invisible();

private:
    void make_if_ready(Definition& definition);
    Index make(Definition& definition, int depth);
    Index make_mix(const Definition& definition, int depth);
    void read_roughness(const Parameters& parameters, const std::string& prefix, SceneMaterial& material) const;
    void read_conductor(const Parameters& parameters, const std::string& prefix, SceneMaterial& material) const;
    void read_subsurface(const Parameters& parameters, SceneMaterial& material) const;
    void read_hair(const Parameters& parameters, SceneMaterial& material) const;
    float ior(const Parameters& parameters, const std::string& name, float fallback) const;

    Assembly& assembly_;
    PbrtTextures& textures_;
    std::deque<Definition> definitions_;
    std::map<std::string, Definition*> named_;
    Index invisible_ = kNone;
};

}  // namespace blitray
