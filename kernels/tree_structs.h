// What a tree is made of.
#pragma once

#include "kernels/structs.h"

namespace blitray {

// An 8-wide node with quantised child boxes, after Ylitie, Karras and Laine 2017. Slot s owns bits 2s and 2s + 1 of
// each mask. Bit k of a slot's number says that the child lies towards the positive end of axis k.
struct alignas(16) BvhNode {
    float origin[3];
    uint32_t first_child;
    uint16_t extent[3];  // the upper half of a float: the length of 256 grid cells
    uint16_t padding;
    uint32_t first_leaf;
    uint16_t leaf_mask;   // a bit for each primitive: at most two a slot
    uint16_t inner_mask;  // the upper bit of each slot that is a node
    uint8_t cells[48];    // [axis][slot][lower, upper]
};

// The triangles 0, 1, 2 and 0, 2, 3 of four corners. For a single one, the last corner repeats the first. A ray loads
// the axes in its own order, which makes the permutation of the watertight test free.
struct alignas(16) TrianglePair {
    float corners[12];  // [axis][corner]
    // Of each triangle: its index, with kRefusableTag; and its corner that is 0 here.
    uint32_t members[4];
};

// The top bit of a triangle's index in a pair. A hit on it may be refused: by alpha, or by the ray's kind.
constexpr uint32_t kRefusableTag = 0x80000000u;

// A leaf of a tree over curves, or over triangles that deform.
struct alignas(8) PrimitivePiece {
    uint32_t primitive;  // a triangle, or the first point of a curve's segment
    uint16_t piece;      // of that segment's equal ones
    uint16_t piece_count;
};

struct alignas(8) ObjectLeaf {
    int32_t collider;
    int32_t root;  // of an instance's mesh; none if there is nothing to enter
};

// Where traversal starts.
struct Trees {
    int32_t flat_root = kNone;    // over the triangles of all meshes that are used once
    int32_t object_root = kNone;  // over instances and bounded shapes
    // Hits on triangles with at least this tag consult their collider. Zero makes all do so, which masks a
    // flattened collider out by its flags alone.
    uint32_t first_refusable_tag = kRefusableTag;
    bool may_refuse_hits = true;  // false if no collider would refuse a hit
};

}  // namespace blitray
