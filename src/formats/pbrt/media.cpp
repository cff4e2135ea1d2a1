#include "formats/pbrt/media.h"

#include <fmt/format.h>

#include "formats/foreign/measured.h"
#include "formats/grids/grid_file.h"
#include "formats/grids/vdb.h"
#include "kernels/geometry/placement.h"
#include "scene/node_table.h"
#include "scene/spectrum.h"

namespace blitray {
namespace {

using Voxels = std::optional<SceneTexture>;

// pbrt scales a black body so that its brightest wavelength is 1.
const RampStops& normalised_blackbodies() {
    static const RampStops stops = [] {
        constexpr int kStops = 200;
        RampStops table = {{400, vec3(0)}};
        for (int i = 0; i < kStops; ++i) {
            const double kelvin = 500 * std::pow(40.0, static_cast<double>(i) / (kStops - 1));
            const auto planck = [&](double nm) {
                return 1 / (std::pow(nm, 5) * std::expm1(1.438777e7 / (nm * kelvin)));
            };
            const vec3 color = spectrum_to_rgb(
                [&](float nm) { return static_cast<float>(planck(nm) / planck(2.8977721e6 / kelvin)); });
            table.push_back({static_cast<float>(kelvin), glm::max(color, 0.0f)});
        }
        return table;
    }();
    return stops;
}

// All that a medium on a grid has. Its emission is multiplied by its absorption.
struct Grids {
    SceneFog coefficients;
    Voxels density{}, albedo{}, temperature{}, emission{};
    vec3 radiance{0};  // multiplies the last two
    float temperature_offset = 0;
    float temperature_scale = 1;

    void fill(SceneMaterial& material, const glm::dmat4& matrix, Assembly& assembly) const {
        const auto input = [&](const Voxels& grid) {
            return ColorInput{vec3(1), grid ? add_placed_grid(assembly.scene, *grid, matrix) : kNone};
        };
        material.absorption = coefficients.absorption;
        material.scattering = coefficients.scattering;
        material.scattering_anisotropy = coefficients.anisotropy;
        material.density = input(density);
        material.volume_color = input(albedo);
        if (radiance == vec3(0)) return;

        const Named named{material.name + ".emission", material.origin};
        ColorInput glow = assembly.product(named, {radiance}, input(emission), false);
        if (temperature) {
            const Index kelvin = add_node(assembly.scene, named, NodeType::math,
                                          {{"operation", std::string("multiply_add")},
                                           {"a", to_scalar(input(temperature))},
                                           {"b", ScalarInput{temperature_scale}},
                                           {"c", ScalarInput{-temperature_offset * temperature_scale}}});
            const Index color = add_node(assembly.scene, named, NodeType::ramp,
                                         {{"value", ScalarInput{1, kelvin}}, {"stops", normalised_blackbodies()}});
            glow = assembly.product(named, glow, {vec3(1), color}, false);
        }
        const ColorInput absorbed =
            albedo ? assembly.function_of(named, "subtract", {vec3(1)}, material.volume_color, false)
                   : ColorInput{vec3(1)};
        glow = assembly.product(named, glow, assembly.product(named, material.density, absorbed, false), false);
        material.volume_emission =
            limited({glow.factor * (albedo ? coefficients.scattering : coefficients.absorption), glow.texture}, 1e15f);
    }
};

// The lists of numbers that a medium has itself.
class InlineGrids {
public:
    InlineGrids(const Named& named, const Parameters& p, Budget& budget)
        : named_(named), p_(p), budget_(budget), size_(side("nx"), side("ny"), side("nz")) {
        bounds_.grow(p.point("p0", vec3(0)));
        bounds_.grow(p.point("p1", vec3(1)));
    }

    // Null if there is none.
    const std::vector<double>* numbers(std::string_view name, uint32_t channels) const {
        const Parameter* given = p_.find(name);
        if (given != nullptr && given->numbers.size() != size_t{channels} * size_.x * size_.y * size_.z)
            given->refuse(fmt::format("a list for {} x {} x {} voxels", size_.x, size_.y, size_.z));
        return given == nullptr ? nullptr : &given->numbers;
    }

    Voxels make(std::string_view name, uint32_t channels, const std::function<double(size_t)>& number) const {
        SceneTexture texture{{fmt::format("{}.{}", named_.name, name), named_.origin}};
        const auto value_of = [&](size_t voxel, uint32_t channel) {
            return static_cast<float>(std::clamp(number(voxel * channels + channel), -1e15, 1e15));
        };
        texture.voxels = std::make_shared<const Grid>(
            make_dense_grid(size_, channels, bounds_.low, bounds_.high, value_of, named_.origin, budget_));
        texture.fade_edges = true;
        return texture;
    }

    Voxels read(std::string_view name, uint32_t channels) const {
        const std::vector<double>* given = numbers(name, channels);
        return given == nullptr ? std::nullopt : make(name, channels, [&](size_t i) { return (*given)[i]; });
    }

private:
    int side(std::string_view name) const { return static_cast<int>(p_.number(name, 1, 1, kMaxGridSide)); }

