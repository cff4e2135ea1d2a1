// Rays that cross one tree each in lockstep, as the lanes of a GPU's warp do. No branch depends on a single ray.
#pragma once

#include <algorithm>
#include <span>

#include "device/cpu/lanes/walker.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

// `Leaves` has prefetch(leaf), and test(walkers, leaves, count) for up to kLanes of them.
template <Query Kind, class Leaves>
class TreeWalk {
public:
    TreeWalk(const SceneView& scene, const Walker* walkers, Leaves& leaves)
        : scene_(scene), walkers_(walkers), leaves_(leaves) {}

    // Walkers start in order, as lanes come free.
    uint32_t started() const { return started_; }

    // Half of the warps visit a node. The leaves that the other half met are tested, as they are in the cache by now.
    void step(uint32_t walker_count) {
        const size_t waiting = queued_;
        const std::span<Warp> warps(warps_ + half_, kWarpsPerStep);
        half_ ^= kWarpsPerStep;
        // In stages, so that the processor can overlap the warps' chains of results.
        for (Warp& warp : warps) refill(warp, walker_count);
        for (Warp& warp : warps) {
            if (any(warp.busy)) visit_nodes(warp);
        }
        for (Warp& warp : warps) {
            if (any(warp.busy)) move_on(warp);
        }
        queue_leaves();
        test_leaves(waiting);
    }

    // After this the next walker to start is the first one again.
    void finish(uint32_t walker_count) {
        const auto is_busy = [&](const Warp& warp) { return any(warp.busy); };
        while (started_ < walker_count || queued_ > 0 || std::any_of(warps_, std::end(warps_), is_busy))
            step(walker_count);
        started_ = 0;
    }

private:
    static constexpr size_t kWarpsPerStep = 64 / kLanes;
    static constexpr uint32_t kLevelsAtOnce = 6;
    static constexpr size_t kMostGroups = kWarpsPerStep * kLanes;
    static constexpr size_t kMostQueued = kMostGroups * 2 * 16;  // of two steps, with 16 leaves to a node

    struct Warp {
        Mask busy = no_lanes();
        Words walker;
        Pointers<const BvhNode> nodes;  // to visit next
        ChildGroups siblings;           // of those, that remain to be visited
        Words depth;

        ChildGroups children, leaves;  // that the last visit met
        Floats direction[3];
        ChildGroups stack[kMaxTreeDepth + kLevelsAtOnce];
    };

    void refill(Warp& warp, uint32_t walker_count) {
        const Words next = started_ + ranks(~warp.busy);
        const Mask fresh = ~warp.busy & below(next, walker_count);
        if (none(warp.busy) && any(fresh)) {  // idle lanes read a walker and a node too
            warp.walker = words(started_);
            warp.nodes.fill(&scene_.nodes[0]);
        }
        warp.walker = select(fresh, next, warp.walker);
        warp.busy |= fresh;
        warp.depth = only(~fresh, warp.depth);
        warp.siblings.bits = only(~fresh, warp.siblings.bits);
        for_lanes(fresh, [&](uint32_t lane) { warp.nodes[lane] = &scene_.nodes[walkers_[started_++].root]; });
    }

    void visit_nodes(Warp& warp) const {
        const auto ray = load_lanes<SlabRays>(elements(walkers_, warp.walker));
        const auto node = load_lanes<Nodes>(warp.nodes);
        warp.busy &= at_most(0, ray.reach);
        const Words hits = only(warp.busy, test_boxes(ray, node));
        warp.leaves = {node.first_leaf, node.masks << 16 | (node.masks & (hits | hits >> 1))};
        warp.children = {node.first_child, (node.masks & 0xffff0000u) | (node.masks >> 16 & hits)};
        std::copy_n(ray.inverse, 3, warp.direction);
    }

    void move_on(Warp& warp) {
        const Mask has_leaves = warp.leaves.pending();
        store(group_walkers_ + group_count_, packed(has_leaves, warp.walker));
        store(group_firsts_ + group_count_, packed(has_leaves, warp.leaves.first));
        store(group_bits_ + group_count_, packed(has_leaves, warp.leaves.bits));
        group_count_ += count_of(has_leaves);

        const Mask descends = warp.children.pending();
        const Mask has_siblings = warp.busy & warp.siblings.pending();
        warp.depth = only(warp.busy, warp.depth);
        const Mask pops = ~(descends | has_siblings) & ~equal(warp.depth, 0);
        ChildGroups next = select(descends, warp.children, warp.siblings);
        push_and_pop(warp, descends & has_siblings, pops, next);
        warp.busy = descends | has_siblings | pops;
        warp.nodes = elements(scene_.nodes, only(warp.busy, next.take_next<Kind>(warp.direction)));
        warp.siblings = next;
        BLITRAY_EACH
        for (const BvhNode* node : warp.nodes) {
            __builtin_prefetch(node);
            __builtin_prefetch(std::end(node->cells) - 1);
        }
    }

    // Each lane is at a level of its own. Going through all levels spares a scatter and a gather.
    static void push_and_pop(Warp& warp, Mask pushes, Mask pops, ChildGroups& popped) {
        const Words before = warp.depth;
        const Words push_level = select(pushes, before, words(~0u));
        const Words pop_level = select(pops, before - 1, words(~0u));
        warp.depth = select(pushes, before + 1, select(pops, pop_level, before));
        uint32_t level = 0;
        do {
            BLITRAY_EACH
            for (uint32_t i = 0; i < kLevelsAtOnce; ++i, ++level) {
                const ChildGroups held = warp.stack[level];
                popped = select(equal(pop_level, level), held, popped);
                warp.stack[level] = select(equal(push_level, level), warp.siblings, held);
            }
        } while (!all(below(before, level)));
    }

    void queue_leaves() {
        size_t size = queued_;
        for (size_t i = 0; i < group_count_; i += kLanes) {
            const Words walker = load(group_walkers_ + i);
            ChildGroups groups{load(group_firsts_ + i), load(group_bits_ + i)};
            for (Mask pending = first_lanes(group_count_ - i); any(pending); pending &= groups.pending()) {
                store(queued_walkers_ + size, packed(pending, walker));
                store(queued_leaves_ + size, packed(pending, groups.take_first()));
                size += count_of(pending);
            }
        }
        for (size_t i = queued_; i < size; ++i) leaves_.prefetch(queued_leaves_[i]);
        queued_ = size;
        group_count_ = 0;
    }

    // Newer ones fill the last batch.
    void test_leaves(size_t least) {
        size_t done = 0;
        for (; done < least; done += kLanes)
            leaves_.test(queued_walkers_ + done, queued_leaves_ + done, std::min<size_t>(kLanes, queued_ - done));
        queued_ -= std::min(done, queued_);
        for (size_t i = 0; i < queued_; i += kLanes) {
            store(queued_walkers_ + i, load(queued_walkers_ + done + i));
            store(queued_leaves_ + i, load(queued_leaves_ + done + i));
        }
    }

    const SceneView& scene_;
    const Walker* walkers_;
    Leaves& leaves_;
    uint32_t started_ = 0;
    size_t half_ = 0;
    Warp warps_[2 * kWarpsPerStep];

    // The leaves that this step has met, in groups; and those that wait for their test. Whole vectors are written.
    size_t group_count_ = 0;
    uint32_t group_walkers_[kMostGroups], group_firsts_[kMostGroups], group_bits_[kMostGroups];
    size_t queued_ = 0;
    uint32_t queued_walkers_[kMostQueued + kLanes], queued_leaves_[kMostQueued + kLanes];
};

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
