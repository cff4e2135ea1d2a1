// Labels for training: what the ray through a pixel's centre meets, unfiltered.
#pragma once

#include "kernels/integrator/auxiliary.h"

namespace blitray {

BLITRAY_FN vec3 position_before(const SceneView& scene, const Past& past, const Sighting& seen, const Hit& hit) {
    if (past.colliders.empty()) return seen.surface.position;
    const ColliderPast& own = past.colliders[seen.collider];
    if (own.first_corner == kNone) return transform_point(own.from_now, seen.surface.position);
    const ColliderName& name = scene.collider_names[seen.collider];
    const size_t first = own.first_corner + size_t{3} * (hit.primitive - name.first_triangle);
    return interpolate(past.corners[first], past.corners[first + 1], past.corners[first + 2],
                       name.is_rewound != 0 ? vec2(hit.v, hit.u) : vec2(hit.u, hit.v));
}

// Takes the point's offset from the camera, now and before. Both are projected, so what is still has no flow at all.
BLITRAY_COLD_FN vec2 flow_of(const RenderView& view, const Camera& earlier, vec3 now, vec3 before) {
    if (now == before && view.camera == earlier) return vec2(0);
    vec2 flow = picture_point(earlier, before) - picture_point(view.camera, now);
    if (view.camera.projection == Projection::equirectangular) flow.x -= roundf(flow.x);
    return is_finite(vec3(flow, 0)) ? flow * vec2(view.film.width, view.film.height) : vec2(kUnknownFlow);
}

// Without `wants_surface`, only the ids and distances.
BLITRAY_FN PixelLabels labels_of(const RenderView& view, const Past& past, const Approach& approach, const Ray& ray,
                                 const Hit& hit, const Sighting& seen, bool wants_surface) {
    const SceneView& scene = view.scene;
    PixelLabels labels{};
    if (seen.collider == kNone) {
        labels.identity = {kBackgroundDepth, kNone};
        labels.distance = kBackgroundDepth;
        if (wants_surface && ray.t_max != 0 && view.camera.projection != Projection::orthographic)
            labels.flow = flow_of(view, past.camera, ray.direction, ray.direction);
        return labels;
    }
    const vec2 distances = depth_and_distance(view.camera, ray.direction, approach.distance);
    const ColliderLabel& label = scene.collider_labels[seen.collider];
    labels.identity = {distances.x, seen.collider};
    labels.distance = distances.y;
    labels.instance_id = label.instance_id;
    labels.semantic_id = label.semantic_id;
    if (!wants_surface) return labels;

    const Collider& collider = scene.colliders[seen.collider];
    const vec3 position = seen.surface.position;
    const bool is_flattened = (collider.flags & kColliderFlattened) != 0;
    labels.normal = facing_normal(seen.surface, ray.direction);
    labels.uv = seen.surface.uv;
    labels.position = transform_point(label.to_instance, is_flattened ? position : point_to_object(collider, position));
    labels.flow = flow_of(view, past.camera, position - view.camera.position,
                          position_before(scene, past, seen, hit) - past.camera.position);
    return labels;
}

BLITRAY_FN IdentityWalk start_walk(const LabelJob& job, uint32_t index, Ray& ray) {
    return start_central_walk(job.view, index, ray);
}

BLITRAY_FN bool continue_walk(const LabelJob& job, IdentityWalk& walk, Ray& ray, const Hit& hit) {
    const Sighting seen = look_at(job.view.scene, walk.approach, ray, hit);
    if (!seen.goes_on) job.labels[walk.pixel] = labels_of(job.view, job.past, walk.approach, ray, hit, seen, true);
    return seen.goes_on;
}

}  // namespace blitray
