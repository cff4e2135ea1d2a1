// The stage that gives a path its next ray.
#pragma once

#include "kernels/integrator/caustics.h"
#include "kernels/integrator/roulette.h"
#include "kernels/integrator/sorting.h"
#include "kernels/shading/bsdf.h"

namespace blitray {

// The steps of a random walk are no bounces: they sample no light, and do not count towards the limit.
template <Features Mask>
BLITRAY_FN void continue_path(Step<Mask>& step, const PathVertex& vertex, const ScatterSample& sample,
                              vec3 receiver_normal, float cone_width, bool is_bounce = true) {
    if (sample.kind == Scattering::none) return;
    Path& path = step.path;
    if (has_any(Mask, kLayers) && step.settings.clear_glass) {
        const bool is_in_glass = vertex.crosses(sample.direction) || !path.interior.solids.empty();
        path.set(kThroughGlass,
                 (path.from_camera() || path.has(kThroughGlass)) && sample.kind == Scattering::mirror && is_in_glass);
    }
    path.weight = {path.weight.throughput * sample.weight, is_bounce ? sample.pdf : 0};
    path.ray = {vertex.origin_towards(sample.direction), kFar, sample.direction, step.key_for(Draw::alpha, kRayBounce)};
    if (step.scene.light_tree.size() > 1) path.history.mis_normal = pack_direction(receiver_normal);
    if (is_bounce && sample.kind != Scattering::into_subsurface) ++path.history.bounces;
    if (sample.kind != Scattering::mirror) path.set(kDiffused, true);
    if constexpr (has_any(Mask, kGraphs)) {
        path.set(kAfterGloss, sample.is_glossy);
        path.set(kAfterTransmission, vertex.crosses(sample.direction));
    }
    // The cone opens to a small part of the lobe's width, 1 / sqrt(pdf), since many samples share the lobe.
    path.set_cone({cone_width, max(path.cone().y, sample.pdf > 0 ? 0.02f / sqrtf(max(sample.pdf, 0.1f)) : 0)});
    path.interior.mis_distance = 0;
    if (has_any(Mask, kSolids) && vertex.crosses(sample.direction)) {
        path.interior.solids = vertex.beyond;
        path.set(kInSubsurface, sample.kind == Scattering::into_subsurface);
    }
    if (step.has_photons()) leave_to_photons(step, sample, step.collider != kNone && !vertex.crosses(sample.direction));
    step.result.continues = survives_roulette(step, vertex);
}

// The same ray goes on from the far side of a surface that is `distance` away.
template <Features Mask>
BLITRAY_FN void pass_through(Step<Mask>& step, const PathVertex& vertex, float distance) {
    Path& path = step.path;
    path.ray.origin = vertex.position - vertex.normal * vertex.error;
    path.ray.t_max -= distance;
    path.interior.solids = vertex.beyond;
    path.interior.mis_distance += distance;
    if (vertex.beyond.empty()) path.set(kInSubsurface, false);
    path.set_cone({path.cone_width_at(distance), path.cone().y});
    step.result.continues = true;
}

template <Features Mask, class Scatterer>
BLITRAY_FN void bounce(Step<Mask>& step, const PathVertex& vertex, const Scatterer& scatterer, float cone_width,
                       bool is_bounce = true) {
    const ScatterSample sample =
        scatterer.sample(step.draws().scatter, step.sampler.number(Draw::side), guide_of(step));
    // A light sample went through this pane too, so the ray stays the same for MIS, and has not bounced.
    if (has_any(Mask, kLayers) && sample.is_straight && step.path.weight.pdf != 0) {
        step.path.weight.throughput *= sample.weight;
        return pass_through(step, vertex, length(vertex.position - step.path.ray.origin));
    }
    if constexpr (has_any(Mask, kSortedLight)) {
        if (step.sorts_light() && sample.kind != Scattering::none) {
            step.path.sorting.own =
                sample.kind == Scattering::into_subsurface && step.path.sorting.own.pass == kEmissionPass
                    ? LightTag{{}, kDiffusePass}
                    : tag_towards(step.path, vertex, scatterer, sample.direction, sample.kind == Scattering::mirror);
        }
    }
    continue_path(step, vertex, sample, scatterer.receiver_normal(), cone_width, is_bounce);
}

}  // namespace blitray
