// Sorts the paths that a block shades next by the material that they have hit. A warp then runs one graph or one set
// of lobes, and not several in turn; and the warps of a block, which wait for each other, take about as long.
#pragma once

#include "kernels/device/cuda/warp.cuh"
#include "kernels/geometry/hit_surface.h"

namespace blitray {

// In shared memory. Every thread of the block calls each function.
template <uint32_t BlockSize>
class MaterialOrder {
public:
    static constexpr uint32_t kTurns = 16;

    // Takes its own entries among this block's next turns at a queue, from `first` on, and returns how many.
    template <class IsOwn, class KeyOf>
    __device__ uint32_t sort(uint32_t first, IsOwn is_own, KeyOf key_of) {
        __syncthreads();
        if (threadIdx.x < kBins) starts_[threadIdx.x] = 0;
        __syncthreads();
        uint32_t places[kTurns];  // a bin, and the rank in it
        BLITRAY_UNROLL
        for (uint32_t turn = 0; turn < kTurns; ++turn) {
            const uint32_t entry = first + turn * thread_count() + threadIdx.x;
            places[turn] = is_own(entry) ? key_of(entry) % kBins : kBins;
        }
        BLITRAY_UNROLL
        for (uint32_t& place : places) {
            const uint32_t alike = __match_any_sync(kAllLanes, place);
            const uint32_t rank = rank_in(alike);
            const uint32_t before = rank == 0 && place < kBins ? atomicAdd(&starts_[place], __popc(alike)) : 0;
            place |= (__shfl_sync(kAllLanes, before, __ffs(static_cast<int>(alike)) - 1) + rank) << 16;
        }
        __syncthreads();
        if (threadIdx.x < kWarpSize) sum_up();
        __syncthreads();
        BLITRAY_UNROLL
        for (uint32_t turn = 0; turn < kTurns; ++turn) {
            const uint32_t bin = places[turn] & 0xffffu;
            if (bin < kBins) order_[starts_[bin] + (places[turn] >> 16)] = turn * BlockSize + threadIdx.x;
        }
        __syncthreads();
        return starts_[kBins];
    }

    __device__ uint32_t entry(uint32_t first, uint32_t place) const {
        return first + order_[place] / BlockSize * thread_count() + order_[place] % BlockSize;
    }

private:
    static constexpr uint32_t kBins = 256;
    static_assert(BlockSize >= kBins && kTurns * BlockSize <= 0x10000);

    // From the size of each bin to where it starts.
    __device__ void sum_up() {
        uint32_t total = 0;
        for (uint32_t bin = lane(); bin < kBins; bin += kWarpSize) {
            const uint32_t size = starts_[bin];
            uint32_t end = size;
            for (uint32_t step = 1; step < kWarpSize; step *= 2) {
                const uint32_t earlier = __shfl_up_sync(kAllLanes, end, step);
                end += lane() >= step ? earlier : 0;
            }
            starts_[bin] = total + end - size;
            total += __shfl_sync(kAllLanes, end, kWarpSize - 1);
        }
        if (lane() == 0) starts_[kBins] = total;
    }

    uint32_t starts_[kBins + 1];
    uint16_t order_[kTurns * BlockSize];
};

// Zero for a miss. It leaves the hit in the cache.
__device__ __forceinline__ uint32_t material_key(const SceneView& scene, const Wavefront& w, uint32_t index) {
    const Hit hit{0, 0, 0, w.hits[index].primitive, scene.has_objects() ? w.hit_colliders[index] : kNone};
    return hit.found() ? 1 + scene.colliders[collider_of(scene, hit)].material : 0;
}

}  // namespace blitray
