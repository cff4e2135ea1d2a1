// A tree of mixed materials, as the weights of its leaves.
#pragma once

#include "pack/graph/compiler.h"

namespace blitray {

struct MixPart {
    Index material;
    Term weight;
};

struct FlatMix {
    std::vector<MixPart> parts;  // that scatter light
    Term transparency;
    Term emission;  // of them all
    bool emits_both_sides = false;
    Index boundary = kNone;  // a leaf that only holds a medium
};

// Takes any material; one that is no mix is its own only leaf. Without `takes_own_alpha`, traversal sees to the root's.
FlatMix flatten_mix(const Scene& scene, Index root, bool takes_own_alpha, GraphCompiler& compiler);

// The texture that a material's opacity is read from, and its channel. The factor is that of `alpha`.
ScalarInput alpha_input(const Scene& scene, const SceneMaterial& material);

}  // namespace blitray
