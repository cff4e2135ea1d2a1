// Where the things of a scene were before, which optical flow is measured from.
#pragma once

#include "kernels/integrator/walk_jobs.h"
#include "pack/packed_scene.h"

namespace blitray {

// As Past has them.
struct PackedPast {
    Camera camera;
    std::vector<ColliderPast> colliders;
    std::vector<vec3> corners;
};

// Nodes and cameras are matched by name, and one that `before` lacks stands still. `collider_nodes` is PackedScene's.
PackedPast pack_past(const Scene& now, const Scene& before, const PackedScene& packed);

}  // namespace blitray
