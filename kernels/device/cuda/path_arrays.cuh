// Moves a path between a thread's registers and the pool, as BLITRAY_PATH_PARTS says.
#pragma once

#include "kernels/device/cuda/warp.cuh"

namespace blitray {

// A kernel that can sort light or follow a guide also runs without.
template <Features Mask, Features OfPart, class Array>
__device__ __forceinline__ bool has_part(const Array& array) {
    return needs_part(Mask, OfPart) && (OfPart == 0 || OfPart == kRareFeatures || !array.empty());
}

template <Features Mask>
__device__ __forceinline__ Path load_path(const PathArrays& arrays, uint32_t slot, bool is_new) {
    Path path{};
#define BLITRAY_LOAD(Type, name, features, kept) \
    if (has_part<Mask, features>(arrays.name) && path.keeps(kept, is_new)) path.name = stream_in(arrays.name[slot]);
    BLITRAY_PATH_PARTS(BLITRAY_LOAD)
#undef BLITRAY_LOAD
    return path;
}

// Of a path that has ended, only what the film needs.
template <Features Mask>
__device__ __forceinline__ void store_path(const PathArrays& arrays, uint32_t slot, const Path& path, bool is_new,
                                           bool continues) {
#define BLITRAY_STORE(Type, name, features, kept)                                                                     \
    if (has_part<Mask, features>(arrays.name) && (continues || kept == Kept::until_film) && path.keeps(kept, is_new)) \
        stream_out(arrays.name[slot], path.name);
    BLITRAY_PATH_PARTS(BLITRAY_STORE)
#undef BLITRAY_STORE
}

}  // namespace blitray
