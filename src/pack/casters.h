// The colliders that photons start on.
#pragma once

#include "pack/packed_scene.h"

namespace blitray {

struct Caster {
    Index collider;
    vec3 center;
    float area;      // roughly
    float strength;  // the share of light that it mirrors or refracts, as roughly
};

// The last two are those of Casters.
struct CasterTables {
    std::vector<Caster> casters;
    std::vector<uint32_t> first_triangles;
    std::vector<CdfEntry> triangle_cdfs;
};

// Planes, curves and what moves are left out, and their caustics to the camera's paths.
CasterTables pack_casters(const PackedScene& packed);

// By how large each is from where the camera is.
std::vector<CdfEntry> caster_cdf(std::span<const Caster> casters, size_t collider_count, const Camera& camera);

}  // namespace blitray
