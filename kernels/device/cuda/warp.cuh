// What the kernels share: loops over a queue, warp votes, and memory access that spares the caches.
#pragma once

#include "kernels/device/cuda/launch.h"

namespace blitray {

constexpr uint32_t kAllLanes = 0xffffffffu;

__device__ __forceinline__ uint32_t lane() { return threadIdx.x % kWarpSize; }
__device__ __forceinline__ uint32_t thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ __forceinline__ uint32_t thread_count() { return gridDim.x * blockDim.x; }

// How many lanes before this one are in the mask.
__device__ __forceinline__ uint32_t rank_in(uint32_t mask) { return __popc(mask & ((1u << lane()) - 1)); }

// Adds once for the whole warp, and gives each lane what was there before.
template <class T>
__device__ __forceinline__ T warp_add(T& counter, T amount) {
    return __shfl_sync(kAllLanes, lane() == 0 && amount != 0 ? atomicAdd(&counter, amount) : 0, 0);
}

template <class T>
using WordOf = std::conditional_t<alignof(T) == 8, uint2, uint4>;

// Path state is read once, and should not push the tree and textures out of the caches.
template <class T>
__device__ __forceinline__ std::remove_const_t<T> stream_in(T& source) {
    using Word = WordOf<T>;
    static_assert(alignof(T) == sizeof(Word));
    Word words[sizeof(T) / sizeof(Word)];
    BLITRAY_UNROLL
    for (size_t i = 0; i < sizeof(T) / sizeof(Word); ++i) words[i] = __ldcs(reinterpret_cast<const Word*>(&source) + i);
    std::remove_const_t<T> copy;
    memcpy(&copy, words, sizeof copy);
    return copy;
}

template <class T>
__device__ __forceinline__ void stream_out(T& target, const T& value) {
    using Word = WordOf<T>;
    static_assert(alignof(T) == sizeof(Word));
    Word words[sizeof(T) / sizeof(Word)];
    memcpy(words, &value, sizeof value);
    BLITRAY_UNROLL
    for (size_t i = 0; i < sizeof(T) / sizeof(Word); ++i) __stcs(reinterpret_cast<Word*>(&target) + i, words[i]);
}

__device__ __forceinline__ void store_hit(const SceneView& scene, const Wavefront& w, uint32_t index, const Hit& hit) {
    stream_out(w.hits[index], {hit.t, hit.u, hit.v, hit.primitive});
    if (scene.has_objects()) w.hit_colliders[index] = hit.collider;
}

__device__ __forceinline__ Hit load_hit(const SceneView& scene, const Wavefront& w, uint32_t index) {
    const PrimitiveHit hit = stream_in(w.hits[index]);
    return {hit.t, hit.u, hit.v, hit.primitive, scene.has_objects() ? w.hit_colliders[index] : kNone};
}

__device__ __forceinline__ ShadowFate fate_of(const Wavefront& w, const PendingLight& light) {
    return light.shadow == kNoRay ? ShadowFate::blocked : w.fates[light.shadow];
}

// As much of the light as its shadow ray has let through.
__device__ __forceinline__ vec3 arrived(const Wavefront& w, const PendingLight& light, ShadowFate fate) {
    if (fate == ShadowFate::dimmed) return light.radiance * vec3(to_vec4(w.transmittances[light.shadow]));
    return fate == ShadowFate::clear ? light.radiance : vec3(0);
}

__device__ __forceinline__ vec3 arrived(const Wavefront& w, const PendingLight& light) {
    return arrived(w, light, fate_of(w, light));
}

// Atomic only so that the thread need not wait for the slot's old value.
__device__ __forceinline__ void add_to_slot(Float4& slot, vec3 radiance) {
    atomicAdd(&slot.x, radiance.x);
    atomicAdd(&slot.y, radiance.y);
    atomicAdd(&slot.z, radiance.z);
}

// Launches as many blocks as run at once. The kernels loop over queues whose length only the device
// knows.
template <class... Parameters, class... Arguments>
cudaError_t launch_resident(void (*kernel)(Parameters...), Launcher launcher, int block_size,
                            const Arguments&... arguments) {
    int blocks = 0;
    const cudaError_t status = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, block_size, 0);
    if (status != cudaSuccess) return status;
    kernel<<<blocks * launcher.multiprocessors, block_size, 0, launcher.stream>>>(arguments...);
    return cudaGetLastError();
}

}  // namespace blitray
