#include "session/photon_maps.h"

#include <bit>
#include <cmath>

#include "kernels/sampling/sampler.h"
#include "pack/distribution.h"
#include "session/room.h"

namespace blitray {
namespace {

// About one for each pixel.
uint32_t photons_per_map(glm::uvec2 size) {
    return std::bit_floor(static_cast<uint32_t>(std::clamp(1.5 * size.x * size.y, 0x1p12, 0x1p21)));
}

// A square's area shrinks with the cube root of the maps so far, so that both noise and blur go to zero.
PhotonMap shape_of_map(const RenderView& view, uint32_t number) {
    constexpr float kFirstWidth = 3;  // in pixels
    const vec2 width =
        pixel_cone(view.camera, view.film.height) * (kFirstWidth * std::pow(static_cast<float>(number + 1), -1.0f / 6));
    const Sampler sampler(view.settings.seed, 0, number, 0);
    const Frame axes =
        frame_around(sample_cone(sampler.point(Draw::lens), 2), sample_cone(sampler.point(Draw::flight), 2));
    return {{}, axes, view.camera.position, {sampler.point(Draw::pixel), sampler.point(Draw::light)}, width.x, width.y};
}

}  // namespace

size_t PhotonMaps::bytes_needed(const PathSettings& settings, glm::uvec2 size) {
    return settings.caustics ? 2 * sizeof(PhotonCell) * photons_per_map(size) : 0;
}

void PhotonMaps::take_scene(const PackedScene& packed) {
    forget();
    CasterTables tables = packed.settings.caustics ? pack_casters(packed) : CasterTables();
    casters_ = std::move(tables.casters);
    collider_count_ = packed.colliders.size();
    first_triangles_ = {device_, tables.first_triangles};
    triangle_cdfs_ = {device_, tables.triangle_cdfs};
    if (!are_used()) cells_ = {};
}

RenderView PhotonMaps::with_map(RenderView view, uint32_t sample) {
    if (!are_used()) return view;
    const glm::uvec2 size(view.film.width, view.film.height);
    const uint32_t photons = photons_per_map(size);
    if (const size_t bytes = bytes_needed(view.settings, size); bytes > cells_.bytes())
        require_room(device_, bytes, {{"the photon map", bytes}});
    if (!number_) {
        const std::vector<CdfEntry> cdf = caster_cdf(casters_, collider_count_, view.camera);
        device_.write<CdfEntry>(collider_cdf_.at_least(device_, cdf.size()), cdf);
    }
    const uint32_t number = sample / kSamplesPerMap;
    view.scene.features |= kCaustics;
    view.caustics = {
        shape_of_map(view, number),
        {collider_cdf_.span().subspan(0, collider_count_ + 1), first_triangles_.span(), triangle_cdfs_.span()}};
    view.caustics.map.cells = cells_.at_least(device_, size_t{2} * photons);
    if (number_ != number) {
        device_.zero(view.caustics.map.cells);
        device_.trace_photons({view, number, photons});
        number_ = number;
    }
    return view;
}

}  // namespace blitray
