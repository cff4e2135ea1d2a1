// The walks that fill the auxiliary buffers: identity and depth, and the albedo and normals that guide a denoiser.
#pragma once

#include "kernels/integrator/hit.h"
#include "kernels/integrator/start.h"
#include "kernels/integrator/walk_jobs.h"
#include "kernels/shading/fresnel.h"

namespace blitray {

// The way to the first surface that can be seen, past boundaries, hidden backs and thin veils.
struct Approach {
    float distance = 0;
    int passed = 0;
};

struct Sighting {
    bool goes_on = false;      // with the ray that has been set
    int32_t collider = kNone;  // none for the background
    uint32_t triangle = 0;
    Surface surface;
};

// Without `wants_surface`, that of the collider that is seen may be left out.
template <Features Mask = kFullShading>
BLITRAY_FN Sighting look_at(const SceneView& scene, Approach& approach, Ray& ray, const Hit& hit,
                            bool wants_surface = true) {
    constexpr int kMostPassed = 64;
    Sighting seen;
    if (!hit.found()) return seen;
    const int32_t index = collider_of(scene, hit);
    const Material& material = scene.materials[scene.colliders[index].material];
    const uint32_t flags = material.flags;
    const bool is_veil = has_any(Mask, kGraphs) && (flags & kMaterialVeil) != 0;
    if (wants_surface || is_veil || (flags & (kMaterialHiddenBack | kMaterialBoundary)) != 0)
        seen.surface = hit_surface<Mask>(scene, scene.colliders[index], ray, hit);
    approach.distance += hit.t;
    const bool hidden = (flags & kMaterialHiddenBack) != 0 && (ray.key & kRayCamera) != 0 &&
                        dot(ray.direction, seen.surface.normal) >= 0;
    const bool is_faint =
        is_veil && mix_opacity({scene, seen.surface, index, hit.primitive, -ray.direction, {kIsCameraRay}}, material) <
                       scene.label_alpha;
    if (!hidden && !is_faint && (flags & kMaterialBoundary) == 0) {
        seen.collider = index;
        seen.triangle = hit.primitive;
    } else {
        ray.origin = leave_surface(seen.surface, ray.direction);
        ray.t_max -= hit.t;
        seen.goes_on = ++approach.passed < kMostPassed;
    }
    return seen;
}

// ---- Identity and depth ----

struct IdentityWalk {
    uint32_t pixel;
    Approach approach;
};

BLITRAY_FN IdentityWalk start_central_walk(const RenderView& view, uint32_t index, Ray& ray) {
    const glm::uvec2 at = banded_pixel(index, view.film.width, view.film.height);
    ray = central_ray(view, at.x, at.y);
    return {at.y * view.film.width + at.x, {}};
}

// As PixelIdentity has it, and along the ray. The ray has come `distance` from the near clipping plane.
BLITRAY_FN vec2 depth_and_distance(const Camera& camera, vec3 direction, float distance) {
    const float along = camera.projection == Projection::equirectangular ? 1 : -dot(direction, camera.frame.z);
    if (camera.is_wide()) return (camera.near_clip + distance) * vec2(along, 1);
    return {camera.near_clip + distance * along, camera.near_clip / along + distance};
}

BLITRAY_FN IdentityWalk start_walk(const IdentityJob& job, uint32_t index, Ray& ray) {
    return start_central_walk(job.view, index, ray);
}

BLITRAY_FN bool continue_walk(const IdentityJob& job, IdentityWalk& walk, Ray& ray, const Hit& hit) {
    const Sighting seen = look_at(job.view.scene, walk.approach, ray, hit, false);
    if (seen.goes_on) return true;
    const float depth = depth_and_distance(job.view.camera, ray.direction, walk.approach.distance).x;
    job.identities[walk.pixel] = {seen.collider == kNone ? kBackgroundDepth : depth, seen.collider};
    return false;
}

// ---- Albedo and normals ----

struct SurfaceWalk {
    SurfacePixel found;  // so far, by this sample
    PathHistory history;
    uint32_t pixel;
    uint32_t sample;
    Approach approach;
};

// From the very ray of the picture's own sample, so that edges are as smooth as the picture's.
BLITRAY_FN SurfaceWalk start_sample(const RenderView& view, uint32_t pixel, uint32_t sample, Ray& ray) {
    const Path path = start_path(view, pixel % view.film.width, pixel / view.film.width, sample);
    ray = path.ray;
    return {{vec3(1), 0, vec3(0), 0}, path.history, pixel, sample, {}};
}

BLITRAY_FN SurfaceWalk start_walk(const SurfaceJob& job, uint32_t index, Ray& ray) {
    const glm::uvec2 at = glm::uvec2(job.window) + banded_pixel(index, job.window.z, job.window.w);
    return start_sample(job.view, at.y * job.view.film.width + at.x, job.samples.first, ray);
}

// Where a smooth metal or glass sends the ray, or zero if the surface is not one. `u` picks among its lobes.
BLITRAY_FN vec3 mirrored_direction(const Material& material, const MaterialPoint& point, vec3 wo, bool front, vec2 u) {
    constexpr float kRoughestMirror = 0.15f;
    const bool metal = u.x < point.metallic;
    if (point.roughness > kRoughestMirror || !(metal || u.x < blend(point.transmission, 1.0f, point.metallic)))
        return vec3(0);
    const bool solid = (material.flags & kMaterialRefracts) != 0;
    const float eta = front || !solid ? point.ior : 1 / point.ior;
    if (metal || u.y < fresnel_dielectric(dot(wo, point.frame.z), eta)) return mirror(wo, point.frame.z);
    return solid ? refract_through(wo, point.frame.z, eta) : -wo;
}

// Returns whether the sample goes on, from a mirror or through glass.
BLITRAY_FN bool record_sighting(const SurfaceJob& job, SurfaceWalk& walk, Ray& ray, const Sighting& seen) {
    constexpr int kMostMirrors = 8;
    const RenderView& view = job.view;
    SurfacePixel& found = walk.found;
    Path path{};
    path.ray = ray;
    path.light.pixel = walk.pixel;
    path.history = walk.history;
    // Through clear glass, it sees what the camera would.
    if (path.has(kThroughGlass)) path.ray.key = ray_key(ray.key, kRayCamera);
    const uint32_t flags =
        seen.collider == kNone || !path.from_camera() ? 0 : view.scene.colliders[seen.collider].flags;
    if ((flags & kColliderHoldout) != 0) {
        found = {vec3(0), 0, vec3(0), 1};
        return false;
    }
    if (seen.collider == kNone || (flags & kColliderShadowCatcher) != 0) {
        found.albedo *= job.follow_mirrors ? glm::min(distant_radiance<kFullShading>(view, path), 1.0f) : vec3(0);
        found.backdrop = path.from_camera() ? 1 : 0;
        // Or a denoiser would take a caught shadow for the background, and leave it as it is.
        if (job.follow_mirrors && seen.collider != kNone) {
            found.distance += walk.approach.distance;
            found.normal = facing_normal(seen.surface, ray.direction);
        }
        return false;
    }
    const Material& whole = view.scene.materials[view.scene.colliders[seen.collider].material];
    const Surface& surface = seen.surface;
    found.distance += walk.approach.distance;
    const float footprint = view.settings.mipmaps ? uv_footprint(surface, path.cone_width_at(found.distance)) : 0;
    const vec3 wo = -ray.direction;
    const GraphPoint at{view.scene, surface, seen.collider, seen.triangle, wo, path.facts_at(found.distance),
                        footprint};
    const int32_t part = (whole.flags & kMaterialMix) != 0
                             ? choose_part(at, whole, path.sampler(view.settings).number(Draw::mix), false).material
                             : kNone;
    const Material& material = part != kNone ? view.scene.materials[part] : whole;
    GraphRegisters registers;
    const MaterialPoint point = material_point<true>(driven_reader(at, material, registers), wo);
    found.normal = point.frame.z;
    const vec3 next = mirrored_direction(material, point, wo, dot(wo, surface.normal) > 0,
                                         path.sampler(view.settings).point(Draw::scatter));
    if (!job.follow_mirrors || next == vec3(0) || walk.history.steps == kMostMirrors) {
        const vec3 glow =
            job.follow_mirrors ? emitted(view.scene, whole, surface, wo) * driven_emission(at, whole) : vec3(0);
        found.albedo *= glm::min(point.color + glow, 1.0f);
        return false;
    }
    found.albedo *= point.color;
    const bool is_in_glass = dot(next, surface.normal) < 0 || dot(wo, surface.normal) < 0;
    path.set(kThroughGlass, view.settings.clear_glass && path.from_camera() && is_in_glass);
    walk.history = path.history;
    ray = {leave_surface(surface, next), kFar, unit(next),
           at_time_of(ray.key, ray_key(hash(ray.key), kRayBounce), view.scene.time_bits)};
    ++walk.history.steps;
    walk.approach = {};
    return true;
}

BLITRAY_FN bool continue_walk(const SurfaceJob& job, SurfaceWalk& walk, Ray& ray, const Hit& hit) {
    const Sighting seen = look_at(job.view.scene, walk.approach, ray, hit);
    if (seen.goes_on || record_sighting(job, walk, ray, seen)) return true;
    if (const SurfacePixel& one = walk.found; is_finite(one.albedo + one.normal)) {
        SurfacePixel& mean = job.surfaces[walk.pixel];
        const float share = 1 / static_cast<float>(walk.sample + 1);
        mean = {blend(mean.albedo, one.albedo, share), blend(mean.distance, one.distance, share),
                blend(mean.normal, one.normal, share), blend(mean.backdrop, one.backdrop, share)};
    }
    if (walk.sample + 1 == job.samples.first + job.samples.count) return false;
    walk = start_sample(job.view, walk.pixel, walk.sample + 1, ray);
    return true;
}

}  // namespace blitray
