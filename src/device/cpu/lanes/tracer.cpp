#include "device/cpu/lanes/tracer.h"

#include <algorithm>
#include <memory>

#include "device/cpu/lanes/object_leaves.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {
namespace {

template <Query Kind>
void trace_part(const Search<Kind>& search, uint32_t count, Walker* in_instances) {
    const SceneView& scene = search.scene;
    ObjectLeaves<Kind> objects(search, in_instances);
    for (uint32_t i = 0; i < count; ++i) search.hits[i] = no_hit(search.rays[i].t_max);
    for (uint32_t first = 0; first < count; first += kLanes) {
        const Mask valid = first_lanes(count - first);
        const Words index = first + only(valid, kLaneNumbers);
        add_walkers(search.in_world + first, valid, load_lanes<Rays>(elements(search.rays, index)), index, words(kNone),
                    words(scene.trees.flat_root));
        for (size_t plane = 0; plane < scene.planes.size(); ++plane)
            objects.visit(valid, index, words(scene.planes[plane]), words(kNone));
    }
    if (scene.trees.flat_root != kNone) {
        PairLeaves<Kind> pairs(search, search.in_world);
        TreeWalk<Kind, PairLeaves<Kind>> walk(scene, search.in_world, pairs);
        walk.finish(count);
    }
    if (scene.trees.object_root != kNone) {
        for (uint32_t i = 0; i < count; ++i) search.in_world[i].root = scene.trees.object_root;
        TreeWalk<Kind, ObjectLeaves<Kind>> walk(scene, search.in_world, objects);
        walk.finish(count);
        objects.finish_meshes();
    }
}

template <Query Kind>
void trace(const SceneView& scene, std::span<const Ray> rays, Hit* hits) {
    const auto in_world = std::make_unique_for_overwrite<Walker[]>(std::min<size_t>(kMostWalkers, rays.size()) + 1);
    const auto in_instances =
        std::make_unique_for_overwrite<Walker[]>(scene.trees.object_root == kNone ? 1 : kMostWalkers + 1);
    for (size_t first = 0; first < rays.size(); first += kMostWalkers) {
        trace_part<Kind>({scene, &rays[first], hits + first, in_world.get()},
                         std::min<size_t>(kMostWalkers, rays.size() - first), in_instances.get());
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
