// Mitsuba's spectra, textures, BSDFs and media.
#pragma once

#include "formats/mitsuba/plugins.h"

namespace blitray {

class MitsubaBsdfs {
public:
    MitsubaBsdfs(const MitsubaDocument& document, Assembly& assembly) : document_(document), assembly_(assembly) {}

    // Returns a material that the assembly has defined.
    Index surface(const Plugin& bsdf);

    // A number, a spectrum or a texture.
    ColorInput input(const Plugin& owner, std::string_view name, float fallback, bool is_reflectance = true);
    // A texture in its place is reported.
    vec3 constant(const Plugin& owner, std::string_view name, float fallback, bool is_reflectance = true);

private:
    struct Surface {
        SceneMaterial material;
        bool nonlinear = false;
    };

    ColorInput texture(const Plugin& plugin, bool is_reflectance);
    ColorInput read_texture(const Plugin& plugin, bool is_reflectance);
    ScalarInput share(const Plugin& owner, std::string_view name, float fallback) {
        return to_scalar(limited(input(owner, name, fallback)));
    }
    ColorInput read_bitmap_or_pattern(const Plugin& plugin);
    void read_conductor(const Plugin& bsdf, SceneMaterial& material);
    void read_hair(const Plugin& bsdf, SceneMaterial& material);
    float ior(const Plugin& bsdf, const std::string& name, const std::string& fallback) const;
    float relative_ior(const Plugin& bsdf, const std::string& inside) const;
    void read_roughness(const Plugin& bsdf, SceneMaterial& material);
    void read_principled(const Plugin& bsdf, SceneMaterial& material);
    Surface read_wrapper(const Plugin& bsdf);
    SceneMaterial read_blend(const Plugin& bsdf, const std::vector<const PluginChild*>& inner);
    SceneMaterial wrap_parts(const Plugin& bsdf, SceneMaterial mix);
    void wrap(const Plugin& bsdf, SceneMaterial& material);
    Surface read_bsdf(const Plugin& bsdf);
    void approximated(const Plugin& plugin, std::string_view how, WarningKind kind = WarningKind::of_caller()) const;

    const MitsubaDocument& document_;
    Assembly& assembly_;
    std::map<const Plugin*, Index> surfaces_;
    std::map<const Plugin*, ColorInput> textures_;
};

}  // namespace blitray
