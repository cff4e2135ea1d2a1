#include "pack/fog.h"

#include "scene/cameras.h"

namespace blitray {
namespace {

bool is_well_inside(const Bounds& inner, const Bounds& outer) {
    return all(greaterThan(inner.low, outer.low)) && all(lessThan(inner.high, outer.high));
}

}  // namespace

Fog FogPacker::pack(const Scene& scene, const std::vector<Placement>& placements, std::span<const Index> edited) {
    Fog fog;
    if (scene.fog.absorption + scene.fog.scattering == vec3(0)) {
        *this = {};
        return fog;
    }
    bool may_shrink = nodes_.empty();
    for (size_t i = nodes_.size(); i < scene.nodes.size(); ++i)
        nodes_.push_back(finder_.of(scene.nodes[i], placements[i]));
    for (const Index node : edited) {
        may_shrink |= !is_well_inside(nodes_[node], all_);
        all_.grow(nodes_[node] = finder_.of(scene.nodes[node], placements[node]));
    }
    if (may_shrink) {
        Bounds all;
        for (const Bounds& bounds : nodes_) all.grow(bounds);
        all_ = all;
    }
    store(fog.medium.absorption, scene.fog.absorption);
    store(fog.medium.scattering, scene.fog.scattering);
    fog.medium.anisotropy = scene.fog.anisotropy;
    store(fog.center, all_.center());
    fog.radius = scene.fog.radius;
    if (fog.radius > 0) return fog;
    fog.radius = all_.radius();
    for (const SceneCamera& camera : scene.cameras)
        fog.radius = max(fog.radius, length(in_world(camera, placements).position - all_.center()));
    fog.radius = fog.radius > 0 ? 2 * fog.radius : 1;
    return fog;
}

}  // namespace blitray
