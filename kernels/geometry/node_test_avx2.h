// The node test with one AVX2 lane a child. Only call it from a function marked BLITRAY_AVX2, on a CPU that has it.
#pragma once

#include <immintrin.h>

#include "kernels/geometry/node_test.h"

#define BLITRAY_AVX2 __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))

namespace blitray {

// NOLINTBEGIN(portability-simd-intrinsics): PortableNodeTest is the fallback.
struct Avx2NodeTest : SlabRay {
    using SlabRay::SlabRay;

    BLITRAY_AVX2 uint32_t operator()(const BvhNode& node, float t_max) const {
        const vec3 per_cell = node_extent(node) * inverse * (1.0f / 256);
        const vec3 start = (to_vec3(node.origin) - origin) * inverse;
        __m256 t_near = _mm256_setzero_ps();
        __m256 t_far = _mm256_set1_ps(t_max);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; ++axis) {
            const __m256i pairs =
                _mm256_cvtepu16_epi32(_mm_load_si128(reinterpret_cast<const __m128i*>(node.cells) + axis));
            const __m256 lower = _mm256_cvtepi32_ps(_mm256_and_si256(pairs, _mm256_set1_epi32(0xff)));
            const __m256 upper = _mm256_cvtepi32_ps(_mm256_srli_epi32(pairs, 8));
            const __m256 step = _mm256_set1_ps(per_cell[axis]);
            const __m256 t_lower = _mm256_fmadd_ps(lower, step, _mm256_set1_ps(start[axis]));
            const __m256 t_upper = _mm256_fmadd_ps(upper, step, _mm256_set1_ps(start[axis]));
            t_near = _mm256_max_ps(t_near, _mm256_min_ps(t_lower, t_upper));
            t_far = _mm256_min_ps(t_far, _mm256_max_ps(t_lower, t_upper));
        }
        const __m256 hit = _mm256_cmp_ps(t_near, _mm256_mul_ps(t_far, _mm256_set1_ps(kSlabSlack)), _CMP_LE_OQ);
        // Narrowed to 16 bits, each lane gives the byte mask two bits.
        const __m256i lanes = _mm256_castps_si256(hit);
        const __m128i narrow = _mm_packs_epi32(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256(lanes, 1));
        return static_cast<uint32_t>(_mm_movemask_epi8(narrow)) & kSlotBits;
    }
};
// NOLINTEND(portability-simd-intrinsics)

}  // namespace blitray
