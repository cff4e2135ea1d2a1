// Improves a binary tree by moving subtrees to where they add least area (Meister and Bittner 2018, "Parallel
// Reinsertion for Bounding Volume Hierarchy Optimization"). The result is the same on any number of threads.
#pragma once

#include "accel/binary_bvh.h"

namespace blitray {

// Returns false if the tree has grown too high to be collapsed.
bool reinsert_subtrees(BinaryBvh& bvh);

}  // namespace blitray
