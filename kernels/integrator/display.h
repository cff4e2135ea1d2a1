// Layers as colours that can be looked at.
#pragma once

#include "kernels/bvh/traversal.h"
#include "kernels/integrator/survey.h"
#include "kernels/shading/srgb.h"

namespace blitray {

// How many nodes and primitives a ray visits.
BLITRAY_FN int traversal_cost(const SceneView& scene, const Ray& ray) {
    TraversalStack stack;
    Traversal<Query::closest_hit, true, PortableNodeTest> traversal;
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

// From black through purple and orange to pale yellow, in sRGB. It gets lighter all the way.
BLITRAY_FN vec3 heat_color(float heat) {
    const float t = saturate(heat);
    return {saturate(1.5f * t), square(t),
            saturate(2.2f * t * square(saturate(1 - 1.4f * t)) * 2 + 0.7f * square(square(t)) * t)};
}

template <class Tracer>
BLITRAY_FN void run_pixel(const DisplayJob& job, uint32_t pixel, const Tracer& /*trace*/) {
    vec4 color(0, 0, 0, 1);
    if (job.layer == Layer::color) {
        color = job.pixels[pixel].color;
    } else if (job.layer == Layer::albedo) {
        color = vec4(job.surfaces[pixel].albedo, 1);
    } else if (job.layer == Layer::normal) {
        color = vec4(srgb_to_linear(0.5f * job.surfaces[pixel].normal + 0.5f), 1);
    } else if (job.layer == Layer::depth) {
        // Mid grey at the distance in focus, whatever the scene's size.
        color = vec4(srgb_to_linear(vec3(1 / (1 + job.identities[pixel].depth / job.view.camera.focus))), 1);
    } else {
        const auto cost = static_cast<float>(traversal_cost(job.view.scene, central_ray(job.view, pixel)));
        color = vec4(srgb_to_linear(heat_color(cost / kHottestCost)), 1);
    }
    job.colors[pixel] = {color.x, color.y, color.z, color.w};
}

}  // namespace blitray
