// The trace and shadow stages: persistent warps that take new rays as their lanes run dry (Aila and Laine 2009).
#include "kernels/device/cuda/launch_batch.h"
#include "kernels/device/cuda/lockstep.cuh"
#include "kernels/device/cuda/packet.cuh"
#include "kernels/media/transmittance.h"

namespace blitray {
namespace {

constexpr int kBlockSize = 128;  // 64 is no faster
// A warp stops to take new rays when fewer lanes than this are busy. Nothing from 16 to 28 is faster.
constexpr int kLeastBusyLanes = 24;

// On a multiprocessor, which sets how many registers a thread may have. More warps do not make up for fewer registers.
// For the same reason nothing is prefetched: holding the next node costs 5 to 8%.
constexpr int resident_blocks(bool two_level, bool refusable, Features mask) {
    if (has_any(mask, kCurves)) return 4;
    return refusable || mask != 0 ? (two_level ? 5 : 6) : (two_level ? 6 : 8);
}

// Hands out a queue's entries to a warp's idle lanes, reserving a run at a time.
class RayDispenser {
public:
    __device__ __forceinline__ uint32_t take(uint32_t& cursor, uint32_t idle_lanes) {
        const uint32_t wanted = __popc(idle_lanes);
        const uint32_t rank = rank_in(idle_lanes);
        const uint32_t left = (0 - next_) % kRun;
        uint32_t index = next_ + rank;
        next_ += wanted;
        if (wanted > left) {
            const uint32_t start = warp_add(cursor, kRun) - left;
            if (rank >= left) index = start + rank;
            next_ = start + wanted;
        }
        return index;
    }

    __device__ __forceinline__ bool passed(uint32_t count) const { return next_ >= count; }

private:
    static constexpr uint32_t kRun = 2 * kWarpSize;

    uint32_t next_ = 0;
};

// A job says how many rays there are, gives each, and takes its hit. From first_coherent() on, they may form packets.
template <class Job>
__device__ __forceinline__ uint32_t first_packet(const Job& job) {
    return (job.first_coherent() + kWarpSize - 1) / kWarpSize;
}

// A warp stops once packets keep failing it, so that incoherent rays cost next to nothing here.
template <bool TwoLevel, bool Refusable, Features Mask, class Job>
__global__ void __launch_bounds__(kBlockSize, resident_blocks(TwoLevel, Refusable, Mask) - (TwoLevel ? 1 : 0))
    trace_packets(const __grid_constant__ SceneView scene, const __grid_constant__ Job job) {
    TraceCursors& cursors = job.cursors();
    const uint32_t first = first_packet(job);
    const uint32_t end = job.count() / kWarpSize;
    for (int credit = 0; credit >= 0;) {
        const uint32_t packet = first + warp_add(cursors.packets, 1u);
        if (packet >= end) return;
        const uint32_t index = packet * kWarpSize + lane();
        const Ray ray = job.ray(index);
        if (Hit hit; is_packet(ray) && trace_packet<TwoLevel, Refusable, Mask>(scene, ray, hit)) {
            job.finish(scene, index, hit);
            credit = ::min(credit + 1, 16);
        } else {
            if (lane() == 0) job.loose_packets[atomicAdd(&cursors.loose_packets, 1)] = packet;
            credit -= 2;
        }
    }
}

// What trace_packets has left: the loose packets, and then all but the run that it took.
template <class Job>
struct RemainingRays {
    uint32_t loose, first_taken, taken;

    __device__ __forceinline__ explicit RemainingRays(const Job& job) {
        const uint32_t first = first_packet(job);
        const uint32_t end = ::max(first, ::min(first + job.cursors().packets, job.count() / kWarpSize));
        loose = job.cursors().loose_packets * kWarpSize;
        first_taken = first * kWarpSize;
        taken = (end - first) * kWarpSize;
    }

