// Building and refitting the tree of kernels/lights/light_tree.h.
#pragma once

#include <map>
#include <set>
#include "pack/packed_scene.h"
#include "scene/hierarchy.h"

namespace blitray {

// Where a light, or a group of them, is and shines. Angles are in radians.
struct LightBounds {
    Bounds box;
    vec3 axis{0, 1, 0};
    float spread = kPi;       // of the lights' own axes
    float falloff = kPi / 2;  // how far from its own axis each shines
    float intensity = 0;      // at its strongest
    Index light = kNone;
};

// Sets each light's tree_leaf.
std::vector<LightNode> build_light_tree(std::vector<LightBounds> bounds, std::vector<Light>& lights);

// Changes a tree's nodes in place, and keeps its shape. That may make it choose less well, but never wrongly.
class LightTreeRefit {
public:
    LightTreeRefit(std::vector<LightNode>& nodes, PackChanges& changes) : nodes_(nodes), changes_(changes) {}

    void set_leaf(int32_t index, const LightBounds& bounds);

    // Takes a node as it was built, and the transform that its lights have been through since.
    void set_moved(int32_t index, LightNode built, const glm::dmat4& motion, int32_t child);

    // Bounds the nodes above those that have been set.
    void finish();

private:
    void set(int32_t index, const LightNode& node);

    std::vector<LightNode>& nodes_;
    PackChanges& changes_;
    std::set<int32_t> stale_;
};

// The highest nodes that have the lights of only one collider beneath them, by that collider.
std::map<Index, std::vector<int32_t>> subtrees_of_colliders(const std::vector<LightNode>& nodes,
                                                            const std::vector<Light>& lights,
                                                            const std::function<bool(Index)>& is_wanted);

}  // namespace blitray
