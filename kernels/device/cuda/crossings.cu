// Takes shadow rays through the boundaries and panes that they have met, and queues them to be traced further.
#include "kernels/device/cuda/launch.h"
#include "kernels/device/cuda/material_order.cuh"
#include "kernels/device/cuda/own_ray.cuh"
#include "kernels/media/transmittance.h"

namespace blitray {
namespace {

constexpr int kBlockSize = 256;

// A ray that goes alone is traced on from here. That suits a few, for which further launches would mostly wait.
template <Features Mask>
__device__ __forceinline__ void cross(const SceneView& scene, const Wavefront& w, uint32_t round, uint32_t entry,
                                      bool goes_alone) {
    const uint32_t i = w.crossing_ray(round, entry);
    const Ray ray = stream_in(w.shadow_rays[i]);
    ShadowWalk walk{ray, round > 0 || starts_in_solid(ray.key) ? stream_in(w.shadow_solids[i]) : SolidStack(),
                    round == 0 ? vec3(1) : vec3(to_vec4(w.transmittances[i]))};
    Hit hit = load_hit(scene, w, entry);
    for (uint32_t crossing = round + 1; cross_boundary<Mask>(scene, walk, hit); ++crossing) {
        if (!goes_alone) {
            stream_out(w.shadow_rays[i], walk.ray);
            stream_out(w.shadow_solids[i], walk.solids);
            w.crossing[round % 2 * w.capacity + atomicAdd(&w.counters[0].crossings[round].going_on, 1)] = i;
            break;
        }
        if (crossing == kMaxBoundaryCrossings) {
            walk.transmittance = vec3(0);
            break;
        }
        hit = CalledTracer<Mask & kTracedFeatures>().blocker(scene, Ray(walk.ray));
    }
    if (walk.transmittance == vec3(0)) w.fates[i] = ShadowFate::blocked;
    w.transmittances[i] = {walk.transmittance.x, walk.transmittance.y, walk.transmittance.z, 0};
}

// Few rays have met a surface that they may cross, so those are brought together.
template <Features Mask>
__global__ void __launch_bounds__(kBlockSize)
    cross_boundaries(const __grid_constant__ SceneView scene, const __grid_constant__ Wavefront w, uint32_t round) {
    __shared__ MaterialOrder<kBlockSize> order;
    while (order.take(w.counters[0].crossings[round].cross_cursor, w.crossing_count(round))) {
        const uint32_t sorted =
            order.sort([&](uint32_t entry) { return w.fates[w.crossing_ray(round, entry)] == ShadowFate::dimmed; },
                       [&](uint32_t entry) { return material_key(scene, w, entry); });
        const bool goes_alone = round + 1 == kCrossingRounds || sorted <= kBlockSize;
        for (uint32_t place = threadIdx.x; place < sorted; place += blockDim.x)
            cross<Mask>(scene, w, round, order.entry(place), goes_alone);
    }
}

}  // namespace

cudaError_t launch_crossings(Launcher launcher, const SceneView& scene, const Wavefront& wavefront, uint32_t round) {
    const auto kernel =
        scene.has(~kStillFullShading) ? cross_boundaries<kFullShading> : cross_boundaries<kStillFullShading>;
    return launch_resident(kernel, launcher, kBlockSize, scene, wavefront, round);
}

}  // namespace blitray