    __device__ __forceinline__ uint32_t count(const Job& job) const { return job.count() - taken + loose; }
    __device__ __forceinline__ uint32_t index(const Job& job, uint32_t i) const {
        if (i < loose) return job.loose_packets[i / kWarpSize] * kWarpSize + i % kWarpSize;
        return i - loose + (i - loose < first_taken ? 0 : taken);
    }
};

struct AllRays {
    template <class Job>
    __device__ __forceinline__ explicit AllRays(const Job& /*job*/) {}
    template <class Job>
    __device__ __forceinline__ uint32_t count(const Job& job) const {
        return job.count();
    }
    template <class Job>
    __device__ __forceinline__ uint32_t index(const Job& /*job*/, uint32_t i) const {
        return i;
    }
};

// Neighbouring rays meet different hairs.
template <Query Kind, Features Mask, class Job>
constexpr bool kTriesPackets = Kind == Query::closest_hit && !has_any(Mask, kCurves) && requires(Job job) {
    job.first_coherent();
};

template <Query Kind, bool TwoLevel, bool Refusable, Features Mask, class Job>
__global__ void __launch_bounds__(kBlockSize, resident_blocks(TwoLevel, Refusable, Mask))
    trace_rays(const __grid_constant__ SceneView scene, const __grid_constant__ Job job) {
    const std::conditional_t<kTriesPackets<Kind, Mask, Job>, RemainingRays<Job>, AllRays> queue(job);
    const uint32_t count = queue.count(job);
    TraversalStack stack;
    LockstepTraversal<Kind, TwoLevel, Refusable, Mask> traversal;
    RayDispenser dispenser;
    uint32_t index = kNoRay;
    for (bool last = count == 0; !last;) {
        const bool idle = !traversal.busy();
        const uint32_t offered = dispenser.take(job.cursor(), __ballot_sync(kAllLanes, idle));
        if (idle && offered < count) {
            index = queue.index(job, offered);
            if constexpr (requires { job.world(index); }) {
                traversal.start(scene, stack, job.ray(index), job.world(index));
            } else {
                traversal.start(scene, stack, job.ray(index));
                traversal.drop_missed_objects(scene);
            }
        }
        last = dispenser.passed(count);
        // Without the vote, the compiler works this out again at every step.
        const int least_busy = __any_sync(kAllLanes, last) ? 1 : kLeastBusyLanes;
        int busy;
        do {
            traversal.step(scene, stack);
            busy = __popc(__ballot_sync(kAllLanes, traversal.busy()));
        } while (busy >= least_busy);
        if (!traversal.busy() && index != kNoRay) {
            if constexpr (Kind == Query::blocker) {
                job.finish(scene, index, traversal.hit, traversal.crossing, traversal.key());
            } else {
                job.finish(scene, index, traversal.hit);
            }
            index = kNoRay;
        }
    }
}

template <Query Kind, bool TwoLevel, bool Refusable, Features Mask, class Job>
cudaError_t launch_kernels(Launcher launcher, const SceneView& scene, const Job& job) {
    if constexpr (kTriesPackets<Kind, Mask, Job>) {
        const cudaError_t status =
            launch_resident(trace_packets<TwoLevel, Refusable, Mask, Job>, launcher, kBlockSize, scene, job);
        if (status != cudaSuccess) return status;
    }
    return launch_resident(trace_rays<Kind, TwoLevel, Refusable, Mask, Job>, launcher, kBlockSize, scene, job);
}

template <Query Kind, class Job>
cudaError_t launch_job(Launcher launcher, const SceneView& scene, const Job& job) {
    if (scene.has(kTracedFeatures)) {
        // Only the stages of a render have a kernel for each.
        if constexpr (std::is_base_of_v<Wavefront, Job>) {
            if (!scene.has(kMotion)) return launch_kernels<Kind, true, true, kCurves>(launcher, scene, job);
            if (!scene.has(kCurves)) return launch_kernels<Kind, true, true, kMotion>(launcher, scene, job);
        }
        return launch_kernels<Kind, true, true, kTracedFeatures>(launcher, scene, job);
    }
    const auto flat = scene.trees.may_refuse_hits ? launch_kernels<Kind, false, true, 0, Job>
                                                  : launch_kernels<Kind, false, false, 0, Job>;
    const auto two_level = scene.trees.may_refuse_hits ? launch_kernels<Kind, true, true, 0, Job>
                                                       : launch_kernels<Kind, true, false, 0, Job>;
    return (scene.has_objects() ? two_level : flat)(launcher, scene, job);
}

struct BatchJob : RayBatch, BatchWorkspace {
    size_t first;

    __device__ uint32_t count() const { return rays.size(); }
    __device__ uint32_t first_coherent() const { return 0; }
    __device__ TraceCursors& cursors() const { return counters[0].trace; }
    __device__ uint32_t& cursor() const { return cursors().rays; }
    __device__ Ray ray(uint32_t i) const {
        Ray given = stream_in(rays[i]);
        if (!admit(given) && atomicMax(&counters[0].not_first_bad_ray, ~(first + i)) == 0) *has_bad_ray = 1;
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
    __device__ uint32_t first_coherent() const { return counters[0].first_new_path; }
    __device__ TraceCursors& cursors() const { return counters[0].trace; }
    __device__ uint32_t& cursor() const { return cursors().rays; }
    __device__ Ray ray(uint32_t i) const { return stream_in(paths.ray[current + i]); }
    __device__ void finish(const SceneView& scene, uint32_t i, const Hit& hit) const {
        store_hit(scene, *this, i, hit);
    }
};

struct ShadowJob : Wavefront {
    __device__ uint32_t count() const { return counters[0].queued[kShadows]; }
    __device__ uint32_t& cursor() const { return counters[0].shadow_cursor; }
    __device__ Ray ray(uint32_t i) const { return stream_in(shadow_rays[i]); }
    __device__ void finish(const SceneView& /*scene*/, uint32_t i, const Hit& hit) const {
        fates[i] = hit.found() ? ShadowFate::blocked : ShadowFate::clear;
    }
};

// The hits of shadow rays that may cross surfaces. They take the place of the paths', which shading is done with.
struct CrossingJob : Wavefront {
    uint32_t round;

