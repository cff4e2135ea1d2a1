// Russian roulette: the stage that ends dim paths by chance, and makes up for it in those that go on.
#pragma once

#include "kernels/integrator/guiding.h"
#include "kernels/integrator/step.h"

namespace blitray {

// The square root keeps dim paths longer than their throughput would: they are the ones that find the sun.
template <Features Mask>
BLITRAY_FN float continuation_probability(const Step<Mask>& step) {
    const Path& path = step.path;
    const bool is_in_subsurface = has_any(Mask, kSolids) && path.has(kInSubsurface);
    if (path.history.steps + 1u < step.settings.roulette_start) return 1;
    float strength = max_component(path.weight.throughput);
    if (has_any(Mask, kGuiding)) strength *= path.aids.unguided;
    // Refraction has dimmed a path inside glass, and undoes that on the way out.
    if (has_any(Mask, kSolids) && !path.interior.solids.empty() && !is_in_subsurface)
        strength *= square(step.scene.materials[path.interior.solids.filling(step.scene)].ior);
    // A random walk has too many steps to lose a twentieth at each.
    return step.settings.roulette == Roulette::linear && !is_in_subsurface ? min(strength, 0.95f) : sqrtf(strength);
}

template <Features Mask>
BLITRAY_FN bool survives_roulette(Step<Mask>& step, const PathVertex& vertex) {
    Path& path = step.path;
    if (!is_finite(path.weight.throughput)) {
        path.light.radiance = path.weight.throughput;  // for the film to count and refuse
        return false;
    }
    if (max_component(path.weight.throughput) == 0 || (has_any(Mask, kGuiding) && step.lobe.ratio == 0)) return false;
    const float probability = has_learned_roulette(step) ? learned_probability(step) : continuation_probability(step);
    const bool survives = probability >= 1 || step.draws().roulette < probability;
    if (step.is_guided() && step.lobe.has_drawn && !(has_any(Mask, kSolids) && path.has(kInSubsurface)))
        follow_guide(step, vertex, survives ? min(probability, 1) : 0);
    if (probability < 1) path.weight.throughput /= probability;
    return survives;
}

}  // namespace blitray
