// How much work the ray through each pixel's centre is. It is the one job that looks inside the trees.
#pragma once

#include "kernels/bvh/traversal.h"
#include "kernels/integrator/walk_jobs.h"

namespace blitray {

// How many nodes and primitives a ray visits.
BLITRAY_FN int traversal_cost(const SceneView& scene, const Ray& ray) {
    TraversalStack stack;
    Traversal<Query::closest_hit, true, PortableNodeTest, true, kTracedFeatures> traversal;
    traversal.start(scene, stack, ray);
    int visits = 0;
    for (; traversal.busy(); ++visits) {
        traversal.pop(stack);
        if (traversal.has_leaf()) {
            traversal.visit_leaf(scene, stack);
        } else if (traversal.has_node()) {
            traversal.visit_node(scene, stack);
        }
    }
    return visits;
}

BLITRAY_FN void run_pixel(const CostJob& job, uint32_t pixel) {
    job.costs[pixel] = static_cast<float>(traversal_cost(
        job.view.scene, central_ray(job.view, pixel % job.view.film.width, pixel / job.view.film.width)));
}

}  // namespace blitray
