// The walk that finds the solids around the camera: those that a ray from it leaves without having entered them.
// Two opposite rays have to agree, so that the back of a lone pane does not count.
#pragma once

#include "kernels/integrator/walk_jobs.h"
#include "kernels/media/transmittance.h"

namespace blitray {

struct SolidsWalk {
    SolidStack entered;
    SolidStack left;           // the innermost first
    SolidStack left_by_first;  // once the second ray is under way
    int left_count = 0;
    int crossings = 0;
    bool is_second = false;
};

BLITRAY_FN SolidsWalk start_solids_walk(const RenderView& view, Ray& ray) {
    const vec3 direction = unit(vec3(0.317f, 0.871f, 0.223f));  // along no edge that a modeller would draw
    ray = {view.camera.ray_start(), kFar, direction, 0};
    return {};
}

// Returns whether the ray goes on.
BLITRAY_FN bool cross_surface(const SceneView& scene, SolidsWalk& walk, Ray& ray, const Hit& hit) {
    const Collider& collider = scene.colliders[collider_of(scene, hit)];
    const Surface surface = hit_surface(scene, collider, ray, hit);
    ray.origin = leave_surface(surface, ray.direction);
    if ((scene.materials[collider.material].flags & kMaterialSolid) != 0) {
        const bool entering = dot(ray.direction, surface.normal) < 0;
        if (!entering && !walk.entered.holds(collider.material))
            walk.left.materials[walk.left_count++] = collider.material;
        walk.entered = walk.entered.crossed(collider.material, entering);
    }
    return ++walk.crossings < kMaxBoundaryCrossings && walk.left_count < SolidStack::kDepth;
}

// Behind a plane, all is inside.
BLITRAY_FN SolidStack solid_planes_around(const SceneView& scene, vec3 point) {
    SolidStack solids;
    for (size_t i = 0; i < scene.planes.size(); ++i) {
        const Collider& plane = scene.colliders[scene.planes[i]];
        const bool solid = (scene.materials[plane.material].flags & kMaterialSolid) != 0;
        if (solid && point_to_object(plane, point).y < 0) solids = solids.crossed(plane.material, true);
    }
    return solids;
}

// At its end it sets `found`.
BLITRAY_FN bool continue_solids_walk(const RenderView& view, SolidsWalk& walk, Ray& ray, const Hit& hit,
                                     SolidStack& found) {
    if (hit.found() && cross_surface(view.scene, walk, ray, hit)) return true;
    if (!walk.is_second) {
        walk = {{}, {}, walk.left, 0, 0, true};
        ray = {view.camera.ray_start(), kFar, -ray.direction, 0};
        return true;
    }
    SolidStack solids = solid_planes_around(view.scene, view.camera.ray_start());
    for (int i = SolidStack::kDepth - 1; i >= 0; --i) {
        const int32_t material = walk.left_by_first.materials[i];
        if (material != kNone && walk.left.holds(material)) solids = solids.crossed(material, true);
    }
    found = solids;
    return false;
}

BLITRAY_FN SolidsWalk start_walk(const SolidsJob& job, uint32_t /*index*/, Ray& ray) {
    return start_solids_walk(job.view, ray);
}

BLITRAY_FN bool continue_walk(const SolidsJob& job, SolidsWalk& walk, Ray& ray, const Hit& hit) {
    return continue_solids_walk(job.view, walk, ray, hit, job.solids[0]);
}

}  // namespace blitray
