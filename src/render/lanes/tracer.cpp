#include "render/lanes/stages.h"

#include <algorithm>
#include <memory>

#include "render/lanes/tree_walk.h"
#include "render/lanes/triangle.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {
namespace {

constexpr uint32_t kMostWalkers = 2048;

// Traversal's own rules for which hits count.
template <Query Kind>
class Judge : Traversal<Kind, true, PortableNodeTest> {
public:
    Judge(const Ray& ray, const Hit& so_far) {
        this->hit = so_far;
        this->key_ = ray.key;
        this->world_origin_ = ray.origin;
        this->world_direction_ = ray.direction;
    }

    Hit after_triangle(const SceneView& scene, int32_t instance, const TrianglePair& pair, bool second,
                       const TriangleHit& found) {
        this->instance_ = instance;
        this->visit_triangle(scene, pair, second, found);
        return this->hit;
    }

    Hit after_shape(const SceneView& scene, int32_t index) {
        this->visit_shape(scene, scene.colliders[index], index);
        return this->hit;
    }
};

// The rays of one call, and what they have found so far.
template <Query Kind>
struct Search {
    const SceneView& scene;
    const Ray* rays;
    Hit* hits;
    Walker* in_world;  // one for each ray

    float reach(uint32_t ray) const { return Kind == Query::any_hit && hits[ray].found() ? -1 : hits[ray].t; }
    Judge<Kind> judge(uint32_t ray) const { return {rays[ray], hits[ray]}; }

    void record(uint32_t ray, const Hit& hit) const {
        hits[ray] = hit;
        in_world[ray].reach = reach(ray);
    }
};

// The direction stands in for its inverse, until aim() is called.
void place(Walker& walker, uint32_t ray, int32_t instance, int32_t root, vec3 origin, vec3 direction, float reach) {
    walker.inverse = direction;
    walker.root = root;
    walker.origin = origin;
    walker.reach = reach;
    walker.ray = ray;
    walker.instance = instance;
}

// Sets what SlabRay and ShearedRay would.
void aim(Walker* walkers, uint32_t count) {
    struct Unaimed {
        Vec3 direction;
        Words root;
    };
    for (uint32_t first = 0; first < count; first += kLanes) {
        const Pointers<Walker> stored = elements(walkers + first, only(first_lanes(count - first), kLaneNumbers));
        const auto [d, root] = load_lanes<Unaimed>(stored);
        const Vec3 size = absolute(d);
        const Floats least = 0x1p-50f * max_component(size);
        const auto invert = [&](Floats v) { return 1 / copy_sign(max(abs(v), least), v); };
        const Vec3 inverse(invert(d.x), invert(d.y), invert(d.z));
        const Mask along_x = greater(size.x, size.y) & greater(size.x, size.z);
        const Mask along_y = greater(size.y, size.z);
        const auto by_axis = [&](auto x, auto y, auto z) { return select(along_x, x, select(along_y, y, z)); };
        const Floats inverse_z = by_axis(inverse.x, inverse.y, inverse.z);
        const Vec3 shear(-by_axis(d.y, d.z, d.x) * inverse_z, -by_axis(d.z, d.x, d.y) * inverse_z, inverse_z);
        store_lanes(stored, Unaimed{inverse, root});
        store_lanes(stored, Vec4{shear, Floats(by_axis(words(0), words(1), words(2)))}, offsetof(Walker, shear));
    }
}

// Hits are few beside the tests, so they are judged one by one.
template <Query Kind>
class PairLeaves {
public:
    PairLeaves(const Search<Kind>& search, Walker* walkers) : search_(search), walkers_(walkers) {}

    void prefetch(uint32_t leaf) const { __builtin_prefetch(&search_.scene.triangle_pairs[leaf]); }

    __attribute__((flatten, noinline)) void test(const uint32_t* walker_indices, const uint32_t* leaves,
                                                 size_t count) const {
        const Mask valid = first_lanes(count);
        const Pointers<Walker> walkers = elements(walkers_, filled(valid, load(walker_indices)));
        const Pointers<const TrianglePair> pairs = elements(search_.scene.triangle_pairs, filled(valid, load(leaves)));
        const PairHits hits =
            cross_pairs(load_lanes<ShearedRays>(walkers, offsetof(Walker, origin)), load_lanes<PairCornerRows>(pairs));
        for_bits(hits.within_reach & (bits_of(valid) | bits_of(valid) << kLanes), [&](uint32_t bit) {
            const uint32_t lane = bit % kLanes;
            const uint32_t second = bit / kLanes;
            Walker& walker = *walkers[lane];
            const TriangleHit found{hits.t[second][lane], hits.weights[second][lane]};
            search_.record(walker.ray,
                           search_.judge(walker.ray)
                               .after_triangle(search_.scene, walker.instance, *pairs[lane], second != 0, found));
            walker.reach = search_.reach(walker.ray);
        });
    }

private:
    const Search<Kind>& search_;
    Walker* walkers_;
};

// Shapes are tested at once. An instance gets a walker of its own, while the ray goes on through the object tree.
template <Query Kind>
class ObjectLeaves {
public:
    ObjectLeaves(const Search<Kind>& search, Walker* walkers)
        : search_(search), walkers_(walkers), pairs_(search, walkers), meshes_(search.scene, walkers, pairs_) {}

