// What lanes.h needs of the processor, with AVX-512.
#pragma once

#include "device/cpu/lanes/target.h"

BLITRAY_BEGIN_LANES
// NOLINTBEGIN(portability-simd-intrinsics): other processors run the kernels a ray at a time.
namespace blitray::avx512 {

constexpr Words kLaneNumbers = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

inline Floats floats(float x) { return _mm512_set1_ps(x); }
inline Words words(uint32_t x) { return Words(_mm512_set1_epi32(static_cast<int>(x))); }

struct Mask {
    __mmask16 lanes;
};

inline Mask operator~(Mask a) { return {static_cast<__mmask16>(~a.lanes)}; }
inline Mask operator&(Mask a, Mask b) { return {static_cast<__mmask16>(a.lanes & b.lanes)}; }
inline Mask operator|(Mask a, Mask b) { return {static_cast<__mmask16>(a.lanes | b.lanes)}; }
inline Mask operator^(Mask a, Mask b) { return {static_cast<__mmask16>(a.lanes ^ b.lanes)}; }
inline uint32_t bits_of(Mask a) { return a.lanes; }
inline Mask first_lanes(size_t count) { return {static_cast<__mmask16>(count < kLanes ? (1u << count) - 1 : ~0u)}; }

template <int Predicate>
Mask compare(Floats a, Floats b) {
    return {_mm512_cmp_ps_mask(a, b, Predicate)};
}

inline Mask equal(Words a, Words b) { return {_mm512_cmpeq_epu32_mask(__m512i(a), __m512i(b))}; }
inline Mask below(Words a, Words b) { return {_mm512_cmplt_epu32_mask(__m512i(a), __m512i(b))}; }
inline Mask has_any(Words a, Words bits) { return {_mm512_test_epi32_mask(__m512i(a), __m512i(bits))}; }

inline Floats select(Mask mask, Floats a, Floats b) { return _mm512_mask_blend_ps(mask.lanes, b, a); }
inline Words select(Mask mask, Words a, Words b) {
    return Words(_mm512_mask_blend_epi32(mask.lanes, __m512i(b), __m512i(a)));
}

// Zero in the other lanes.
inline Floats only(Mask mask, Floats a) { return _mm512_maskz_mov_ps(mask.lanes, a); }
inline Words only(Mask mask, Words a) { return Words(_mm512_maskz_mov_epi32(mask.lanes, __m512i(a))); }

// The lanes of the mask, moved to the front.
inline Words packed(Mask mask, Words a) {
    return Words(_mm512_mask_compress_epi32(__m512i(a), mask.lanes, __m512i(a)));
}

// Numbers the lanes of the mask from zero.
inline Words ranks(Mask mask) {
    return Words(_mm512_mask_expand_epi32(__m512i(kLaneNumbers), mask.lanes, __m512i(kLaneNumbers)));
}

// These two return b for NaN.
inline Floats min(Floats a, Floats b) { return _mm512_min_ps(a, b); }
inline Floats max(Floats a, Floats b) { return _mm512_max_ps(a, b); }
inline Floats fused(Floats a, Floats b, Floats c) { return _mm512_fmadd_ps(a, b, c); }

// Words are taken as signed by all three.
inline Floats to_floats(Words a) { return _mm512_cvtepi32_ps(__m512i(a)); }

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

// Within each 16 bytes. An index with its top bit set gives zero.
inline Words shuffle_bytes(Words a, Words indices) { return Words(_mm512_shuffle_epi8(__m512i(a), __m512i(indices))); }

// Transposes the 4 x 4 words in each 16 bytes of four vectors.
inline void transpose_fours(const Floats* from, Floats* to) {
    const Floats low[] = {_mm512_unpacklo_ps(from[0], from[1]), _mm512_unpacklo_ps(from[2], from[3])};
    const Floats high[] = {_mm512_unpackhi_ps(from[0], from[1]), _mm512_unpackhi_ps(from[2], from[3])};
    to[0] = _mm512_shuffle_ps(low[0], low[1], 0x44);
    to[1] = _mm512_shuffle_ps(low[0], low[1], 0xee);
    to[2] = _mm512_shuffle_ps(high[0], high[1], 0x44);
    to[3] = _mm512_shuffle_ps(high[0], high[1], 0xee);
}

// Four words from each of at(0), at(4), at(8) and at(12).
inline Floats load_fours(auto at) {
    Floats row = _mm512_castps128_ps512(_mm_loadu_ps(at(0)));
    row = _mm512_insertf32x4(row, _mm_loadu_ps(at(4)), 1);
    row = _mm512_insertf32x4(row, _mm_loadu_ps(at(8)), 2);
    return _mm512_insertf32x4(row, _mm_loadu_ps(at(12)), 3);
}

// As load_fours, and the four words that follow.
inline void load_eights(auto at, Floats& first, Floats& second) {
    const auto two = [&](uint32_t lane) {
        return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(at(lane))), _mm256_loadu_ps(at(lane + 4)), 1);
    };
    first = _mm512_shuffle_f32x4(two(0), two(8), 0x88);
    second = _mm512_shuffle_f32x4(two(0), two(8), 0xdd);
}

inline void store_fours(auto at, Floats row) {
    _mm_storeu_ps(at(0), _mm512_castps512_ps128(row));
    _mm_storeu_ps(at(4), _mm512_extractf32x4_ps(row, 1));
    _mm_storeu_ps(at(8), _mm512_extractf32x4_ps(row, 2));
    _mm_storeu_ps(at(12), _mm512_extractf32x4_ps(row, 3));
}

}  // namespace blitray::avx512
// NOLINTEND(portability-simd-intrinsics)
BLITRAY_END_LANES
