// kernels/bvh/node_test.h and the order of children, with a ray and a node in each lane.
#pragma once

#include "device/cpu/lanes/records.h"
#include "kernels/bvh/traversal.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

struct SlabRays {
    Floats inverse[3];
    Words root;
    Floats origin[3];
    Floats reach;
};

// Word for word as BvhNode.
struct Nodes {
    Floats origin[3];
    Words first_child, extent_xy, extent_z, first_leaf;
    Words masks;  // of leaves in the lower half, and of nodes in the upper
    Words cells[3][4];
};
static_assert(sizeof(Nodes) == kLanes * sizeof(BvhNode));

// Bit 2s + 1 is set for each slot s that the ray may pass through.
inline Words test_boxes(const SlabRays& ray, const Nodes& node) {
    const Floats extents[] = {Floats(node.extent_xy << 16), Floats(node.extent_xy & 0xffff0000u),
                              Floats(node.extent_z << 16)};
    Floats per_cell[3], start[3];
    Words pick_near[3];  // a byte shuffle that widens the near cell of a word's first slot
    BLITRAY_EACH
    for (int axis = 0; axis < 3; ++axis) {
        per_cell[axis] = extents[axis] * ray.inverse[axis] * (1.0f / 256);
        start[axis] = (node.origin[axis] - ray.origin[axis]) * ray.inverse[axis];
        pick_near[axis] = (0x80808000u | kLaneNumbers % 4 * 4) | Words(ray.inverse[axis]) >> 31;
    }
    Words hits = {};
    BLITRAY_EACH
    for (const uint32_t slot : {0, 2, 4, 6, 1, 3, 5, 7}) {  // so that half of the shuffles are in use at a time
        Floats t_near = {};
        Floats t_far = ray.reach;
        BLITRAY_EACH
        for (int axis = 0; axis < 3; ++axis) {
            const auto plane = [&](uint32_t far) {
                const Words cell = shuffle_bytes(node.cells[axis][slot / 2], pick_near[axis] ^ (slot % 2 * 2 + far));
                return fused(to_floats(cell), per_cell[axis], start[axis]);
            };
            t_near = max(t_near, plane(0));
            t_far = min(t_far, plane(1));
        }
        hits = select(at_most(t_near, t_far * kSlabSlack), hits | 2u << 2 * slot, hits);
    }
    return hits;
}

struct ChildGroups {
    Words first, bits;

    Mask pending() const { return has_any(bits, 0xffffu); }

    Words take(Words bit) {
        bits ^= bit;
        return first + count_bits(bits >> 16 & (bit - 1));
    }
    Words take_first() { return take(bits & (0 - bits)); }

    // As Traversal::next_child. Only the signs of the direction count.
    template <Query Kind>
    Words take_next(const Floats (&direction)[3]) {
        constexpr uint32_t kUpperSlots[] = {0xccccu, 0xf0f0u, 0xff00u};
        Words candidates = bits & 0xffffu;
        BLITRAY_EACH
        for (int axis = 2; axis >= 0; --axis) {
            const uint32_t first_if_rising = Kind == Query::closest_hit ? ~kUpperSlots[axis] : kUpperSlots[axis];
            const Words first_half = Words(Ints(direction[axis]) >> 31) ^ first_if_rising;
            candidates = select(has_any(candidates, first_half), candidates & first_half, candidates);
        }
        return take(candidates);
    }
};

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
