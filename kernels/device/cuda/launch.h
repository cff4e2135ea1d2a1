// The host's view of the kernels. Each function queues work on a stream and returns the launch's status.
#pragma once

#include <cuda_runtime_api.h>

#include "kernels/bvh/traversal.h"
#include "kernels/device/cuda/queues.h"
#include "kernels/geometry/ray_batch.h"

namespace blitray {

struct Launcher {
    cudaStream_t stream;
    int multiprocessors;
};

// The stages of a round, in order.
cudaError_t launch_camera_stage(Launcher launcher, const RenderView& view, const Wavefront& wavefront,
                                SampleRange samples, RoundReport* report);
cudaError_t launch_trace_stage(Launcher launcher, const SceneView& scene, const Wavefront& wavefront);
cudaError_t launch_shade_stage(Launcher launcher, const RenderView& view, const Wavefront& wavefront);
cudaError_t launch_shadow_stage(Launcher launcher, const SceneView& scene, const Wavefront& wavefront);
cudaError_t launch_film_stage(Launcher launcher, const RenderView& view, const Wavefront& wavefront);

// All start at zero.
struct BatchCounters {
    TraceCursors trace;
    FilmWord not_first_bad_ray;
};

struct BatchWorkspace {
    DeviceSpan<BatchCounters> counters;  // one
    DeviceSpan<uint32_t> loose_packets;
    uint32_t* has_bad_ray;  // in pinned host memory, so that a good batch has nothing to copy back
};

// `first` is where this part lies in the whole batch.
cudaError_t launch_trace(Launcher launcher, const SceneView& scene, Query query, const RayBatch& part, size_t first,
                         const BatchWorkspace& workspace);

cudaError_t launch_find_solids(Launcher launcher, const SceneView& scene, vec3 point, DeviceSpan<SolidStack> result);

// For each job of kernels/integrator/jobs.h.
template <class Job>
cudaError_t launch_pixels(Launcher launcher, const Job& job, glm::uvec2 size);

// Fails if the program holds no code that this device can run.
cudaError_t probe_kernels();

}  // namespace blitray
