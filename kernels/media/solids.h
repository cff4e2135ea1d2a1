// Which solids a path is inside, for media and nested dielectrics (Schmidt and Budge 2002).
#pragma once

#include "kernels/scene_view.h"

namespace blitray {

// Materials, the most recently entered first. Entering a fifth forgets the oldest.
struct alignas(16) SolidStack {
    static constexpr int kDepth = 4;
    int32_t materials[kDepth] = {kNone, kNone, kNone, kNone};

    BLITRAY_FN bool empty() const { return materials[0] == kNone; }

    BLITRAY_FN bool holds(int32_t material) const {
        return materials[0] == material || materials[1] == material || materials[2] == material ||
               materials[3] == material;
    }

    // The stack on the far side of a solid's surface. Leaving a solid that was never entered changes nothing.
    BLITRAY_FN SolidStack crossed(int32_t material, bool entering) const {
        SolidStack next;
        bool found = false;
        BLITRAY_UNROLL
        for (int i = 0; i < kDepth; ++i) {
            found = found || materials[i] == material;
            const int32_t newer = i == 0 ? material : materials[i == 0 ? 0 : i - 1];
            const int32_t older = i + 1 == kDepth ? kNone : materials[(i + 1) % kDepth];
            next.materials[i] = entering ? newer : (found ? older : materials[i]);
        }
        return next;
    }

    // The material that fills the space: the highest priority, and of those the most recent.
    BLITRAY_FN int32_t filling(const SceneView& scene) const {
        int32_t best = materials[0];
        BLITRAY_UNROLL
        for (int i = 1; i < kDepth; ++i) {
            if (materials[i] == kNone) continue;
            if (scene.materials[materials[i]].medium.priority > scene.materials[best].medium.priority)
                best = materials[i];
        }
        return best;
    }
};

// Whether a solid's surface lies within another solid that outranks it, or within its own material.
BLITRAY_FN bool is_submerged(const SceneView& scene, int32_t material, int32_t surrounding) {
    if (surrounding == kNone) return false;
    return surrounding == material ||
           scene.materials[surrounding].medium.priority > scene.materials[material].medium.priority;
}

}  // namespace blitray
