// A Volume for each collider whose medium varies, with its majorants, and the tree over them.
#pragma once

#include <map>

#include "pack/changes.h"
#include "pack/packed_scene.h"
#include "scene/hierarchy.h"

namespace blitray {

constexpr const char* kMajorantsName = "majorants";  // of their buffers

class VolumePacker {
public:
    // Needs all else but the lights packed. The majorants of graphs go into texel buffers from `first_buffer` on.
    void pack(const Scene& scene, size_t first_buffer, PackedScene& packed, PackChanges& changes);

    Features features() const { return features_; }

private:
    struct Round;

    void add_volumes(Round& round, Index collider);
    GridRef measured(Round& round, Index collider, const Bounds& own, uint32_t kind);

    std::map<size_t, Grid> majorants_;  // by a hash of all that they depend on
    Features features_ = 0;
};

}  // namespace blitray
