// From lamps and glowing colliders to Light structs, with the bounds and powers that choosing among them needs.
#pragma once

#include "pack/light_tree.h"

namespace blitray {

// How many entries of the list a glowing collider has.
inline uint32_t light_count(const Collider& emitter) {
    return emitter.shape == ShapeKind::mesh ? emitter.triangle_count : 1;
}

// The three have an entry for each light. One that gives nothing has no intensity in its bounds.
struct LightList {
    std::vector<Light> lights;
    std::vector<LightBounds> bounds;
    std::vector<float> powers;
    std::vector<Index> second_halves;  // triangles that the light before them stands for
};

// The lamps, which are no suns, and then the lights of these colliders. None has a leaf yet.
LightList list_lights(std::span<const Light> lamps, std::span<const Index> emitters, const Scene& scene,
                      const std::vector<Placement>& placements, const PackedScene& packed);

// The packed lights, with those of meshes that have moved put where they are now.
std::vector<Light> lights_in_world(const PackedScene& packed);

}  // namespace blitray
