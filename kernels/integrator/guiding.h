// The stages that read the guide, and those that take notes for it in a lesson.
//
// A ray is traced with a probability in proportion to the noise that it would add to its pixel (Rath et al. 2022).
#pragma once

#include "kernels/guide/cells.h"
#include "kernels/integrator/step.h"

namespace blitray {

// These keep the guide from making fireflies where it is wrong.
constexpr float kLeastSurvival = 0.1f;
constexpr float kHeaviestSurvivor = 2;   // the throughput to which its roulette may raise a path
constexpr float kMostGuidedGrowth = 32;  // of a path's weight, by all of its guided directions together

template <Features Mask>
BLITRAY_FN void consult_guide(Step<Mask>& step, const PathVertex& vertex) {
    const GuideView& guide = step.view.guide;
    if (!step.is_guided()) return;
    const uint32_t facing = normal_class(vertex.normal);
    step.lobe.swaps_axes = facing / 2 == 2;
    if (guide.tolerance > 0) step.cell = known_cell(guide, cell_at(guide.size, vertex.position, facing));
}

// For a scatterer to draw its diffuse lobe with.
template <Features Mask>
BLITRAY_FN decltype(auto) guide_of(Step<Mask>& step) {
    if constexpr (has_any(Mask, kGuiding)) {
        if (step.cell.share > 0) {
            step.lobe.table = &step.view.guide.tables[step.cell.table];

            const float most = saturate(1 - 1 / (kMostGuidedGrowth * step.path.aids.unguided));
            step.lobe.share = min(static_cast<float>(step.cell.share) * (1.0f / 255), most);
        }
        return (step.lobe);
    } else {
        return Unguided();
    }
}

// Returns the light of a shadow ray that is to be traced, or else zero.
template <Features Mask>
BLITRAY_FN vec3 after_shadow_roulette(Step<Mask>& step, vec3 radiance) {
    constexpr float kBounceOverShadow = 3;  // the root of the ratio of their costs, with all that a bounce leads to
    const float worth = step.path.aids.worth;
    if (step.cell.trust > 0 && worth > 0) {
        const float probability =
            clamp(average(radiance) * worth * sqrtf(step.cell.visible) * kBounceOverShadow, kLeastSurvival, 1);
        radiance = to_unit_float(step.sampler.bits(Draw::shadow)) < probability ? radiance / probability : vec3(0);
    }
    step.offered = average(radiance);
    return radiance;
}

template <Features Mask>
BLITRAY_FN bool has_learned_roulette(const Step<Mask>& step) {
    return has_any(Mask, kGuiding) && step.cell.trust > 0 && step.lobe.has_drawn;
}

// The first such bounce also tells how bright the path's pixel is.
template <Features Mask>
BLITRAY_FN float learned_probability(Step<Mask>& step) {
    Path& path = step.path;
    const GuideView& guide = step.view.guide;
    const float throughput = average(path.weight.throughput);
    if (path.aids.worth == 0) {
        const float expected = average(path.light.radiance) + throughput * (step.cell.mean + step.cell.direct);
        path.aids.worth = inverse_sqrt(square(expected) + square(guide.dark)) / guide.tolerance;
    }
    if (path.history.bounces == 1) return 1;  // that one is stratified best
    return clamp(throughput * max(path.aids.worth * step.cell.rms, 1 / kHeaviestSurvivor), kLeastSurvival, 1);
}

template <Features Mask>
BLITRAY_FN BounceNote* last_note(const Step<Mask>& step) {
    const uint32_t bounce = step.path.history.bounces - 1u;
    if (!step.is_guided() || !step.view.is_lesson() || bounce >= kNotedBounces) return nullptr;
    return &step.view.guide.notes[bounce * step.view.film.sums.size() + step.path.light.pixel];
}

// After the roulette of a bounce that the guide could have drawn.
template <Features Mask>
BLITRAY_FN void follow_guide(Step<Mask>& step, const PathVertex& vertex, float survival) {
    Path& path = step.path;
    if (BounceNote* note = last_note(step)) {
        const GuideView& guide = step.view.guide;
        const GuidedLobe::Bin bin = step.lobe.bin_of(path.ray.direction);
        *note = {cell_at(guide.size, vertex.position, normal_class(vertex.normal)),
                 cell_near(guide.taught_size, vertex.position, vertex.normal, step.sampler.bits(Draw::landing)),
                 static_cast<uint16_t>(bin.row * kTableSide + bin.column),
                 step.lobe.own_pdf / bin.density,
                 step.lobe.ratio,
                 survival,
                 average(path.weight.throughput),
                 average(path.light.radiance),
                 step.offered,
                 0};
    }
    path.weight.throughput *= step.lobe.ratio;
    path.aids.unguided = min(path.aids.unguided / step.lobe.ratio, 1e30f);
}

// The first step after a bounce knows what its light sample has brought.
template <Features Mask>
BLITRAY_FN void complete_note(const Step<Mask>& step) {
    BounceNote* note = last_note(step);
    if (note != nullptr && step.path.interior.mis_distance == 0 && !step.path.has(kInSubsurface))
        note->after = average(step.path.light.radiance);
}

}  // namespace blitray
