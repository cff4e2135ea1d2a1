// The trace and shadow stages: persistent warps that take new rays as their lanes run dry (Aila and Laine 2009).
#include "kernels/cuda/warp.cuh"
#include "kernels/path/transmittance.h"

namespace blitray {
namespace {

constexpr int kBlockSize = 128;
// A warp stops to take new rays when fewer lanes than this are busy.
constexpr int kLeastBusyLanes = 24;

constexpr uint32_t kNoRay = 0xffffffffu;

// Hands out a queue's entries to a warp's idle lanes, reserving a warp's worth at a time.
class RayDispenser {
public:
    __device__ __forceinline__ uint32_t take(uint32_t& cursor, uint32_t idle_lanes) {
        const uint32_t wanted = __popc(idle_lanes);
        const uint32_t rank = rank_in(idle_lanes);
        const uint32_t left = (0 - next_) % kWarpSize;
        uint32_t index = next_ + rank;
        next_ += wanted;
        if (wanted > left) {
            const uint32_t start = warp_add(cursor, kWarpSize) - left;
            if (rank >= left) index = start + rank;
            next_ = start + wanted;
        }
        return index;
    }

    __device__ __forceinline__ bool passed(uint32_t count) const { return next_ >= count; }

private:
    uint32_t next_ = 0;
};

// A job says how many rays there are, gives each, and takes its hit.
template <Query Kind, bool TwoLevel, class Job>
__global__ void __launch_bounds__(kBlockSize, TwoLevel ? 5 : 7)
    trace_rays(const __grid_constant__ SceneView scene, const __grid_constant__ Job job) {
    const uint32_t count = job.count();
    TraversalStack stack;
    Traversal<Kind, TwoLevel, CudaNodeTest> traversal;
    traversal.clear();
    RayDispenser dispenser;
    uint32_t index = kNoRay;
    for (bool last = count == 0; !last;) {
        const bool idle = !traversal.busy();
        const uint32_t offered = dispenser.take(job.cursor(), __ballot_sync(kAllLanes, idle));
        if (idle && offered < count) {
            index = offered;
            traversal.start(scene, stack, job.ray(index));
        }
        last = dispenser.passed(count);
        const int least_busy = last ? 1 : kLeastBusyLanes;
        // One node and one primitive a step keeps most lanes at work in both halves.
        int busy;
        do {
            traversal.pop(stack);
            if (!traversal.has_leaf() && traversal.has_node()) traversal.visit_node(scene, stack);
            if (traversal.has_leaf()) traversal.visit_leaf(scene, stack);
            busy = __popc(__ballot_sync(kAllLanes, traversal.busy()));
        } while (busy >= least_busy);
        if (!traversal.busy() && index != kNoRay) {
            job.finish(scene, index, traversal.hit);
            index = kNoRay;
        }
    }
}

template <Query Kind, class Job>
cudaError_t launch_job(Launcher launcher, const SceneView& scene, const Job& job) {
    return launch_resident(scene.has_objects() ? trace_rays<Kind, true, Job> : trace_rays<Kind, false, Job>, launcher,
                           kBlockSize, 1, scene, job);
}

struct BatchJob : RayBatch {
    size_t first;
    DeviceSpan<BatchCounters> counters;

    __device__ uint32_t count() const { return rays.size(); }
    __device__ uint32_t& cursor() const { return counters[0].cursor; }
    __device__ Ray ray(uint32_t i) const {
        Ray given = stream_in(rays[i]);
        if (!admit(given)) atomicMax(&counters[0].not_first_bad_ray, ~(first + i));
        return given;
    }
    __device__ void finish(const SceneView& scene, uint32_t i, const Hit& hit) const {
        if (hits.empty()) {
            occluded[i] = hit.found() ? 1 : 0;
        } else {
            stream_out(hits[i], result(scene, hit));
        }
    }
};

struct PathJob : Wavefront {
    __device__ uint32_t count() const { return counters[0].paths; }
    __device__ uint32_t& cursor() const { return counters[0].trace_cursor; }
    __device__ Ray ray(uint32_t i) const { return stream_in(rays[current + i]); }
    __device__ void finish(const SceneView& /*scene*/, uint32_t i, const Hit& hit) const { stream_out(hits[i], hit); }
};

struct ShadowJob : Wavefront {
    __device__ uint32_t count() const { return counters[0].shadows(); }
    __device__ uint32_t& cursor() const { return counters[0].shadow_cursor; }
    __device__ Ray ray(uint32_t i) const { return stream_in(shadow_rays[i]); }
    __device__ void finish(const SceneView& /*scene*/, uint32_t i, const Hit& hit) const {
        if (!hit.found()) deliver(i, vec3(1));
    }

    // A path has one shadow ray a round. The atomics only save waiting for a load.
    __device__ void deliver(uint32_t i, vec3 transmittance) const {
        const ShadowLight light = stream_in(shadow_lights[i]);
        vec3& radiance = lights[light.slot].radiance;
        atomicAdd(&radiance.x, light.radiance.x * transmittance.x);
        atomicAdd(&radiance.y, light.radiance.y * transmittance.y);
        atomicAdd(&radiance.z, light.radiance.z * transmittance.z);
    }
};

__global__ void __launch_bounds__(kBlockSize)
    trace_through_boundaries(const __grid_constant__ SceneView scene, const __grid_constant__ ShadowJob job) {
    for (uint32_t i = thread_index(); i < job.count(); i += thread_count()) {
        const vec3 transmittance =
            transmittance_through_boundaries(scene, job.ray(i), stream_in(job.shadow_solids[i]), LoneTracer{scene});
        if (transmittance != vec3(0)) job.deliver(i, transmittance);
    }
}

__global__ void find_solids(const __grid_constant__ SceneView scene, vec3 point, DeviceSpan<SolidStack> result) {
    result[0] = solids_around(scene, point, LoneTracer{scene});
}

}  // namespace

cudaError_t launch_trace_stage(Launcher launcher, const SceneView& scene, const Wavefront& wavefront) {
    return launch_job<Query::closest_hit>(launcher, scene, PathJob{wavefront});
}

cudaError_t launch_shadow_stage(Launcher launcher, const SceneView& scene, const Wavefront& wavefront) {
    if (scene.has_boundaries)
        return launch_resident(trace_through_boundaries, launcher, kBlockSize, 8, scene, ShadowJob{wavefront});
    return launch_job<Query::any_hit>(launcher, scene, ShadowJob{wavefront});
}

cudaError_t launch_trace(Launcher launcher, const SceneView& scene, Query query, const RayBatch& part, size_t first,
                         DeviceSpan<BatchCounters> counters) {
    const BatchJob job{part, first, counters};
    return query == Query::closest_hit ? launch_job<Query::closest_hit>(launcher, scene, job)
                                       : launch_job<Query::any_hit>(launcher, scene, job);
}

cudaError_t launch_find_solids(Launcher launcher, const SceneView& scene, vec3 point, DeviceSpan<SolidStack> result) {
    find_solids<<<1, 1, 0, launcher.stream>>>(scene, point, result);
    return cudaGetLastError();
}

}  // namespace blitray
