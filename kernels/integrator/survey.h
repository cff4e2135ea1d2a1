// What the camera sees apart from light: identity and depth, and the albedo and normals that guide a denoiser.
#pragma once

#include "kernels/integrator/hit.h"
#include "kernels/integrator/jobs.h"
#include "kernels/integrator/start.h"
#include "kernels/shading/fresnel.h"

namespace blitray {

BLITRAY_FN Ray central_ray(const RenderView& view, uint32_t pixel) {
    const vec2 at = vec2(pixel % view.film.width, pixel / view.film.width) + 0.5f;
    Camera pinhole = view.camera;
    pinhole.aperture = 0;
    return camera_ray(pinhole, at / vec2(view.film.width, view.film.height), vec2(0), ray_key(hash(pixel), kRayCamera));
}

struct Sighting {
    int32_t collider = kNone;
    float distance = 0;
    Surface surface;
};

// The first surface that can be seen, past boundaries and hidden backs.
template <class Tracer>
BLITRAY_FN Sighting first_visible(const SceneView& scene, Ray ray, const Tracer& trace) {
    constexpr int kMostPassed = 64;
    Sighting seen;
    for (int passed = 0; passed < kMostPassed; ++passed) {
        const Hit hit = trace(ray);
        if (!hit.found()) break;
        const int32_t index = collider_of(scene, hit);
        const uint32_t flags = scene.materials[scene.colliders[index].material].flags;
        seen.surface = hit_surface(scene, scene.colliders[index], ray, hit);
        seen.distance += hit.t;
        const bool hidden = (flags & kMaterialHiddenBack) != 0 && (ray.key & kRayCamera) != 0 &&
                            dot(ray.direction, seen.surface.normal) >= 0;
        if (!hidden && (flags & kMaterialBoundary) == 0) {
            seen.collider = index;
            break;
        }
        ray.origin = leave_surface(seen.surface, ray.direction);
    }
    return seen;
}

template <class Tracer>
BLITRAY_FN void run_pixel(const IdentifyJob& job, uint32_t pixel, const Tracer& trace) {
    const Camera& camera = job.view.camera;
    const Ray ray = central_ray(job.view, pixel);
    const Sighting seen = first_visible(job.view.scene, ray, trace);
    const float along = camera.projection == Projection::equirectangular ? 1 : -dot(ray.direction, camera.frame.z);
    job.identities[pixel] = {seen.collider == kNone ? kBackgroundDepth : seen.distance * along, seen.collider};
}

// Where a smooth metal or glass sends the ray, or zero if the surface is not one. `u` picks among its lobes.
BLITRAY_FN vec3 mirrored_direction(const Material& material, const MaterialPoint& point, vec3 wo, bool front, vec2 u) {
    constexpr float kRoughestMirror = 0.15f;
    const bool metal = u.x < point.metallic;
    if (point.roughness > kRoughestMirror || !(metal || u.x < blend(point.transmission, 1.0f, point.metallic)))
        return vec3(0);
    const bool solid = (material.flags & kMaterialSolid) != 0;
    const float eta = front || !solid ? material.ior : 1 / material.ior;
    if (metal || u.y < fresnel_dielectric(dot(wo, point.frame.z), eta)) return mirror(wo, point.frame.z);
    return solid ? refract_through(wo, point.frame.z, eta) : -wo;
}

// Starts from the very ray of the picture's own sample, so that edges are filtered alike.
template <class Tracer>
BLITRAY_FN SurfacePixel survey_sample(const SurveyJob& job, uint32_t pixel, uint32_t sample, const Tracer& trace) {
    constexpr int kMostMirrors = 8;
    const RenderView& view = job.view;
    Path path = start_path(view, pixel % view.film.width, pixel / view.film.width, sample);
    SurfacePixel result{vec3(1), 0, vec3(0), 0};
    for (;; ++path.history.steps) {
        const Sighting seen = first_visible(view.scene, path.ray, trace);
        const uint32_t flags = seen.collider == kNone ? 0 : view.scene.colliders[seen.collider].flags;
        if (path.from_camera() && (flags & kColliderHoldout) != 0) return {vec3(0), 0, vec3(0), 0};
        if (seen.collider == kNone || (path.from_camera() && (flags & kColliderShadowCatcher) != 0)) {
            result.albedo *= job.follow_mirrors ? glm::min(distant_radiance(view, path), 1.0f) : vec3(0);
            return result;
        }
        const Material& material = view.scene.materials[view.scene.colliders[seen.collider].material];
        const Surface& surface = seen.surface;
        result.distance += seen.distance;
        const float footprint = view.settings.mipmaps ? uv_footprint(surface, path.cone_width_at(result.distance)) : 0;
        const vec3 wo = -path.ray.direction;
        const MaterialPoint point = material_point<true>({view.scene, material, surface, footprint}, wo);
        result.normal = point.frame.z;
        const vec3 next = mirrored_direction(material, point, wo, dot(wo, surface.normal) > 0,
                                             path.sampler(view.settings).point(Draw::scatter));
        if (!job.follow_mirrors || next == vec3(0) || path.history.steps == kMostMirrors) {
            const vec3 glow = job.follow_mirrors ? emitted(view.scene, material, surface, wo) : vec3(0);
            result.albedo *= glm::min(point.color + glow, 1.0f);
            return result;
        }
        result.albedo *= point.color;
        path.ray = {leave_surface(surface, next), kFar, unit(next), ray_key(hash(path.ray.key), kRayBounce)};
    }
}

template <class Tracer>
BLITRAY_FN void run_pixel(const SurveyJob& job, uint32_t pixel, const Tracer& trace) {
    const uint32_t width = job.view.film.width;
    const bool wanted = pixel % width - job.window.x < job.window.z && pixel / width - job.window.y < job.window.w;
    SurfacePixel mean = job.samples.first == 0 ? SurfacePixel{vec3(0), 0, vec3(0), 0} : job.surfaces[pixel];
    for (uint32_t sample = job.samples.first; wanted && sample < job.samples.first + job.samples.count; ++sample) {
        const SurfacePixel one = survey_sample(job, pixel, sample, trace);
        if (!is_finite(one.albedo + one.normal)) continue;
        const float share = 1 / static_cast<float>(sample + 1);
        mean = {blend(mean.albedo, one.albedo, share), blend(mean.distance, one.distance, share),
                blend(mean.normal, one.normal, share), 0};
    }
    job.surfaces[pixel] = mean;
}

}  // namespace blitray
