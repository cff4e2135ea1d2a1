// What a tree is made of.
#pragma once

#include <cstdint>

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
    // Of each triangle: its index, with the top bit set if a hit may be refused; and its corner that is 0 here.
    uint32_t members[4];
};

}  // namespace blitray
