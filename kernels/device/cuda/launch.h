// The host's view of the kernels. Each function queues work on a stream and returns the launch's status.
#pragma once

#include <cuda_runtime_api.h>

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

// Parts of those, which are compiled apart.
cudaError_t launch_graph_shading(Launcher launcher, const RenderView& view, const Wavefront& wavefront);
cudaError_t launch_still_full_shading(Launcher launcher, const RenderView& view, const Wavefront& wavefront);
cudaError_t launch_effect_shading(Launcher launcher, const RenderView& view, const Wavefront& wavefront);
cudaError_t launch_full_effect_shading(Launcher launcher, const RenderView& view, const Wavefront& wavefront);
cudaError_t launch_crossings(Launcher launcher, const SceneView& scene, const Wavefront& wavefront, uint32_t round);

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

// The walks of a job that are under way, and the ray that each has asked for.
struct WalkQueue {
    DeviceSpan<Ray> rays;
    DeviceSpan<uint32_t> walks;  // indices into the states
};

// For each job of kernels/integrator/walk_jobs.h. `first` is the number that the first of these walks has in the job.
template <class Job>
cudaError_t launch_start_walks(Launcher launcher, const Job& job, uint32_t first, DeviceSpan<uint8_t> states,
                               WalkQueue queue);

// Counts the walks that go on, and puts them into `next`.
template <class Job>
cudaError_t launch_continue_walks(Launcher launcher, const Job& job, DeviceSpan<uint8_t> states, WalkQueue queue,
                                  DeviceSpan<const Hit> hits, WalkQueue next, DeviceSpan<uint32_t> count);

// For each PixelJob.
template <class Job>
cudaError_t launch_pixels(Launcher launcher, const Job& job, glm::uvec2 size);

cudaError_t launch_photons(Launcher launcher, const PhotonJob& job);

// Fails if the program holds no code that this device can run.
cudaError_t probe_kernels();

}  // namespace blitray