    const Named& named_;
    const Parameters& p_;
    Budget& budget_;
    glm::ivec3 size_;
    Bounds bounds_;
};

void read_temperature(const Parameters& p, Grids& grids) {
    grids.temperature_offset =
        p.number(p.has("temperatureoffset") ? "temperatureoffset" : "temperaturecutoff", 0, -1e6f, 1e6f);
    grids.temperature_scale = p.number("temperaturescale", 1, -1e6f, 1e6f);
}

void read_uniform_grid(const InlineGrids& lists, const Parameters& p, const PbrtTextures& textures, Grids& grids) {
    grids.density = lists.read("density", 1);
    grids.temperature = lists.read("temperature", 1);
    if (grids.temperature) read_temperature(p, grids);
    if (!grids.temperature && !p.has("Le")) return;
    grids.radiance = grids.temperature ? vec3(1) : textures.radiance(p, "Le");
    grids.emission = lists.read("Lescale", 1);
}

void read_rgb_grid(const InlineGrids& lists, const Parameters& p, Grids& grids) {
    const std::vector<double>* absorption = lists.numbers("sigma_a", 3);
    const std::vector<double>* scattering = lists.numbers("sigma_s", 3);
    if (absorption == nullptr && scattering == nullptr) return;
    const auto at = [](const std::vector<double>* values, size_t i) {
        return values == nullptr ? 1 : std::max((*values)[i], 0.0);
    };
    const auto extinction = [&](size_t i) { return at(absorption, i) + at(scattering, i); };
    grids.density = lists.make("density", 3, extinction);
    grids.albedo =
        lists.make("albedo", 3, [&](size_t i) { return extinction(i) > 0 ? at(scattering, i) / extinction(i) : 1; });
    grids.albedo->fade_edges = false;
    grids.emission = lists.read("Le", 3);
    if (grids.emission) grids.radiance = vec3(p.number("Lescale", 1, 0, 1e15f));
}

void read_nanovdb(const Named& named, const Parameters& p, const std::filesystem::path& folder, Loading& loading,
                  Grids& grids) {
    if (!p.has("filename")) throw Error(named.origin, "a 'nanovdb' medium needs a 'filename'");
    const std::filesystem::path file = loading.require_asset(folder, p.text("filename"), named.origin);
    grids.density = grid_texture({named.name + ".density", named.origin}, file, p.text("gridname", "density"), loading);
    const std::string heat = p.text("temperaturename", "temperature");
    if (std::ranges::count(vdb_grid_names(file, loading), heat) == 0) return;
    grids.temperature = grid_texture({named.name + ".temperature", named.origin}, file, heat, loading);
    grids.radiance = vec3(p.number(p.has("LeScale") ? "LeScale" : "Lescale", 1, 0, 1e15f));
    read_temperature(p, grids);
}

SceneFog read_coefficients(const Named& named, const Parameters& p, const PbrtTextures& textures, Warnings& warnings) {
    std::optional<SceneFog> given =
        p.text("type") == "rgbgrid" ? SceneFog{vec3(0), vec3(1)} : named_medium(p.text("preset"));
    if (!given && p.has("preset"))
        warnings.add(named.origin, fmt::format("the 'preset' '{}' is not known", p.text("preset")));
    if (!given) given = {textures.constant(p, "sigma_a", 1), textures.constant(p, "sigma_s", 1)};
    const float scale = p.number("scale", 1, 0, 1e12f);
    return {glm::min(given->absorption * scale, 1e15f), glm::min(given->scattering * scale, 1e15f),
            clamp(p.number("g", 0), -0.99f, 0.99f)};
}

}  // namespace

ForeignMedium read_pbrt_medium(const Named& named, const Parameters& p, const glm::dmat4& to_world,
                               const std::filesystem::path& folder, const PbrtTextures& textures, Assembly& assembly) {
    const std::string type = p.text("type");
    if (type != "homogeneous" && type != "uniformgrid" && type != "heterogeneous" && type != "rgbgrid" &&
        type != "nanovdb") {
        p.pass_over_all();
        assembly.warnings.add(named.origin, fmt::format("a '{}' medium is not supported, and is left empty", type));
        return {};
    }
    Grids grids{read_coefficients(named, p, textures, assembly.warnings)};
    if (type == "homogeneous") return {grids.coefficients};
    if (!is_usable(to_world)) throw Error(named.origin, "the medium's transform squashes it flat, or is too large");

    if (type == "nanovdb") {
        read_nanovdb(named, p, folder, assembly.loading, grids);
    } else {
        const InlineGrids lists(named, p, assembly.loading.budget);
        type == "rgbgrid" ? read_rgb_grid(lists, p, grids) : read_uniform_grid(lists, p, textures, grids);
    }
    if (!grids.density) throw Error(named.origin, fmt::format("a '{}' medium needs the values of its voxels", type));
    const auto fill = [grids, &assembly](SceneMaterial& material, const glm::dmat4& matrix) {
        grids.fill(material, matrix, assembly);
    };
    return {{}, std::make_shared<GridMedium>(GridMedium{named, to_world, bounds_of(*grids.density->voxels), fill})};
}

}  // namespace blitray