    __device__ uint32_t count() const { return crossing_count(round); }
    __device__ uint32_t& cursor() const { return counters[0].crossings[round].trace_cursor; }
    __device__ Ray ray(uint32_t i) const { return stream_in(shadow_rays[crossing_ray(round, i)]); }
    __device__ void finish(const SceneView& scene, uint32_t i, const Hit& blocker, const Hit& crossed,
                           uint32_t key) const {
        const bool is_clear = round == 0 && !crossed.found() && !starts_in_solid(key) && !scene.has(kFog | kVolumes);
        const ShadowFate fate =
            blocker.found() ? ShadowFate::blocked : (is_clear ? ShadowFate::clear : ShadowFate::dimmed);
        fates[crossing_ray(round, i)] = fate;
        if (fate == ShadowFate::dimmed) store_hit(scene, *this, i, crossed);
    }
};

// A round of a batch, whose rays each have a world.
struct BatchRound : BatchWavefront {
    uint32_t round;

    __device__ TracedWorld world_of(uint32_t slot) const {
        const BatchView& view = views[view_of(slot)];
        return {view.render.scene.trees.object_root, view.first_collider};
    }
};

struct BatchPathJob : BatchRound {
    __device__ uint32_t count() const { return rounds[round].paths; }
    __device__ uint32_t& cursor() const { return rounds[round].path_cursor; }
    __device__ Ray ray(uint32_t i) const { return stream_in(paths[round % 2].rays[i]); }
    __device__ TracedWorld world(uint32_t i) const { return world_of(paths[round % 2].slots[i]); }
    __device__ void finish(const SceneView& /*scene*/, uint32_t i, const Hit& hit) const {
        stream_out(hits[i], {hit.t, hit.u, hit.v, hit.primitive});
        hit_colliders[i] = hit.collider;
    }
};

struct BatchShadowJob : BatchRound {
    __device__ uint32_t count() const { return rounds[round].shadows; }
    __device__ uint32_t& cursor() const { return rounds[round].shadow_cursor; }
    __device__ Ray ray(uint32_t i) const { return stream_in(shadow_rays[i]); }
    __device__ TracedWorld world(uint32_t i) const { return world_of(shadow_lights[i].slot); }
    __device__ void finish(const SceneView& /*scene*/, uint32_t i, const Hit& hit) const {
        if (hit.found()) return;
        const SlotLight light = fetch(shadow_lights[i]);
        add_to_slot(slots[light.slot], light.radiance);
    }
};

template <Query Kind, class Job>
cudaError_t launch_round(Launcher launcher, const SceneView& all, const Job& job) {
    if (all.has(kCurves)) return launch_kernels<Kind, true, true, kCurves>(launcher, all, job);
    return (all.trees.may_refuse_hits ? launch_kernels<Kind, true, true, 0, Job>
                                      : launch_kernels<Kind, true, false, 0, Job>)(launcher, all, job);
}

}  // namespace

cudaError_t launch_batch_trace(Launcher launcher, const SceneView& all, const BatchWavefront& w, uint32_t round) {
    return launch_round<Query::closest_hit>(launcher, all, BatchPathJob{{w, round}});
}

cudaError_t launch_batch_shadows(Launcher launcher, const SceneView& all, const BatchWavefront& w, uint32_t round) {
    return launch_round<Query::any_hit>(launcher, all, BatchShadowJob{{w, round}});
}

cudaError_t launch_trace_stage(Launcher launcher, const SceneView& scene, const Wavefront& wavefront) {
    return launch_job<Query::closest_hit>(launcher, scene, PathJob{wavefront});
}

cudaError_t launch_shadow_stage(Launcher launcher, const SceneView& scene, const Wavefront& wavefront) {
    if (!scene.has(kBoundaries)) return launch_job<Query::any_hit>(launcher, scene, ShadowJob{wavefront});
    cudaError_t status = cudaSuccess;
    for (uint32_t round = 0; round < kCrossingRounds && status == cudaSuccess; ++round) {
        status = launch_job<Query::blocker>(launcher, scene, CrossingJob{wavefront, round});
        if (status == cudaSuccess) status = launch_crossings(launcher, scene, wavefront, round);
    }
    return status;
}

cudaError_t launch_trace(Launcher launcher, const SceneView& scene, Query query, const RayBatch& part, size_t first,
                         const BatchWorkspace& workspace) {
    const BatchJob job{part, workspace, first};
    return query == Query::closest_hit ? launch_job<Query::closest_hit>(launcher, scene, job)
                                       : launch_job<Query::any_hit>(launcher, scene, job);
}

}  // namespace blitray
