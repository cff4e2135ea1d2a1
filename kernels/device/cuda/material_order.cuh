// Sorts the paths that a block shades next by the material that they have hit. A warp then runs one graph or one set
// of lobes, and not several in turn; and the warps of a block, which wait for each other, take about as long.
#pragma once

#include "kernels/device/cuda/warp.cuh"
#include "kernels/geometry/hit_surface.h"

namespace blitray {

constexpr uint32_t kOrderBins = 256;  // keys that differ by this are sorted as one

// In shared memory. Every thread of the block calls each function.
template <uint32_t BlockSize>
class MaterialOrder {
public:
    // Takes the next run of a queue, and returns whether there was one. Runs shrink towards the end, so that the
    // blocks finish together.
    __device__ bool take(uint32_t& cursor, uint32_t count) {
        __syncthreads();
        if (threadIdx.x == 0) {
            const uint32_t left = count - ::min(*static_cast<volatile uint32_t*>(&cursor), count);
            const uint32_t least = ::min(count / thread_count() + 1, kLeastTurns);
            const uint32_t length = ::min(::max(left / thread_count(), least), kTurns) * BlockSize;
            first_ = left == 0 ? count : atomicAdd(&cursor, length);
            end_ = ::min(first_ + length, count);
        }
        if (threadIdx.x < kOrderBins) starts_[threadIdx.x] = 0;
        __syncthreads();
        return first_ < count;
    }

    // Sorts the entries of the run that are wanted, and returns how many.
    template <class IsWanted, class KeyOf>
    __device__ uint32_t sort(IsWanted is_wanted, KeyOf key_of) {
        uint32_t places[kTurns];  // a bin, and the rank in it
        BLITRAY_UNROLL
        for (uint32_t turn = 0; turn < kTurns; ++turn) {
            const uint32_t entry = first_ + turn * BlockSize + threadIdx.x;
            places[turn] = entry < end_ && is_wanted(entry) ? key_of(entry) % kOrderBins : kOrderBins;
        }
        BLITRAY_UNROLL
        for (uint32_t& place : places) {
            const uint32_t alike = __match_any_sync(kAllLanes, place);
            const uint32_t rank = rank_in(alike);
            const uint32_t before = rank == 0 && place < kOrderBins ? atomicAdd(&starts_[place], __popc(alike)) : 0;
            place |= (__shfl_sync(kAllLanes, before, __ffs(static_cast<int>(alike)) - 1) + rank) << 16;
        }
        __syncthreads();
        if (threadIdx.x < kWarpSize) sum_up();
        __syncthreads();
        BLITRAY_UNROLL
        for (uint32_t turn = 0; turn < kTurns; ++turn) {
            const uint32_t bin = places[turn] & 0xffffu;
            if (bin < kOrderBins) order_[starts_[bin] + (places[turn] >> 16)] = turn * BlockSize + threadIdx.x;
        }
        __syncthreads();
        return starts_[kOrderBins];
    }

    __device__ uint32_t entry(uint32_t place) const { return first_ + order_[place]; }

private:
    static constexpr uint32_t kTurns = 16, kLeastTurns = 4;  // each thread's entries in a run
    static_assert(BlockSize >= kOrderBins && kTurns * BlockSize <= 0x10000);

    // From the size of each bin to where it starts.
    __device__ void sum_up() {
        uint32_t total = 0;
        for (uint32_t bin = lane(); bin < kOrderBins; bin += kWarpSize) {
            const uint32_t size = starts_[bin];
            uint32_t end = size;
            for (uint32_t step = 1; step < kWarpSize; step *= 2) {
                const uint32_t earlier = __shfl_up_sync(kAllLanes, end, step);
                end += lane() >= step ? earlier : 0;
            }
            starts_[bin] = total + end - size;
            total += __shfl_sync(kAllLanes, end, kWarpSize - 1);
        }
        if (lane() == 0) starts_[kOrderBins] = total;
    }

    uint32_t first_, end_;
    uint32_t starts_[kOrderBins + 1];
    uint16_t order_[kTurns * BlockSize];
};

// Zero for a miss.
__device__ __forceinline__ uint32_t material_key(const SceneView& scene, const Hit& hit) {
    return hit.found() ? 1 + scene.colliders[collider_of(scene, hit)].material : 0;
}

// It leaves the hit in the cache.
__device__ __forceinline__ uint32_t material_key(const SceneView& scene, const Wavefront& w, uint32_t index) {
    return material_key(scene,
                        {0, 0, 0, w.hits[index].primitive, scene.has_objects() ? w.hit_colliders[index] : kNone});
}

}  // namespace blitray