    void prefetch(uint32_t leaf) const {
        const Collider& collider = search_.scene.colliders[search_.scene.object_leaves[leaf]];
        __builtin_prefetch(&collider);
        __builtin_prefetch(&collider.to_object[0]);
        __builtin_prefetch(&collider.bvh_root);
    }

    void test(const uint32_t* rays, const uint32_t* leaves, size_t count) {
        if (count_ + count > kMostWalkers) finish_meshes();
        const uint32_t before = count_;
        for (size_t i = 0; i < count; ++i) visit(rays[i], search_.scene.object_leaves[leaves[i]]);
        aim(walkers_ + before, count_ - before);
        while (count_ - meshes_.started() >= kLanes) meshes_.step(count_);
    }

    void finish_meshes() {
        meshes_.finish(count_);
        count_ = 0;
    }

private:
    void visit(uint32_t index, int32_t object) {
        const Collider& collider = search_.scene.colliders[object];
        const Ray& ray = search_.rays[index];
        if (collider.shape != BLITRAY_SHAPE_MESH) {
            search_.record(index, search_.judge(index).after_shape(search_.scene, object));
        } else if (!hidden_from(collider, ray.key) && collider.bvh_root != BLITRAY_NONE) {
            place(walkers_[count_++], index, object, collider.bvh_root, point_to_object(collider, ray.origin),
                  linear_to_object(collider) * ray.direction, search_.in_world[index].reach);
        }
    }

    const Search<Kind>& search_;
    Walker* walkers_;
    uint32_t count_ = 0;
    PairLeaves<Kind> pairs_;
    TreeWalk<Kind, PairLeaves<Kind>> meshes_;
};

template <Query Kind>
void trace_part(const Search<Kind>& search, uint32_t count, Walker* in_instances) {
    const SceneView& scene = search.scene;
    for (uint32_t i = 0; i < count; ++i) {
        const Ray& ray = search.rays[i];
        place(search.in_world[i], i, BLITRAY_NONE, scene.trees.flat_root, ray.origin, ray.direction, ray.t_max);
        search.hits[i] = no_hit(ray.t_max);
        for (size_t plane = 0; plane < scene.planes.size(); ++plane)
            search.record(i, search.judge(i).after_shape(scene, scene.planes[plane]));
    }
    aim(search.in_world, count);
    if (scene.trees.flat_root != BLITRAY_NONE) {
        PairLeaves<Kind> pairs(search, search.in_world);
        TreeWalk<Kind, PairLeaves<Kind>> walk(scene, search.in_world, pairs);
        walk.finish(count);
    }
    if (scene.trees.object_root != BLITRAY_NONE) {
        for (uint32_t i = 0; i < count; ++i) search.in_world[i].root = scene.trees.object_root;
        ObjectLeaves<Kind> objects(search, in_instances);
        TreeWalk<Kind, ObjectLeaves<Kind>> walk(scene, search.in_world, objects);
        walk.finish(count);
        objects.finish_meshes();
    }
}

template <Query Kind>
void trace(const SceneView& scene, std::span<const Ray> rays, Hit* hits) {
    thread_local const auto walkers = std::make_unique<Walker[]>(size_t{2} * kMostWalkers);
    for (size_t first = 0; first < rays.size(); first += kMostWalkers) {
        trace_part<Kind>({scene, &rays[first], hits + first, walkers.get()},
                         std::min<size_t>(kMostWalkers, rays.size() - first), &walkers[kMostWalkers]);
    }
}

}  // namespace

void trace_closest(const SceneView& scene, std::span<const Ray> rays, Hit* hits) {
    trace<Query::closest_hit>(scene, rays, hits);
}

void trace_any(const SceneView& scene, std::span<const Ray> rays, Hit* hits) {
    trace<Query::any_hit>(scene, rays, hits);
}

}  // namespace blitray::BLITRAY_VECTORS

BLITRAY_END_LANES
