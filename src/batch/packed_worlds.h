// A scene that is packed for a batch: what differs between worlds is kept apart from what they share.
#pragma once

#include "accel/bvh_accelerator.h"
#include "batch/inputs.h"

namespace blitray {

// The lists are those of Worlds.
struct PackedWorlds {
    PackedScene scene;
    BvhAccelerator accelerator;  // without the movers in its object tree
    bool has_emitters = false;
    bool may_cut_out = false;  // in some world, a collider that does not in the scene

    std::vector<Mover> movers;
    std::vector<CenteredBox> outlines;
    std::vector<int32_t> varied_materials;
    std::vector<Lamp> lamps, suns;
    std::vector<CameraLink> cameras;
    std::vector<Sky> skies;

    // `other_skies` follow the scene's own. `instance_ids` is sorted.
    PackedWorlds(Scene source, const Variation& variation, std::span<const Environment> other_skies,
                 std::span<const int32_t> instance_ids, const TreeBuilder& builder, Warnings& warnings);
};

}  // namespace blitray
