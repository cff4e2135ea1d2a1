// What lanes.h needs of the processor, with AVX2. avx512.h says what each function does.
#pragma once

#include <array>

#include "device/cpu/lanes/target.h"

BLITRAY_BEGIN_LANES
// NOLINTBEGIN(portability-simd-intrinsics): other processors run the kernels a ray at a time.
namespace blitray::avx2 {

constexpr Words kLaneNumbers = {0, 1, 2, 3, 4, 5, 6, 7};

inline Floats floats(float x) { return _mm256_set1_ps(x); }
inline Words words(uint32_t x) { return Words(_mm256_set1_epi32(static_cast<int>(x))); }

struct Mask {
    Ints lanes;  // all ones or all zeros
};

inline Mask operator~(Mask a) { return {~a.lanes}; }
inline Mask operator&(Mask a, Mask b) { return {a.lanes & b.lanes}; }
inline Mask operator|(Mask a, Mask b) { return {a.lanes | b.lanes}; }
inline Mask operator^(Mask a, Mask b) { return {a.lanes ^ b.lanes}; }
inline uint32_t bits_of(Mask a) { return _mm256_movemask_ps(Floats(a.lanes)); }
inline Mask first_lanes(size_t count) { return {Ints(kLaneNumbers) < Ints(words(count < kLanes ? count : kLanes))}; }

template <int Predicate>
Mask compare(Floats a, Floats b) {
    return {Ints(_mm256_cmp_ps(a, b, Predicate))};
}

inline Mask equal(Words a, Words b) { return {a == b}; }
inline Mask below(Words a, Words b) { return {a < b}; }
inline Mask has_any(Words a, Words bits) { return {(a & bits) != 0}; }

inline Floats select(Mask mask, Floats a, Floats b) { return _mm256_blendv_ps(b, a, Floats(mask.lanes)); }
inline Words select(Mask mask, Words a, Words b) { return Words(select(mask, Floats(a), Floats(b))); }
inline Floats only(Mask mask, Floats a) { return Floats(Ints(a) & mask.lanes); }
inline Words only(Mask mask, Words a) { return a & Words(mask.lanes); }

// A nibble for each lane.
struct LaneOrder {
    uint32_t packed, ranks;
};

inline constexpr std::array<LaneOrder, 1u << kLanes> kOrderOfMask = [] {
    std::array<LaneOrder, 1u << kLanes> orders{};
    for (uint32_t mask = 0; mask < orders.size(); ++mask) {
        for (uint32_t lane = 0, rank = 0; lane < kLanes; ++lane) {
            if ((mask >> lane & 1) == 0) continue;
            orders[mask].packed |= lane << 4 * rank;
            orders[mask].ranks |= rank++ << 4 * lane;
        }
    }
    return orders;
}();

inline Words packed(Mask mask, Words a) {
    const Words sources = words(kOrderOfMask[bits_of(mask)].packed) >> 4 * kLaneNumbers;
    return Words(_mm256_permutevar8x32_epi32(__m256i(a), __m256i(sources)));
}

inline Words ranks(Mask mask) { return words(kOrderOfMask[bits_of(mask)].ranks) >> 4 * kLaneNumbers & 7; }

inline Floats min(Floats a, Floats b) { return _mm256_min_ps(a, b); }
inline Floats max(Floats a, Floats b) { return _mm256_max_ps(a, b); }
inline Floats fused(Floats a, Floats b, Floats c) { return _mm256_fmadd_ps(a, b, c); }

inline Floats to_floats(Words a) { return _mm256_cvtepi32_ps(__m256i(a)); }

inline Floats difference_of_products(Floats a, Floats b, Floats c, Floats d) {
    const auto half = [&](bool upper) {
        const auto wide = [upper](Floats v) {
            return _mm256_cvtps_pd(upper ? _mm256_extractf128_ps(v, 1) : _mm256_castps256_ps128(v));
        };
        return _mm256_cvtpd_ps(_mm256_fmsub_pd(wide(a), wide(b), wide(c) * wide(d)));
    };
    return _mm256_set_m128(half(true), half(false));
}

inline Words shuffle_bytes(Words a, Words indices) { return Words(_mm256_shuffle_epi8(__m256i(a), __m256i(indices))); }

inline void transpose_fours(const Floats* from, Floats* to) {
    const Floats low[] = {_mm256_unpacklo_ps(from[0], from[1]), _mm256_unpacklo_ps(from[2], from[3])};
    const Floats high[] = {_mm256_unpackhi_ps(from[0], from[1]), _mm256_unpackhi_ps(from[2], from[3])};
    to[0] = _mm256_shuffle_ps(low[0], low[1], 0x44);
    to[1] = _mm256_shuffle_ps(low[0], low[1], 0xee);
    to[2] = _mm256_shuffle_ps(high[0], high[1], 0x44);
    to[3] = _mm256_shuffle_ps(high[0], high[1], 0xee);
}

inline Floats load_fours(auto at) { return _mm256_loadu2_m128(at(4), at(0)); }

inline void load_eights(auto at, Floats& first, Floats& second) {
    first = load_fours(at);
    second = _mm256_loadu2_m128(at(4) + 4, at(0) + 4);
}

inline void store_fours(auto at, Floats row) { _mm256_storeu2_m128(at(4), at(0), row); }

}  // namespace blitray::avx2
// NOLINTEND(portability-simd-intrinsics)
BLITRAY_END_LANES
