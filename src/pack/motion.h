// The poses that colliders and the camera pass through while the shutter is open.
#pragma once

#include <map>

#include "pack/packed_scene.h"
#include "scene/hierarchy.h"

namespace blitray {

class ShutterPoses {
public:
    ShutterPoses(const Scene& scene, const std::vector<Placement>& placements)
        : scene_(scene), placements_(placements) {}

    // These give three words for each pose, or none for what stands still. The poses of a node start from the space
    // that `to_world` does.
    std::vector<Float4> of_node(Index node, const glm::dmat4& to_world);
    std::vector<Float4> of_camera(const SceneCamera& camera);

private:
    float frame_at(double time) const;
    glm::dmat4 local_at(Index node, float frame);
    glm::dmat4 parent_at(Index node, float frame);

    const Scene& scene_;
    const std::vector<Placement>& placements_;
    std::map<std::pair<Index, float>, glm::dmat4> parents_;  // in the world
    Node posed_;
};

// The collider at each of its poses, or as it is if it has none. All that it passes through lies between those.
std::vector<Collider> poses_of(const PackedScene& packed, Index collider);

}  // namespace blitray
