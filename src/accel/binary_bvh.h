// A binary tree with one primitive a leaf, built top-down with spatial splits (Stich, Friedrich and Dietrich 2009).
// It is the same tree on any number of threads.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "accel/box.h"
#include "accel/triangle_pairs.h"
#include "kernels/bvh/collapse.h"

namespace blitray {

inline Box box_of(const BinaryNode& node) { return {to_simd(node.low), to_simd(node.high)}; }

// The root is node 0. Not every slot of the array is used.
struct BinaryBvh {
    std::unique_ptr<BinaryNode[]> nodes;  // null without primitives
    size_t capacity = 0;
};

BinaryBvh build_binary_bvh(std::span<const PairCorners> pairs);

// Without spatial splits.
BinaryBvh build_binary_bvh(std::span<const Box> boxes);

}  // namespace blitray
