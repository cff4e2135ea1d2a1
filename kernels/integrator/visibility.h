// The stage for holdouts, shadow catchers and colliders that cast no shadow.
#pragma once

#include "kernels/integrator/bounce.h"
#include "kernels/integrator/direct_light.h"
#include "kernels/integrator/miss.h"

namespace blitray {

// The film divides the light that arrives by the light that would without shadows. One light sample serves both, so
// the ratio is exactly 1 where nothing casts a shadow.
template <Features Mask>
BLITRAY_FN void catch_shadow(Step<Mask>& step, const PathVertex& vertex) {
    Path& path = step.path;
    const uint32_t pixel = pixel_of(path.light.pixel);
    const DeviceSpan<FilmSum> layers = step.view.film.catcher.subspan(size_t{kCatcherLayers} * pixel, kCatcherLayers);
    film_add(step.film_count().caught, 1u);
    add_to_sum(step.view.film.sums[pixel], path.light.radiance);
    add_to_sum(layers[kCatcherBackdrop], path.weight.throughput * distant_radiance(step.view, path));
    path.light = {vec3(0), path.light.pixel | kOnCatcher};

    const LightSample light = draw_light(step, {vertex.position, vertex.normal});
    const float cosine = dot(light.direction, vertex.normal);
    if (!(light.pdf > 0 && cosine > 0)) return;
    const vec3 irradiance = light.radiance * (cosine / light.pdf);
    add_to_sum(layers[kCatcherUnshadowed], irradiance);
    cast_shadow_ray(step, vertex, light, irradiance);
}

// Returns whether that is all for this hit.
template <Features Mask>
BLITRAY_FN bool shade_visibility(Step<Mask>& step, const Collider& collider, const PathVertex& vertex, float distance) {
    Path& path = step.path;
    if (path.from_camera() && (collider.flags & kColliderHoldout) != 0) {
        film_add(step.film_count().transparent, 1u);
        return true;
    }
    if (has_any(Mask, kShadowCatchers) && path.from_camera() && (collider.flags & kColliderShadowCatcher) != 0) {
        catch_shadow(step, vertex);
        return true;
    }
    if ((collider.flags & kRayShadow) == 0 || path.weight.pdf == 0) return false;
    // Light samples pass this collider, and MIS needs bounce rays to find the same light. So half of the paths pass
    // too, and the other half meet the surface.
    path.weight.throughput *= 2.0f;
    if ((step.sampler.bits(Draw::side) & 1) == 0) return false;
    pass_through(step, vertex, distance);
    path.ray.key = ray_key(path.ray.key, kRayShadow);
    path.set(kShadowLike, true);
    return true;
}

}  // namespace blitray
