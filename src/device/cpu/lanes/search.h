// The rays of one call to the tracer, and what they have found so far.
#pragma once

#include "device/cpu/lanes/walker.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

// Traversal's own rules, for hits that may be refused and for round shapes.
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

template <Query Kind>
struct Search {
    const SceneView& scene;
    const Ray* rays;
    Hit* hits;
    Walker* in_world;  // one for each ray

    Judge<Kind> judge(uint32_t ray) const { return {rays[ray], hits[ray]}; }

    // Both return the ray's new reach.
    float record(uint32_t ray, const Hit& hit) const {
        hits[ray] = hit;
        return in_world[ray].reach = Kind == Query::any_hit && hit.found() ? -1 : hit.t;
    }

    // For a hit that cannot be refused. Which is nearer cannot be predicted, so it is no branch.
    float offer(uint32_t ray, const Hit& hit) const {
        Hit lost;
        Hit* const places[] = {&lost, &hits[ray]};
        *places[hits[ray].loses_to(hit.t, hit.collider, hit.primitive) ? 1 : 0] = hit;
        float& reach = in_world[ray].reach;
        return reach = blitray::min(Kind == Query::any_hit && hit.t <= reach ? -1 : hit.t, reach);
    }
};

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
