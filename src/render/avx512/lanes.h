// Sixteen numbers at a time, and masks that choose among them.
#pragma once

#include <immintrin.h>

#include <bit>

#include "kernels/math.h"

// Only what stands between these is compiled for AVX-512. A compiler flag would also reach the inline functions that
// are shared with other sources, and the linker might keep those copies. So include nothing between them.
#define BLITRAY_PRAGMA(...) _Pragma(#__VA_ARGS__)
#ifdef __clang__
#define BLITRAY_BEGIN_TARGET(x) BLITRAY_PRAGMA(clang attribute push(__attribute__((target(x))), apply_to = function))
#define BLITRAY_END_AVX512 BLITRAY_PRAGMA(clang attribute pop)
#else
#define BLITRAY_BEGIN_TARGET(x) BLITRAY_PRAGMA(GCC push_options) BLITRAY_PRAGMA(GCC target(x))
#define BLITRAY_END_AVX512 BLITRAY_PRAGMA(GCC pop_options)
#endif
#define BLITRAY_BEGIN_AVX512 BLITRAY_BEGIN_TARGET("avx512f,avx512bw,avx512dq,avx512vl,fma,bmi,bmi2")

#define BLITRAY_EACH BLITRAY_PRAGMA(GCC unroll 16)

BLITRAY_BEGIN_AVX512
// NOLINTBEGIN(portability-simd-intrinsics): other processors run the kernels a ray at a time.
namespace blitray::avx512 {

constexpr uint32_t kLanes = 16;

using Floats = float __attribute__((vector_size(64)));
using Words = uint32_t __attribute__((vector_size(64)));
using Ints = int32_t __attribute__((vector_size(64)));
using Mask = __mmask16;  // a bit for each lane

constexpr Mask kAllLanes = 0xffff;
constexpr Words kLaneNumbers = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

inline Floats floats(float x) { return _mm512_set1_ps(x); }
inline Words words(uint32_t x) { return Words(_mm512_set1_epi32(static_cast<int>(x))); }
inline Mask first_lanes(size_t count) { return count < kLanes ? (1u << count) - 1 : kAllLanes; }
inline Mask all_if(bool condition) { return condition ? kAllLanes : 0; }

// Lets a number stand for itself in each lane.
inline Floats spread(float x) { return floats(x); }
inline Floats spread(Floats x) { return x; }

// These take Floats or numbers. Comparisons with NaN are false, and min and max return b for it.
inline Mask less(auto a, auto b) { return _mm512_cmp_ps_mask(spread(a), spread(b), _CMP_LT_OQ); }
inline Mask greater(auto a, auto b) { return less(b, a); }
inline Mask at_most(auto a, auto b) { return _mm512_cmp_ps_mask(spread(a), spread(b), _CMP_LE_OQ); }
inline Mask is_zero(Floats a) { return _mm512_cmp_ps_mask(a, Floats{}, _CMP_EQ_OQ); }
inline Floats min(Floats a, auto b) { return _mm512_min_ps(a, spread(b)); }
inline Floats max(Floats a, auto b) { return _mm512_max_ps(a, spread(b)); }

inline Mask equal(Words a, Words b) { return _mm512_cmpeq_epu32_mask(__m512i(a), __m512i(b)); }
inline Mask equal(Words a, uint32_t b) { return equal(a, words(b)); }
inline Mask below(Words a, Words b) { return _mm512_cmplt_epu32_mask(__m512i(a), __m512i(b)); }
inline Mask below(Words a, uint32_t b) { return below(a, words(b)); }
inline Mask has_any(Words a, Words bits) { return _mm512_test_epi32_mask(__m512i(a), __m512i(bits)); }
inline Mask has_any(Words a, uint32_t bits) { return has_any(a, words(bits)); }

inline Floats select(Mask mask, Floats a, Floats b) { return _mm512_mask_blend_ps(mask, b, a); }
inline Words select(Mask mask, Words a, Words b) {
    return Words(_mm512_mask_blend_epi32(mask, __m512i(b), __m512i(a)));
}

// Zero in the other lanes.
inline Floats only(Mask mask, Floats a) { return _mm512_maskz_mov_ps(mask, a); }
inline Words only(Mask mask, Words a) { return Words(_mm512_maskz_mov_epi32(mask, __m512i(a))); }

// The other lanes repeat one of the mask, which must have one. For indices: after an edit, entry 0 may be vacant.
inline Words filled(Mask mask, Words a) { return select(mask, a, words(a[std::countr_zero(mask)])); }

inline Floats fused(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }
inline Floats sqrt(Floats a) { return _mm512_sqrt_ps(a); }
inline Floats floor(Floats a) { return _mm512_roundscale_ps(a, _MM_FROUND_FLOOR); }
inline Floats abs(Floats a) { return Floats(Words(a) & 0x7fffffffu); }
inline Floats copy_sign(Floats size, Floats sign) { return Floats(Words(abs(size)) | (Words(sign) & 0x80000000u)); }

// Words are taken as signed by all three.
inline Floats to_floats(Words a) { return _mm512_cvtepi32_ps(__m512i(a)); }
inline Words truncated(Floats a) { return Words(_mm512_cvttps_epi32(a)); }
inline Words rounded(Floats a) { return Words(_mm512_cvtps_epi32(a)); }

// a * b - c * d, through doubles.
inline Floats difference_of_products(Floats a, Floats b, Floats c, Floats d) {
    const auto half = [&](bool upper) {
        const auto wide = [upper](Floats v) {
            return _mm512_cvtps_pd(upper ? _mm512_extractf32x8_ps(v, 1) : _mm512_castps512_ps256(v));
        };
        return _mm512_cvtpd_ps(_mm512_fmsub_pd(wide(a), wide(b), wide(c) * wide(d)));
    };
    return _mm512_insertf32x8(_mm512_castps256_ps512(half(false)), half(true), 1);
}

// The whole part of u * count, without rounding, for u in [0, 1).
inline Words scaled_down(Floats u, uint32_t count) {
    const __m512i fraction = _mm512_cvttps_epu32(u * 0x1p32f);
    const auto times_count = [&](__m512i even) { return _mm512_mul_epu32(even, __m512i(words(count))); };
    return select(0x5555, Words(_mm512_srli_epi64(times_count(fraction), 32)),
                  Words(times_count(_mm512_srli_epi64(fraction, 32))));
}

// Within each 16 bytes. An index with its top bit set gives zero.
inline Words shuffle_bytes(Words a, Words indices) { return Words(_mm512_shuffle_epi8(__m512i(a), __m512i(indices))); }

// Of the lower half, a nibble at a time.
inline Words count_bits(Words a) {
    const Words in_nibble = 0x02010100u + ((kLaneNumbers & 1) + (kLaneNumbers >> 1 & 1)) * 0x01010101u;
    const Words in_byte = shuffle_bytes(in_nibble, a & 0x0f0fu) + shuffle_bytes(in_nibble, a >> 4 & 0x0f0fu);
    return (in_byte + (in_byte >> 8)) & 0xffu;
}

// By the lowest byte of each index.
inline Floats look_up(const float (&table)[256], Words indices) {
    Floats parts[8];
    BLITRAY_EACH
    for (size_t i = 0; i < 8; ++i) {
        parts[i] = _mm512_permutex2var_ps(_mm512_loadu_ps(table + 32 * i), __m512i(indices),
                                          _mm512_loadu_ps(table + 32 * i + 16));
    }
    BLITRAY_EACH
    for (uint32_t bit = 4; bit > 0; bit /= 2) {
        BLITRAY_EACH
        for (uint32_t i = 0; i < bit; ++i) parts[i] = select(has_any(indices, 32 * bit), parts[i + bit], parts[i]);
    }
    return parts[0];
}

inline Words load(const uint32_t* from) { return Words(_mm512_loadu_si512(from)); }
inline void store(uint32_t* to, Words a) { _mm512_storeu_si512(to, __m512i(a)); }

// The lanes of the mask, moved to the front.
inline Words packed(Mask mask, Words a) { return Words(_mm512_mask_compress_epi32(__m512i(a), mask, __m512i(a))); }

// Deals the first of `values` to the lanes of the mask.
inline Words deal(Mask mask, Words values, Words others) {
    return Words(_mm512_mask_expand_epi32(__m512i(others), mask, __m512i(values)));
}

inline Mask deal(Mask mask, Mask values) { return _pdep_u32(values, mask); }

inline void for_lanes(uint32_t mask, auto visit) {
    for (; mask != 0; mask &= mask - 1) visit(static_cast<uint32_t>(std::countr_zero(mask)));
}

}  // namespace blitray::avx512
// NOLINTEND(portability-simd-intrinsics)
BLITRAY_END_AVX512
