// One step of a path: from its ray's hit to a shadow ray and its next ray.
//
// A device shades most paths with the mask that common_shading() gives, and the rest with kFullShading. So a plain wall
// does not pay for the glass in front of it.
#pragma once

#include "kernels/integrator/hit.h"
#include "kernels/integrator/lamps.h"
#include "kernels/integrator/volume.h"

namespace blitray {

// Steps that are no bounce: those of random walks, and through invisible surfaces.
constexpr uint32_t kMaxFreeSteps = 1024;

BLITRAY_FN Features common_shading(const SceneView& scene) {
    if (scene.has(kGraphFeatures | kEffectFeatures))
        return (scene.has(kGraphFeatures) ? kGraphShading : kBasicShading) |
               (scene.has(kEffectFeatures) ? kEffectFeatures : 0U);
    return scene.common_features == 0 ? kMatteShading : kBasicShading;
}

// What this step needs beyond the common shading. All of them, if that depends on more than the surface.
BLITRAY_FN Features rare_features_of(const SceneView& scene, const Path& path, const Hit& hit) {
    if (!scene.has(kRareFeatures)) return 0;
    if (scene.has(kFog | kMovingLight | kSortedLight | kCaustics) || path.has(kHasInterior) || path.has(kShadowLike) ||
        path.has(kThroughGlass))
        return kRareFeatures;
    if (!hit.found()) return 0;
    const Collider& collider = scene.colliders[collider_of(scene, hit)];
    return (features_of(collider) | scene.materials[collider.material].features) & kRareFeatures;
}

template <Features Mask>
BLITRAY_FN ShadeResult shade(const RenderView& view, Path& path, const Hit& hit, const Lookahead* ahead = nullptr,
                             PixelTotals* own_pixel = nullptr) {
    Step<Mask> step(view, path, ahead, own_pixel);
    complete_note(step);
    if constexpr (has_any(Mask, kLamps)) add_lamps(step, hit.t);
    if (!has_any(Mask, kMedia | kVolumes) || !shade_volume(step, hit.t)) {
        if (hit.found()) {
            shade_hit(step, hit);
        } else {
            shade_miss(step);
        }
    }
    ++path.history.steps;
    if (uint32_t{path.history.steps} - path.history.bounces > kMaxFreeSteps) step.result.continues = false;
    if (has_any(Mask, kRareFeatures))
        path.set(kHasInterior, !path.interior.solids.empty() || path.interior.mis_distance > 0);
    return step.result;
}

}  // namespace blitray
