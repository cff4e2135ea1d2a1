// The compressed 8-wide tree that rays traverse.
#pragma once

#include "accel/binary_bvh.h"
#include "kernels/tree_structs.h"

namespace blitray {

// The root is node 0. Both are empty if there is nothing to hit.
struct WideBvh {
    std::vector<BvhNode> nodes;
    std::vector<uint32_t> leaves;  // the primitive of each leaf entry; a split pair has several
    Box bounds;
};

WideBvh build_wide_bvh(std::span<const PairCorners> pairs);

// For objects, which cost much more to test than a node. The boxes include their own rounding margin.
WideBvh build_wide_bvh(std::span<const Box> boxes);

}  // namespace blitray
