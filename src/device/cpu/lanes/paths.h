// kernels/integrator/path.h and gather.h, for each lane.
#pragma once

#include "device/cpu/cpu_pool.h"
#include "device/cpu/lanes/distant.h"
#include "kernels/integrator/gather.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

// Path, up to its interior.
struct Paths {
    Rays ray;
    Vec3 throughput;
    Floats pdf;
    Vec3 radiance;
    Words pixel;
    Words sample_and_flags;
    Words counts;  // of bounces in the lower half, and of steps in the upper
    Words lit_side, cone;

    Words bounces() const { return counts & 0xffffu; }
    Words steps() const { return counts >> 16; }
};
static_assert(sizeof(Paths) == kLanes * offsetof(Path, interior));

// Paths of a list, one for each lane. The lanes beyond its end repeat its last path.
struct Batch {
    Mask valid;
    Words places;  // in the list
    Words paths;

    Batch(const PathList& list, uint32_t first)
        : valid(first_lanes(list.count - first)),
          places(select(valid, first + kLaneNumbers, words(list.count - 1))),
          paths(pick(list.paths)) {}

    // From an array that runs beside the list.
    Words pick(const uint32_t* values) const {
        return collect([&](uint32_t lane) { return values[places[lane]]; });
    }

    Pointers<Path> targets(CpuPool& pool) const {
        return elements(pool.paths, select(valid, paths, words(CpuPool::kSpare)));
    }

    void set_continues(CpuPool& pool, Mask continues) const {
        const Pointers<bool> flags = elements(pool.continues, select(valid, paths, words(CpuPool::kSpare)));
        BLITRAY_EACH
        for (uint32_t lane = 0; lane < kLanes; ++lane) *flags[lane] = is_set(continues, lane);
    }
};

// The weight of one way of finding a light, `own`, where the other could have found it too.
inline Floats shared_weight(const PathSettings& settings, LightSampling own, Floats own_pdf, Floats other_pdf) {
    if (settings.light_sampling == LightSampling::both) return 1 / (1 + square(other_pdf / own_pdf));
    return floats(settings.light_sampling == own ? 1 : 0);
}

inline Vec3 clamped(const PathSettings& settings, const Vec3& radiance, Words bounces) {
    if (!(settings.clamp > 0)) return radiance;
    const Floats peak = max_component(radiance);
    return select(below(words(1), bounces) & greater(peak, settings.clamp), radiance * (settings.clamp / peak),
                  radiance);
}

// For paths that see the environment, and no other backdrop.
inline Vec3 distant_radiance(const RenderView& view, Mask mask, const Paths& path) {
    const SceneView& scene = view.scene;
    const auto found = [&](const Vec3& radiance, Floats light_pdf) {
        return radiance * select(is_zero(path.pdf) | is_zero(light_pdf), floats(1),
                                 shared_weight(view.settings, LightSampling::bsdf, path.pdf, light_pdf));
    };
    const LightSamples sky = environment_towards(scene, mask, path.ray.direction);
    Vec3 radiance = found(sky.radiance, sky.pdf * scene.environment.probability);
    for (size_t i = 0; i < scene.suns.size(); ++i) {
        const Light& sun = scene.suns[i];
        const Mask within = less(0.5f * length_squared(path.ray.direction + to_vec3(sun.direction)), sun.outer_versine);
        if (none(within)) continue;
        radiance =
            select(within, radiance + found(sun_radiance(sun), floats(cone_pdf(sun.outer_versine) * sun.probability)),
                   radiance);
    }
    return radiance;
}

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
