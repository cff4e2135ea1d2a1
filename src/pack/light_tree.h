// Building the tree of kernels/lights/light_tree.h.
#pragma once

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

}  // namespace blitray
