#include "formats/mitsuba/media.h"

#include <glm/gtc/matrix_transform.hpp>

#include "formats/foreign/measured.h"
#include "formats/grids/grid_file.h"
#include "kernels/geometry/placement.h"

namespace blitray {

const ForeignMedium& MitsubaMedia::medium(const Plugin& plugin) {
    if (!known_.contains(&plugin)) known_[&plugin] = read(plugin);
    return known_[&plugin];
}

float MitsubaMedia::read_anisotropy(const Plugin& medium) const {
    const Plugin* phase = medium.child("phase");
    if (phase == nullptr || phase->type == "isotropic") return 0;
    if (phase->type == "hg") return clamp(phase->parameters.number("g", 0.8f), -0.99f, 0.99f);
    phase->warn(assembly_.warnings, "taken as isotropic");
    phase->pass_over_all();
    return 0;
}

// With its matrix to the world. Mitsuba 3 puts a grid into the unit cube, unless it is told to use the file's box.
std::optional<SceneTexture> MitsubaMedia::read_grid(const Plugin& medium, std::string_view name) {
    const PluginChild* child = medium.peek("volume", name);
    if (medium.type != "heterogeneous" || child == nullptr || child->plugin->type != "gridvolume") return std::nullopt;
    const Plugin& volume = child->use();
    const Parameters& p = volume.parameters;
    SceneTexture texture = grid_texture({medium.named().name + "." + std::string(name), volume.location},
                                        document_.existing_file(volume, assembly_.loading), "", assembly_.loading);
    glm::dmat4 matrix = p.matrix("to_world");
    if (document_.is_old ? p.has("min") && p.has("max") : !p.flag("use_grid_bbox", false)) {
        const Bounds own = bounds_of(*texture.voxels);
        const Bounds wanted =
            document_.is_old ? Bounds{p.point("min", vec3(0)), p.point("max", vec3(1))} : Bounds{vec3(0), vec3(1)};
        matrix = glm::scale(glm::translate(matrix, glm::dvec3(wanted.low)),
                            glm::dvec3((wanted.high - wanted.low) / (own.high - own.low)));
        matrix = glm::translate(matrix, glm::dvec3(-own.low));
    }
    if (!is_usable(matrix)) throw Error(volume.location, "the volume's transform squashes it flat, or is too large");
    texture.grid_matrix = matrix;
    p.pass_over({"raw", "accel", "max_value", "send_data"});
    p.pass_over_if("filter_type", {"trilinear"});
    p.pass_over_if("wrap_mode", {"clamp"});
    return texture;
}

SceneFog MitsubaMedia::read_coefficients(const Plugin& medium) {
    const Parameters& p = medium.parameters;
    if (const std::optional<SceneFog> preset = named_medium(p.text("material")))
        return {preset->absorption, preset->scattering};
    if (p.has("material")) medium.warn(assembly_.warnings, "left without its 'material', which is not known");
    if (p.has("sigma_s") || p.has("sigma_a"))
        return {bsdfs_.constant(medium, "sigma_a", 0), bsdfs_.constant(medium, "sigma_s", 0)};
    const vec3 albedo = glm::min(bsdfs_.constant(medium, "albedo", 0.75f), 1.0f);
    const vec3 extinction =
        bsdfs_.constant(medium, medium.peek("volume", "density") != nullptr ? "density" : "sigma_t", 1);
    return {extinction * (1.0f - albedo), extinction * albedo};
}

ForeignMedium MitsubaMedia::read(const Plugin& medium) {
    if (medium.type != "homogeneous" && medium.type != "heterogeneous") {
        medium.warn(assembly_.warnings, "not supported, and is left empty");
        medium.pass_over_all();
        return {};
    }
    const Parameters& p = medium.parameters;
    p.pass_over({"sample_emitters", "has_spectral_extinction", "method", "step_size"});
    const float scale = p.number("scale", 1, 0, 1e12f);
    const float anisotropy = read_anisotropy(medium);
    const char* extinction_name = document_.is_old ? "density" : "sigma_t";
    const std::optional<SceneTexture> density = read_grid(medium, extinction_name);
    const std::optional<SceneTexture> color = read_grid(medium, "albedo");
    if (!density && !color) {
        const SceneFog own = read_coefficients(medium);
        return {{glm::min(own.absorption * scale, 1e15f), glm::min(own.scattering * scale, 1e15f), anisotropy}};
    }

    const vec3 extinction = glm::min(scale * (density ? vec3(1) : bsdfs_.constant(medium, extinction_name, 1)), 1e15f);
    const vec3 albedo = color ? vec3(1) : glm::min(bsdfs_.constant(medium, "albedo", 0.75f), 1.0f);
    const SceneTexture& first = density ? *density : *color;
    const glm::dmat4 to_world = first.grid_matrix;
    const auto fill = [=, &scene = assembly_.scene](SceneMaterial& material, const glm::dmat4& matrix) {
        material.absorption = extinction * (1.0f - albedo);
        material.scattering = extinction * albedo;
        material.scattering_anisotropy = anisotropy;
        if (density) material.density.texture = add_placed_grid(scene, *density, matrix * inverse(to_world));
        if (color) material.volume_color.texture = add_placed_grid(scene, *color, matrix * inverse(to_world));
    };
    return {{}, std::make_shared<GridMedium>(GridMedium{medium.named(), to_world, bounds_of(*first.voxels), fill})};
}

}  // namespace blitray
