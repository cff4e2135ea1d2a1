// The medium along a ray, and what it leaves of a shadow ray's light.
#pragma once

#include "kernels/geometry/surface.h"
#include "kernels/media/medium.h"
#include "kernels/media/solids.h"

namespace blitray {

// The stretch of a ray that runs through a medium.
struct MediumSegment {
    Coefficients medium;
    float start = 0;
    float length = 0;

    BLITRAY_FN vec3 transmittance() const { return medium.transmittance(length); }
};

// Up to the distance `end`, before which the ray crosses no surface.
BLITRAY_FN MediumSegment medium_along(const SceneView& scene, const SolidStack& solids, const Ray& ray, float end) {
    if (!solids.empty()) return {coefficients_of(scene.materials[solids.filling(scene)].medium), 0, end};
    if (scene.fog.radius == 0) return {};
    const Crossings fog = cross_sphere(ray.origin - to_vec3(scene.fog.center), ray.direction, scene.fog.radius);
    const float start = max(fog.t_in, 0);
    return {coefficients_of(scene.fog.medium), start, max(min(fog.t_out, end) - start, 0)};
}

constexpr int kMaxBoundaryCrossings = 256;

// The shadow stage of a scene with invisible boundaries: steps from one to the next. `closest_hit` traces a ray.
template <class Trace>
BLITRAY_FN vec3 transmittance_through_boundaries(const SceneView& scene, Ray ray, SolidStack solids,
                                                 Trace closest_hit) {
    const bool distant = ray.t_max == kFar;
    const vec3 target = ray.origin + ray.direction * ray.t_max;
    vec3 transmittance(1);
    for (int crossing = 0; crossing < kMaxBoundaryCrossings; ++crossing) {
        const Hit hit = closest_hit(ray);
        transmittance *= medium_along(scene, solids, ray, hit.t).transmittance();
        if (!hit.found()) return transmittance;
        const Collider& collider = scene.colliders[collider_of(scene, hit)];
        if ((scene.materials[collider.material].flags & kMaterialBoundary) == 0) break;

        const Surface surface = hit_surface(scene, collider, ray, hit);
        solids = solids.crossed(collider.material, dot(ray.direction, surface.normal) < 0);
        ray.origin = leave_surface(surface, ray.direction);
        if (distant) continue;
        // Aim again, or the offset would carry the ray's end into the light.
        if (!(dot(target - ray.origin, ray.direction) > 0)) return transmittance;
        ray.t_max = length(target - ray.origin);
        ray.direction = (target - ray.origin) / ray.t_max;
    }
    return vec3(0);
}

}  // namespace blitray
