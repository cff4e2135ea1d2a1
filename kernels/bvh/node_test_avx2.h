// The node test with one AVX2 lane a child. Only call it from a function marked BLITRAY_AVX2, on a CPU that has it.
#pragma once

#include <immintrin.h>

#include <array>

#include "kernels/bvh/node_test.h"

#define BLITRAY_AVX2 __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))

namespace blitray {

// NOLINTBEGIN(portability-simd-intrinsics): PortableNodeTest is the fallback.
class Avx2NodeTest {
public:
    Avx2NodeTest() = default;
    Avx2NodeTest(vec3 origin, vec3 direction) {
        const SlabRay ray(origin, direction);
        origin_ = _mm_setr_ps(origin.x, origin.y, origin.z, 0);
        inverse_ = _mm_setr_ps(ray.inverse.x, ray.inverse.y, ray.inverse.z, 0);
        for (int axis = 0; axis < 3; ++axis) pickers_[axis] = &kPickers[ray.inverse[axis] < 0 ? 8 : 0];
    }

    BLITRAY_AVX2 uint32_t operator()(const BvhNode& node, float t_max) const {
        const __m128 corner = _mm_blend_ps(_mm_load_ps(node.origin), origin_, 8);
        const __m128i extent = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(node.extent));
        const __m128 per_cell =
            _mm_castsi128_ps(_mm_unpacklo_epi16(_mm_setzero_si128(), extent)) * inverse_ * (1.0f / 256);
        const __m128 start = (corner - origin_) * inverse_;
        __m256 t_near = _mm256_setzero_ps();
        __m256 t_far = _mm256_set1_ps(t_max);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; ++axis) {
            const __m256i cells =
                _mm256_broadcastsi128_si256(_mm_load_si128(reinterpret_cast<const __m128i*>(node.cells) + axis));
            const auto* pick = reinterpret_cast<const __m256i*>(pickers_[axis]);
            const __m256 step = _mm256_set1_ps(per_cell[axis]);
            const __m256 first = _mm256_set1_ps(start[axis]);
            t_near = _mm256_max_ps(
                t_near, _mm256_fmadd_ps(_mm256_cvtepi32_ps(_mm256_shuffle_epi8(cells, pick[0])), step, first));
            t_far = _mm256_min_ps(
                t_far, _mm256_fmadd_ps(_mm256_cvtepi32_ps(_mm256_shuffle_epi8(cells, pick[1])), step, first));
        }
        const __m256 hit = _mm256_cmp_ps(t_near, _mm256_mul_ps(t_far, _mm256_set1_ps(kSlabSlack)), _CMP_LE_OQ);
        // Narrowed to 16 bits, each lane gives the byte mask two bits.
        const __m256i lanes = _mm256_castps_si256(hit);
        const __m128i narrow = _mm_packs_epi32(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256(lanes, 1));
        return static_cast<uint32_t>(_mm_movemask_epi8(narrow)) & kSlotBits;
    }

private:
    // Byte shuffles that widen each slot's lower cell, its upper one, and its lower one again.
    alignas(32) static constexpr std::array<uint32_t, 24> kPickers = [] {
        std::array<uint32_t, 24> pickers{};
        for (uint32_t i = 0; i < pickers.size(); ++i) pickers[i] = 0x80808000u | (i % 8 * 2 + i / 8 % 2);
        return pickers;
    }();

    __m128 origin_, inverse_;
    const uint32_t* pickers_[3];  // for the near cells, and after them the far ones
};
// NOLINTEND(portability-simd-intrinsics)

}  // namespace blitray
