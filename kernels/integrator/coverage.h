// The walk that counts which colliders a pixel's samples meet, for mattes.
#pragma once

#include "kernels/integrator/auxiliary.h"

namespace blitray {

struct CoverageWalk {
    uint32_t pixel, sample;
    Approach approach;
};

BLITRAY_FN CoverageWalk start_coverage(const RenderView& view, uint32_t pixel, uint32_t sample, Ray& ray) {
    ray = start_path(view, pixel % view.film.width, pixel / view.film.width, sample).ray;
    return {pixel, sample, {}};
}

BLITRAY_FN CoverageWalk start_walk(const CoverageJob& job, uint32_t index, Ray& ray) {
    const glm::uvec2 at = glm::uvec2(job.window) + banded_pixel(index, job.window.z, job.window.w);
    return start_coverage(job.view, at.y * job.view.film.width + at.x, job.samples.first, ray);
}

BLITRAY_FN bool continue_walk(const CoverageJob& job, CoverageWalk& walk, Ray& ray, const Hit& hit) {
    const Sighting seen = look_at(job.view.scene, walk.approach, ray, hit, false);
    if (seen.goes_on) return true;
    PixelCoverage& own = job.coverage[walk.pixel];
    for (int slot = 0; slot < PixelCoverage::kSlots && seen.collider != kNone; ++slot) {
        if (own.counts[slot] != 0 && own.colliders[slot] != seen.collider) continue;
        own.colliders[slot] = seen.collider;
        ++own.counts[slot];
        break;
    }
    if (walk.sample + 1 == job.samples.first + job.samples.count) return false;
    walk = start_coverage(job.view, walk.pixel, walk.sample + 1, ray);
    return true;
}

}  // namespace blitray
