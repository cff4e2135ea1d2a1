// Russian roulette: the stage that ends dim paths by chance, and makes up for it in those that go on.
#pragma once

#include "kernels/integrator/step.h"

namespace blitray {

// The square root keeps dim paths longer than their throughput would: they are the ones that find the sun.
template <Features Mask>
BLITRAY_FN float continuation_probability(const Step<Mask>& step) {
    const Path& path = step.path;
    const bool is_in_subsurface = has_any(Mask, kSolids) && path.has(kInSubsurface);
    float strength = max_component(path.weight.throughput);
    // Refraction has dimmed a path inside glass, and undoes that on the way out.
    if (has_any(Mask, kSolids) && !path.interior.solids.empty() && !is_in_subsurface)
        strength *= square(step.scene.materials[path.interior.solids.filling(step.scene)].ior);
    // A random walk has too many steps to lose a twentieth at each.
    return step.settings.roulette == Roulette::linear && !is_in_subsurface ? min(strength, 0.95f) : sqrtf(strength);
}

template <Features Mask>
BLITRAY_FN bool survives_roulette(Step<Mask>& step) {
    Path& path = step.path;
    if (!is_finite(path.weight.throughput)) {
        path.light.radiance = path.weight.throughput;  // for the film to count and refuse
        return false;
    }
    if (max_component(path.weight.throughput) == 0) return false;
    if (path.history.steps + 1u < step.settings.roulette_start) return true;
    const float probability = continuation_probability(step);
    if (probability >= 1) return true;
    path.weight.throughput /= probability;
    return step.draws().roulette < probability;
}

}  // namespace blitray
