// As launch.h, for the jobs of a queue.
#pragma once

#include "kernels/batch/jobs.h"
#include "kernels/device/cuda/batch_queues.h"
#include "kernels/device/cuda/launch.h"

namespace blitray {

cudaError_t launch_items(cudaStream_t stream, const ItemJob& job, size_t count);

// `all` is the scene of all the worlds.
cudaError_t launch_views(cudaStream_t stream, const ViewsJob& job, const SceneView& all);

// The stages of a wavefront. Round 0 starts the paths, and traces them itself.
cudaError_t launch_batch_trace(Launcher launcher, const SceneView& all, const BatchWavefront& w, uint32_t round);
cudaError_t launch_batch_shade(Launcher launcher, const SceneView& all, const BatchWavefront& w, uint32_t round);
cudaError_t launch_batch_shadows(Launcher launcher, const SceneView& all, const BatchWavefront& w, uint32_t round);

// Ends the paths that are left for this round, and sums each pixel's slots.
cudaError_t launch_batch_film(Launcher launcher, const BatchWavefront& w, uint32_t round, const LightJob& job);

}  // namespace blitray
