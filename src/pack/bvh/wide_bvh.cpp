// Collapses a binary tree optimally, by the dynamic programme of Ylitie, Karras and Laine 2017, and quantises it.
#include "pack/bvh/wide_bvh.h"

#include <algorithm>
#include <array>
#include <utility>

#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

#include "kernels/geometry/traversal.h"

namespace blitray {
namespace {

constexpr int kWidth = 8;
// Relative to visiting a node.
constexpr float kTriangleCost = 0.6f;
constexpr float kObjectCost = 3;

// How the subtree of one binary node is best represented.
struct Plan {
    uint8_t left_share[kWidth + 1];  // of n slots, how many its left child gets; 0 to use n - 1 slots instead
    bool is_leaf;                    // if it gets one slot
    uint8_t height;
};

using Costs = std::array<float, kWidth>;  // for 1 to 7 slots; the first entry is unused

struct Children {
    uint32_t nodes[kWidth];
    int count = 0;
};

// The smallest length that is at least `wanted` and fits in the upper half of a float.
uint16_t coarse_length(double wanted) {
    const float length = std::nextafter(max(static_cast<float>(wanted), 1e-20f), INFINITY);
    return static_cast<uint16_t>((bit_cast<uint32_t>(length) + 0xffffu) >> 16);
}

void quantise(BvhNode& node, const std::array<Box, kWidth>& boxes) {
    Box all;
    for (const Box& box : boxes) all.grow(box);
    // Covers the node test's rounding, which grows with the node's size.
    const double pad = max_component(to_vec3(all.high - all.low)) * 0x1p-19;
    for (int axis = 0; axis < 3; ++axis) {
        const float origin = std::nextafter(static_cast<float>(all.low[axis] - pad), -INFINITY);
        node.origin[axis] = origin;
        node.extent[axis] = coarse_length((all.high[axis] + pad - origin) * (256.0 / 255));
        const double cell = bit_cast<float>(uint32_t{node.extent[axis]} << 16) / 256.0;
        for (int slot = 0; slot < kWidth; ++slot) {
            const Box& box = boxes[slot];
            uint8_t* cells = &node.cells[size_t{2} * (kWidth * axis + slot)];
            cells[0] = static_cast<uint8_t>(std::clamp(std::floor((box.low[axis] - pad - origin) / cell), 0.0, 255.0));
            cells[1] = static_cast<uint8_t>(std::clamp(std::ceil((box.high[axis] + pad - origin) / cell), 0.0, 255.0));
        }
    }
}

class Collapser {
public:
    Collapser(BinaryBvh binary, std::span<const TriangleCorners> triangles)
        : binary_(std::move(binary.nodes)), plans_(new Plan[binary.capacity]), triangles_(triangles) {}

    // A level at a time, so that each can be laid out in order and filled in parallel.
    WideBvh collapse() {
        if (binary_ == nullptr) return {};
        plan(0);
        WideBvh wide;
        wide.leaves.reserve(binary_[0].leaf_count);
        std::vector<uint32_t> level = {0};
        for (int depth = 1; !level.empty(); ++depth) {
            std::vector<std::array<int64_t, kWidth>> slots(level.size());
            tbb::parallel_for(size_t{0}, level.size(),
                              [&](size_t i) { slots[i] = assign_slots(children_of(level[i], depth)); });
            const size_t first = wide.nodes.size();
            std::vector<uint32_t> next;
            for (const auto& node_slots : slots)
                wide.nodes.push_back(link(node_slots, first + level.size(), next, wide.leaves));
            tbb::parallel_for(size_t{0}, level.size(), [&](size_t i) {
                std::array<Box, kWidth> boxes;
                for (int slot = 0; slot < kWidth; ++slot) {
                    if (slots[i][slot] >= 0) boxes[slot] = binary_[slots[i][slot]].box();
                }
                quantise(wide.nodes[first + i], boxes);
            });
            level = std::move(next);
        }
        wide.bounds = binary_[0].box();
        return wide;
    }

private:
    // The triangle test's rounding grows with the whole triangle, however small this part of it is.
    void pad_leaf(BinaryNode& leaf) const {
        if (triangles_.empty()) return;
        const auto& [a, b, c] = triangles_[leaf.first];
        const float pad = 8 * kEpsilon * max_component(absolute(b - a) + absolute(c - a));
        for (int axis = 0; axis < 3; ++axis) {
            leaf.low[axis] -= max(pad, 2 * kEpsilon * fabsf(leaf.low[axis]));
            leaf.high[axis] += max(pad, 2 * kEpsilon * fabsf(leaf.high[axis]));
        }
    }

