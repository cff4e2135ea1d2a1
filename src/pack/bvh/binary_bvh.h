// A binary tree with one primitive a leaf, built top-down with spatial splits (Stich, Friedrich and Dietrich 2009).
// It is the same tree on any number of threads.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "kernels/build/collapse.h"
#include "pack/bvh/box.h"

namespace blitray {

using TriangleCorners = std::array<vec3, 3>;

inline Box box_of(const BinaryNode& node) { return {to_lanes(node.low), to_lanes(node.high)}; }

// The root is node 0. Not every slot of the array is used.
struct BinaryBvh {
    std::unique_ptr<BinaryNode[]> nodes;  // null without primitives
    size_t capacity = 0;
};

// Triangles without area are left out.
BinaryBvh build_binary_bvh(std::span<const TriangleCorners> triangles);

// Without spatial splits.
BinaryBvh build_binary_bvh(std::span<const Box> boxes);

}  // namespace blitray
