// The leaves of a mesh's tree, for TreeWalk.
#pragma once

#include "device/cpu/lanes/search.h"
#include "device/cpu/lanes/triangle.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

template <Query Kind>
class PairLeaves {
public:
    PairLeaves(const Search<Kind>& search, Walker* walkers) : search_(search), walkers_(walkers) {}

    void prefetch(uint32_t leaf) const { __builtin_prefetch(&search_.scene.triangle_pairs[leaf]); }

    BLITRAY_FLATTEN __attribute__((noinline)) void test(const uint32_t* walker_indices, const uint32_t* leaves,
                                                        size_t count) const {
        const Search<Kind> search = search_;  // which no store can reach
        const Mask valid = first_lanes(count);
        const Pointers<Walker> walkers = elements(walkers_, filled(valid, load(walker_indices)));
        const Pointers<const TrianglePair> pairs = elements(search.scene.triangle_pairs, filled(valid, load(leaves)));
        const auto ray = load_lanes<ShearedRays>(walkers, offsetof(Walker, origin));
        const auto pair = load_lanes<TrianglePairs>(pairs);
        const ProjectedPairs projected(ray, pair);

        // Few rays cross both triangles, and need a second turn.
        Mask firsts = valid & projected.crosses(false);
        for (Mask seconds = valid & projected.crosses(true); any(firsts | seconds); firsts = no_lanes()) {
            const TriangleHits found = projected.hit(ray, ~firsts);
            const Mask counts = (firsts | seconds) & greater(found.t, 0) & at_most(found.t, ray.reach);
            const PairMembers member = select(firsts, pair.members[0], pair.members[1]);
            const Mask is_plain = below(member.tag, search.scene.trees.first_refusable_tag);
            const Vec2 uv = found.own_weights(member.first_corner);
            for_lanes(counts & is_plain, [&](uint32_t lane) {
                Walker& walker = *walkers[lane];
                walker.reach = search.offer(walker.ray,
                                            {found.t[lane], uv.x[lane], uv.y[lane], member.tag[lane], walker.instance});
            });
            for_lanes(counts & ~is_plain, [&](uint32_t lane) {
                filter(*walkers[lane], *pairs[lane], !is_set(firsts, lane), {found.t[lane], found.weights[lane]});
            });
            seconds &= firsts;
        }
    }

private:
    __attribute__((noinline)) void filter(Walker& walker, const TrianglePair& pair, bool second,
                                          const TriangleHit& found) const {
        const Hit hit = search_.judge(walker.ray).after_triangle(search_.scene, walker.instance, pair, second, found);
        walker.reach = search_.record(walker.ray, hit);
    }

    const Search<Kind>& search_;
    Walker* walkers_;
};

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