    // Also carries the leaves' padding up the tree.
    Costs plan(uint32_t index) {
        BinaryNode& node = binary_[index];
        Plan& chosen = plans_[index];
        chosen = {{}, true, 0};
        const float leaf_cost = node.box().area() * static_cast<float>(node.leaf_count) *
                                (triangles_.empty() ? kObjectCost : kTriangleCost);
        Costs costs;
        if (node.leaf_count == 1) {
            pad_leaf(node);
            costs.fill(leaf_cost);
            return costs;
        }

        Costs left;
        Costs right;
        if (node.leaf_count > 4096) {
            tbb::parallel_invoke([&] { left = plan(node.first); }, [&] { right = plan(node.first + 1); });
        } else {
            left = plan(node.first);
            right = plan(node.first + 1);
        }
        node.low = glm::min(binary_[node.first].low, binary_[node.first + 1].low);
        node.high = glm::max(binary_[node.first].high, binary_[node.first + 1].high);
        chosen.height = 1 + std::max(plans_[node.first].height, plans_[node.first + 1].height);

        const auto distribute = [&](int slots) {
            chosen.left_share[slots] = 1;
            float best = left[1] + right[slots - 1];
            for (int share = 2; share < slots; ++share) {
                if (!(left[share] + right[slots - share] < best)) continue;
                best = left[share] + right[slots - share];
                chosen.left_share[slots] = share;
            }
            return best;
        };
        const float inner_cost = node.box().area() + distribute(kWidth);
        chosen.is_leaf = node.leaf_count == 2 && leaf_cost <= inner_cost;
        costs[1] = chosen.is_leaf ? leaf_cost : inner_cost;
        for (int slots = 2; slots < kWidth; ++slots) {
            const float spread = distribute(slots);
            costs[slots] = min(spread, costs[slots - 1]);
            if (!(spread <= costs[slots - 1])) chosen.left_share[slots] = 0;
        }
        return costs;
    }

    void gather(uint32_t index, int slots, bool evenly, Children& children) const {
        const Plan& chosen = plans_[index];
        while (!evenly && slots > 1 && chosen.left_share[slots] == 0) --slots;
        if (slots == 1 || binary_[index].leaf_count == 1) {
            children.nodes[children.count++] = index;
            return;
        }
        const int share = evenly ? slots / 2 : chosen.left_share[slots];
        gather(binary_[index].first, share, evenly, children);
        gather(binary_[index].first + 1, slots - share, evenly, children);
    }

    Children children_of(uint32_t index, int depth) const {
        Children children;
        // An even node takes three binary levels. That is done where the stack would otherwise not suffice.
        gather(index, kWidth, depth + (plans_[index].height + 2) / 3 >= kMaxTreeDepth, children);
        return children;
    }

    // Gives each child the slot of the octant that it lies towards, by swapping while that helps. Empty is -1.
    std::array<int64_t, kWidth> assign_slots(const Children& children) const {
        Box all;
        for (int i = 0; i < children.count; ++i) all.grow(binary_[children.nodes[i]].box());
        float fit[kWidth][kWidth] = {};
        for (int i = 0; i < children.count; ++i) {
            const Lanes offset = binary_[children.nodes[i]].box().center() - all.center();
            for (int slot = 0; slot < kWidth; ++slot) {
                for (int axis = 0; axis < 3; ++axis)
                    fit[i][slot] += (slot >> axis & 1) != 0 ? offset[axis] : -offset[axis];
            }
        }
        std::array<int, kWidth> child_in = {0, 1, 2, 3, 4, 5, 6, 7};
        for (bool improved = true; std::exchange(improved, false);) {
            for (int a = 0; a < kWidth; ++a) {
                for (int b = a + 1; b < kWidth; ++b) {
                    if (!(fit[child_in[a]][b] + fit[child_in[b]][a] > fit[child_in[a]][a] + fit[child_in[b]][b]))
                        continue;
                    std::swap(child_in[a], child_in[b]);
                    improved = true;
                }
            }
        }
        std::array<int64_t, kWidth> slots{};
        for (int slot = 0; slot < kWidth; ++slot)
            slots[slot] = child_in[slot] < children.count ? int64_t{children.nodes[child_in[slot]]} : -1;
        return slots;
    }

    BvhNode link(const std::array<int64_t, kWidth>& slots, size_t next_level_start, std::vector<uint32_t>& next_level,
                 std::vector<uint32_t>& leaves) const {
        BvhNode node{};
        node.first_child = next_level_start + next_level.size();
        node.first_leaf = leaves.size();
        for (int slot = 0; slot < kWidth; ++slot) {
            if (slots[slot] < 0) continue;
            const BinaryNode& child = binary_[slots[slot]];
            if (!plans_[slots[slot]].is_leaf) {
                node.inner_mask |= 2u << 2 * slot;
                next_level.push_back(slots[slot]);
            } else if (child.leaf_count == 1) {
                node.leaf_mask |= 1u << 2 * slot;
                leaves.push_back(child.first);
            } else {
                node.leaf_mask |= 3u << 2 * slot;
                leaves.insert(leaves.end(), {binary_[child.first].first, binary_[child.first + 1].first});
            }
        }
        return node;
    }

    std::unique_ptr<BinaryNode[]> binary_;
    std::unique_ptr<Plan[]> plans_;
    std::span<const TriangleCorners> triangles_;
};

}  // namespace

WideBvh build_wide_bvh(std::span<const TriangleCorners> triangles) {
    return Collapser(build_binary_bvh(triangles), triangles).collapse();
}

WideBvh build_wide_bvh(std::span<const Box> boxes) { return Collapser(build_binary_bvh(boxes), {}).collapse(); }

}  // namespace blitray
