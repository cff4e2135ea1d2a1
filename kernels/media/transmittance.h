// The medium along a ray, and what it leaves of a shadow ray's light.
#pragma once

#include "kernels/graph/materials.h"
#include "kernels/media/medium.h"
#include "kernels/media/solids.h"
#include "kernels/media/volumes.h"
#include "kernels/shading/alpha.h"
#include "kernels/shading/bsdf.h"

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

// Of all media, likewise.
template <Features Mask>
BLITRAY_FN vec3 media_transmittance(const SceneView& scene, const SolidStack& solids, const Ray& ray, float end) {
    vec3 left = has_any(Mask, kMedia) ? medium_along(scene, solids, ray, end).transmittance() : vec3(1);
    if (has_any(Mask, kVolumes) && scene.has(kVolumes)) left *= volume_transmittance<Mask>(scene, solids, ray, end);
    return left;
}

// What a pane passes without turning it.
BLITRAY_COLD_FN vec3 pane_transmittance(const SlotReader read, vec3 wo) {
    return Bsdf<true>(read.scene.tables[0], read.material, material_point<true>(read, wo), wo, 1).straight_through();
}

BLITRAY_COLD_FN vec3 driven_pane_transmittance(const GraphPoint& at, const Material& material) {
    GraphRegisters registers;
    return pane_transmittance(driven_reader(at, material, registers), at.wo);
}

BLITRAY_COLD_FN vec3 veil_transmittance(const GraphPoint& at, const Material& mix) {
    const MixWeights weights(at, mix);
    vec3 passed(weights.transparency());
    for (uint32_t i = 0; i < weights.parts(); ++i) {
        const Material& part = at.scene.materials[weights.material(i)];
        const bool is_black = at.side() < 0 && (part.flags & kMaterialBlackBack) != 0;
        if ((part.flags & kMaterialPane) != 0 && weights.weight(i) > 0 && !is_black)
            passed += weights.weight(i) * driven_pane_transmittance(at, part);
    }
    return passed;
}

// What a surface that does not stop a shadow ray leaves of it. `solids` become those beyond it.
BLITRAY_FN vec3 cross_surface(const GraphPoint& at, SolidStack& solids) {
    const SceneView& scene = at.scene;
    const Collider& collider = scene.colliders[at.collider];
    const Material& material = scene.materials[collider.material];
    const bool front = dot(at.wo, at.surface.normal) > 0;
    const bool is_solid = (material.flags & kMaterialSolid) != 0;
    const SolidStack before = solids;
    if (is_solid && (casts_shadow(collider) || !front)) solids = solids.crossed(collider.material, front);
    if (!casts_shadow(collider) || (material.flags & kMaterialBoundary) != 0) return vec3(1);
    if (is_solid && is_submerged(scene, collider.material, (front ? before : solids).filling(scene))) return vec3(0);
    if ((material.flags & kMaterialVeil) != 0) return veil_transmittance(at, material);
    if (!front && (material.flags & kMaterialBlackBack) != 0) return vec3(0);
    return driven_pane_transmittance(at, material);
}

constexpr int kMaxBoundaryCrossings = 256;

// Of a shadow ray in a scene with boundaries. It then has no kind, to see the way out even if that casts no shadow.
BLITRAY_FN bool starts_in_solid(uint32_t key) { return (key & kRayKinds) == 0; }

// A shadow ray in a scene with boundaries or panes, which steps from one to the next.
struct ShadowWalk {
    Ray ray;
    SolidStack solids;
    vec3 transmittance = vec3(1);
};

// Takes the ray's closest hit, and returns whether it goes on.
template <Features Mask>
BLITRAY_FN bool cross_boundary(const SceneView& scene, ShadowWalk& walk, const Hit& hit) {
    auto& [ray, solids, transmittance] = walk;
    if (hit.found() && stops_shadow_rays(scene, scene.colliders[collider_of(scene, hit)])) {
        transmittance = vec3(0);
        return false;
    }
    transmittance *= media_transmittance<Mask>(scene, solids, ray, hit.t);
    if (!hit.found()) return false;

    const int32_t collider = collider_of(scene, hit);
    const Surface surface = hit_surface<Mask>(scene, scene.colliders[collider], ray, hit);
    const RayFacts facts{kIsShadowRay, 0, hit.t, 0, time_of(ray.key)};
    transmittance *= cross_surface({scene, surface, collider, hit.primitive, -ray.direction, facts}, solids);
    if (transmittance == vec3(0)) return false;

    const vec3 target = ray.origin + ray.direction * ray.t_max;
    ray.origin = leave_surface(surface, ray.direction);
    if (ray.t_max == kFar) return true;
    // Aim again, or the offset would carry the ray's end into the light.
    if (!(dot(target - ray.origin, ray.direction) > 0)) return false;
    ray.t_max = length(target - ray.origin) * (1 - 2 * kEpsilon);
    ray.direction = unit(target - ray.origin);
    return true;
}

// `hit` is the ray's closest, and `closest_hit` traces the further ones.
template <Features Mask, class Trace>
BLITRAY_FN vec3 transmittance_through_boundaries(const SceneView& scene, const Ray& ray, Hit hit,
                                                 const SolidStack& solids, Trace closest_hit) {
    ShadowWalk walk{ray, solids};
    for (int crossing = 1; cross_boundary<Mask>(scene, walk, hit); ++crossing) {
        if (crossing == kMaxBoundaryCrossings) return vec3(0);
        hit = closest_hit(walk.ray);
    }
    return walk.transmittance;
}

}  // namespace blitray
