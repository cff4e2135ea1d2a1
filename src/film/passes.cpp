#include "film/passes.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "kernels/film/auxiliary_pixels.h"
#include "kernels/film/film.h"
#include "scene/error.h"
#include "scene/light_groups.h"

namespace blitray {
namespace {

std::vector<std::string_view> pass_names(bool only_for_exr) {
    std::vector<std::string_view> names;
    for (const Pass& pass : all_passes()) {
        if (!only_for_exr || !pass.channels.empty()) names.emplace_back(pass.name);
    }
    if (only_for_exr) names.insert(names.end(), {kLightGroupLayers, kCryptomatteLayers});
    return names;
}

const Pass& pass_among(std::string_view name, const std::vector<std::string_view>& names) {
    if (std::ranges::count(names, name) == 0)
        throw Error(fmt::format("unknown layer '{}'{}", name, suggestion(name, names)));
    return *std::ranges::find(all_passes(), name, &Pass::name);
}

}  // namespace

std::span<const Pass> all_passes() {
    using enum PassSource;
    using enum PassType;
    // clang-format off
    static const Pass kPasses[] = {
        {"color", film, offsetof(DevelopedPixel, color), 4, number, {},
         Look::light, 0, "Rendered", "The picture."},
        {"display", picture, 0, 1, four_bytes},
        {"denoised", denoised_picture, 0, 4, number},
        {"denoised_display", denoised_picture, 0, 1, four_bytes},
        {"albedo", surfaces, offsetof(SurfacePixel, albedo), 3, number, {"albedo.R", "albedo.G", "albedo.B"},
         Look::reflectance, 0, "Albedo", "The colour of the first surface, without light."},
        {"normal", surfaces, offsetof(SurfacePixel, normal), 3, number, {"normal.X", "normal.Y", "normal.Z"},
         Look::direction, 0, "Normal", "The shading normal, in world space."},
        {"depth", identities, offsetof(PixelIdentity, depth), 1, number, {"Z"},
         Look::distance, 0, "Depth", "Mid grey at the distance in focus."},
        {"id", identities, offsetof(PixelIdentity, collider), 1, collider, {"id"},
         Look::label, 0, "Collider", "A colour for each collider."},
        {"variance", film, offsetof(DevelopedPixel, variance), 1, number, {"variance"},
         Look::deviation, 0.05f, "Noise", "From black to pale yellow at a standard error of 0.05."},
        {"samples", film, offsetof(DevelopedPixel, samples), 1, count, {"sample_count"},
         Look::count, 0, "Samples", "From black to pale yellow at the scene's spp."},
        {"cost", costs, 0, 1, number, {"cost"},
         Look::heat, 100, "Traversal cost", "From black to pale yellow at 100 nodes and primitives a ray."},
        {"instance", labels, offsetof(PixelLabels, instance_id), 1, count, {"instance"}},
        {"semantic", labels, offsetof(PixelLabels, semantic_id), 1, count, {"semantic"}},
        {"distance", labels, offsetof(PixelLabels, distance), 1, number, {"distance"}},
        {"surface_normal", labels, offsetof(PixelLabels, normal), 3, number,
         {"surface_normal.X", "surface_normal.Y", "surface_normal.Z"}},
        {"uv", labels, offsetof(PixelLabels, uv), 2, number, {"uv.U", "uv.V"}},
        {"position", labels, offsetof(PixelLabels, position), 3, number, {"position.X", "position.Y", "position.Z"}},
        {"flow", labels, offsetof(PixelLabels, flow), 2, number, {"flow.X", "flow.Y"}},
        {"emission", sorted, kEmissionPass, 3, number, {"emission.R", "emission.G", "emission.B"},
         Look::light, 0, "Emission", "What the camera sees glow, and the backdrop."},
        {"diffuse", sorted, kDiffusePass, 3, number, {"diffuse.R", "diffuse.G", "diffuse.B"},
         Look::light, 0, "Diffuse", "Light that the first surface scatters evenly."},
        {"glossy", sorted, kGlossyPass, 3, number, {"glossy.R", "glossy.G", "glossy.B"},
         Look::light, 0, "Glossy", "Its reflections."},
        {"transmission", sorted, kTransmissionPass, 3, number, {"transmission.R", "transmission.G", "transmission.B"},
         Look::light, 0, "Transmission", "Light that comes through it."},
        {"volume", sorted, kVolumePass, 3, number, {"volume.R", "volume.G", "volume.B"},
         Look::light, 0, "Volume", "Light that a medium scatters towards the camera."},
    };
    // clang-format on
    return kPasses;
}

const Pass& pass_named(std::string_view name) {
    static const std::vector<std::string_view> kNames = pass_names(false);
    return pass_among(name, kNames);
}

std::string exr_pass_names() { return fmt::format("{}", fmt::join(pass_names(true), ",")); }

ExrLayers parse_exr_layers(const std::string& list) {
    RenderSettings settings;
    settings.layers = list;
    ExrLayers layers;
    for (const std::string& name : layer_names(settings)) {
        if (name == kLightGroupLayers || name == kCryptomatteLayers) {
            (name == kLightGroupLayers ? layers.light_groups : layers.cryptomatte) = true;
        } else if (const Pass* pass = &pass_among(name, pass_names(true));
                   std::ranges::count(layers.passes, pass) == 0) {
            layers.passes.push_back(pass);
        }
    }
    return layers;
}

size_t bytes_per_pixel(PassSource source) {
    switch (source) {
        case PassSource::film: return sizeof(DevelopedPixel);
        case PassSource::surfaces: return sizeof(SurfacePixel);
        case PassSource::identities: return sizeof(PixelIdentity);
        case PassSource::labels: return sizeof(PixelLabels);
        case PassSource::costs: return sizeof(float);
        case PassSource::sorted:  // the film has room for them
        case PassSource::picture:
        case PassSource::denoised_picture: break;
    }
    return 0;
}

}  // namespace blitray
