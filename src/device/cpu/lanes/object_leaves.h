// The leaves of the object tree, for TreeWalk.
#pragma once

#include "device/cpu/lanes/pair_leaves.h"
#include "device/cpu/lanes/shapes.h"
#include "device/cpu/lanes/tree_walk.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

constexpr uint32_t kMostWalkers = 2048;

// Shapes are tested at once. An instance gets a walker of its own, while the ray goes on through the object tree.
template <Query Kind>
class ObjectLeaves {
public:
    ObjectLeaves(const Search<Kind>& search, Walker* walkers)
        : search_(search), walkers_(walkers), pairs_(search, walkers), meshes_(search.scene, walkers, pairs_) {}

    void prefetch(uint32_t leaf) const {
        const Collider& collider = search_.scene.colliders[search_.scene.object_leaves[leaf].collider];
        __builtin_prefetch(&collider);
        __builtin_prefetch(&collider.mesh);
    }

    void test(const uint32_t* rays, const uint32_t* leaves, size_t count) {
        if (count_ + count > kMostWalkers) finish_meshes();
        const Mask valid = first_lanes(count);
        const Words leaf = filled(valid, load(leaves));
        visit(valid, filled(valid, load(rays)),
              collect([&](uint32_t lane) { return search_.scene.object_leaves[leaf[lane]].collider; }),
              collect([&](uint32_t lane) { return search_.scene.object_leaves[leaf[lane]].root; }));
        while (count_ - meshes_.started() >= kLanes) meshes_.step(count_);
    }

    BLITRAY_FLATTEN __attribute__((noinline)) void visit(Mask mask, Words index, Words object, Words root) {
        const Pointers<const Collider> stored = elements(search_.scene.colliders, object);
        const auto collider = load_lanes<Colliders>(stored);
        const Placements place = Placements::of(stored);
        Rays ray = place.into_object(load_lanes<Rays>(elements(search_.rays, index)));
        ray.t_max = Floats(collect([&](uint32_t lane) { return search_.in_world[index[lane]].reach; }));
        mask &= ~has_any(collider.flags & ray.key, kRayKinds);

        const Mask is_mesh = collider.is(ShapeKind::mesh);
        if (const Mask enters = mask & is_mesh & ~equal(root, kNone); any(enters)) {
            add_walkers(walkers_ + count_, enters, ray, index, object, root);
            count_ += count_of(enters);
        }
        const Mask flats = mask & collider.is_flat() & ~has_any(collider.flags, kColliderCutOut);
        if (any(flats)) {
            const Floats t = cross_flats(collider, place, ray);
            for_lanes(flats & greater(t, 0) & at_most(t, ray.t_max), [&](uint32_t lane) {
                search_.offer(index[lane], {t[lane], 0, 0, 0, static_cast<int32_t>(object[lane])});
            });
        }
        for_lanes(mask & ~(is_mesh | flats), [&](uint32_t lane) {
            search_.record(index[lane], search_.judge(index[lane]).after_shape(search_.scene, object[lane]));
        });
    }

    void finish_meshes() {
        meshes_.finish(count_);
        count_ = 0;
    }

private:
    const Search<Kind>& search_;
    Walker* walkers_;
    uint32_t count_ = 0;
    PairLeaves<Kind> pairs_;
    TreeWalk<Kind, PairLeaves<Kind>> meshes_;
};

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
