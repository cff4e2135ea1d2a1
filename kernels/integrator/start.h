// The camera stage: from a pixel and a sample to a new path.
#pragma once

#include "kernels/integrator/path.h"

namespace blitray {

template <Features Mask = kFullShading, bool MayBend = true>
BLITRAY_FN Path start_path(const RenderView& view, uint32_t x, uint32_t y, uint32_t sample) {
    Path path;
    path.light = {vec3(0), y * view.film.width + x};
    path.history = {sample, 0, 0, kNoDirection, 0};
    path.interior.solids = view.camera_solids;
    path.set(kHasInterior, !path.interior.solids.empty());
    // Half a pixel: the samples of a pixel do the rest of the filtering.
    path.set_cone(0.5f * pixel_cone(view.camera, view.film.height));

    const Sampler sampler = path.sampler(view.settings);
    if constexpr (has_any(Mask, kMotion)) path.context.time = sampler.number(Draw::time);
    const vec2 in_pixels = vec2(x, y) + 0.5f + sample_filter(view.settings.filter, sampler.point(Draw::pixel));
    const vec2 u_lens = view.camera.aperture > 0 ? sampler.point(Draw::lens) : vec2(0);
    path.ray = camera_ray<MayBend>(view.camera, in_pixels / vec2(view.film.width, view.film.height), u_lens,
                                   ray_key(sampler.bits(Draw::pixel), kRayCamera));
    return path;
}

}  // namespace blitray
