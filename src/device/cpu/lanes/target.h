// This folder is compiled twice, into the namespaces avx2 and avx512. BLITRAY_LANES, 8 or 16, says which.
#pragma once

#include <immintrin.h>

#include <cstddef>
#include <cstdint>

#if BLITRAY_LANES == 16
#define BLITRAY_VECTORS avx512
#define BLITRAY_TARGET "avx512f,avx512bw,avx512dq,avx512vl,fma,bmi,bmi2"
#else
#define BLITRAY_VECTORS avx2
#define BLITRAY_TARGET "avx2,fma,bmi,bmi2"
#endif

// Only what stands between these is compiled for the target. A compiler flag would also reach the inline functions that
// are shared with other sources, and the linker might keep those copies. So include nothing between them.
#define BLITRAY_PRAGMA(...) _Pragma(#__VA_ARGS__)
#ifdef __clang__
#define BLITRAY_BEGIN_TARGET(x) BLITRAY_PRAGMA(clang attribute push(__attribute__((target(x))), apply_to = function))
#define BLITRAY_END_LANES BLITRAY_PRAGMA(clang attribute pop)
#else
#define BLITRAY_BEGIN_TARGET(x) BLITRAY_PRAGMA(GCC push_options) BLITRAY_PRAGMA(GCC target(x))
#define BLITRAY_END_LANES BLITRAY_PRAGMA(GCC pop_options)
#endif
#define BLITRAY_BEGIN_LANES BLITRAY_BEGIN_TARGET(BLITRAY_TARGET)

// With a check on every access, one large function takes many minutes to compile.
#ifdef BLITRAY_CHECKED
#define BLITRAY_EACH
#define BLITRAY_FLATTEN
#else
#define BLITRAY_EACH BLITRAY_PRAGMA(GCC unroll 16)
#define BLITRAY_FLATTEN __attribute__((flatten))
#endif

namespace blitray::BLITRAY_VECTORS {

constexpr uint32_t kLanes = BLITRAY_LANES;

using Floats = float __attribute__((vector_size(4 * kLanes)));
using Words = uint32_t __attribute__((vector_size(4 * kLanes)));
using Ints = int32_t __attribute__((vector_size(4 * kLanes)));

}  // namespace blitray::BLITRAY_VECTORS
