// The stages for holdouts, shadow catchers and colliders that cast no shadow.
#pragma once

#include "kernels/integrator/bounce.h"
#include "kernels/integrator/direct_light.h"
#include "kernels/integrator/miss.h"

namespace blitray {

// From nothing at the picture's edge to 1, `shadow_fade` of its shorter side further in.
BLITRAY_FN float shadow_strength(const RenderView& view, uint32_t pixel) {
    if (view.settings.shadow_fade == 0) return 1;
    constexpr float kMargin = 3;  // in pixels: as far as denoising may spread alpha
    const vec2 size(view.film.width, view.film.height);
    const vec2 at(pixel % view.film.width, pixel / view.film.width);
    const vec2 inside = glm::smoothstep(vec2(0), vec2(view.settings.shadow_fade * min(size.x, size.y)),
                                        glm::min(at, size - 1.0f - at) - kMargin);
    return inside.x * inside.y;
}

// The film divides the light that arrives by the light that would without shadows. One light sample serves both, so
// the ratio is exactly 1 where nothing casts a shadow.
template <Features Mask>
BLITRAY_FN void catch_shadow(Step<Mask>& step, const PathVertex& vertex) {
    Path& path = step.path;
    step.count_as(&FilmCount::caught);
    step.add_to_pixel(path.light.radiance);
    step.add_to_catcher(kCatcherBackdrop, path.weight.throughput * distant_radiance<Mask>(step.view, path));
    path.light = {vec3(0), path.light.pixel | kOnCatcher};

    const LightSample light = draw_light(step, {vertex.position, vertex.normal});
    const float cosine = dot(light.direction, vertex.normal);
    if (!(light.pdf > 0 && cosine > 0)) return;
    const vec3 irradiance = light.radiance * (cosine / light.pdf);
    step.add_to_catcher(kCatcherUnshadowed, irradiance);
    const float strength = shadow_strength(step.view, pixel_of(path.light.pixel));
    if (strength < 1) step.add_to_catcher(kCatcherLit, irradiance * (1 - strength));
    cast_shadow_ray(step, vertex, light, irradiance * strength);
}

// These return whether that is all for this hit.
template <Features Mask>
BLITRAY_FN bool shade_holdout(Step<Mask>& step, const Collider& collider, const PathVertex& vertex) {
    if ((collider.flags & (kColliderHoldout | kColliderShadowCatcher)) != 0) see_through_glass(step);
    if (!step.path.from_camera()) return false;
    if ((collider.flags & kColliderHoldout) != 0) {
        step.count_as(&FilmCount::transparent);
        return true;
    }
    if (!has_any(Mask, kShadowCatchers) || (collider.flags & kColliderShadowCatcher) == 0) return false;
    if (!(step.is_guided() && step.view.is_lesson())) catch_shadow(step, vertex);
    return true;
}

// Light samples pass a collider that casts no shadow, and MIS needs bounce rays to find the same light. So half of
// them pass too, and the other half meet the surface. One that lets light through is not there for any of them, since
// they would find that light a second time behind it.
template <Features Mask>
BLITRAY_FN bool pass_shadowless(Step<Mask>& step, const Collider& collider, PathVertex vertex, bool front,
                                float distance) {
    Path& path = step.path;
    if (casts_shadow(collider) || path.weight.pdf == 0) return false;
    const Material& material = step.scene.materials[collider.material];
    const bool lets_light_through = (material.flags & kMaterialBoundary) != 0 || material.layers.transmission > 0 ||
                                    material.layers.diffuse_transmission > 0;
    if (!lets_light_through && !path.has(kShadowLike)) {
        path.weight.throughput *= 2.0f;
        if ((step.sampler.bits(Draw::side) & 1) == 0) return false;
        path.set(kShadowLike, true);
    }
    if (!front) vertex.beyond = vertex.beyond.crossed(collider.material, false);
    pass_through(step, vertex, distance);
    return true;
}

}  // namespace blitray
