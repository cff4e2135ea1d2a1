// Between sixteen structs in memory and one wide struct, which has a vector for each of their 32-bit words. Loading
// whole rows and transposing them is several times as fast as gathers.
#pragma once

#include <array>

#include "kernels/span.h"
#include "render/avx512/lanes.h"

BLITRAY_BEGIN_AVX512
// NOLINTBEGIN(portability-simd-intrinsics): as in lanes.h.
namespace blitray::avx512 {

// One for each lane.
template <class T>
using Pointers = std::array<T*, kLanes>;

template <class T>
T* element(T* array, size_t index) {
    return array + index;
}

template <class T>
T* element(const DeviceSpan<T>& array, size_t index) {
    return &array[index];
}

inline auto elements(auto&& array, Words indices) {
    std::array<decltype(element(array, 0)), kLanes> pointers;
    BLITRAY_EACH
    for (uint32_t lane = 0; lane < kLanes; ++lane) pointers[lane] = element(array, indices[lane]);
    return pointers;
}

// `word_of` takes a lane's number.
inline Words collect(auto word_of) {
    uint32_t each[kLanes];
    BLITRAY_EACH
    for (uint32_t lane = 0; lane < kLanes; ++lane) each[lane] = bit_cast<uint32_t>(word_of(lane));
    return load(each);
}

// Transposes the 4 x 4 words in each quarter of four vectors.
inline void transpose_quarters(const Floats* from, Floats* to) {
    const Floats low[] = {_mm512_unpacklo_ps(from[0], from[1]), _mm512_unpacklo_ps(from[2], from[3])};
    const Floats high[] = {_mm512_unpackhi_ps(from[0], from[1]), _mm512_unpackhi_ps(from[2], from[3])};
    to[0] = _mm512_shuffle_ps(low[0], low[1], 0x44);
    to[1] = _mm512_shuffle_ps(low[0], low[1], 0xee);
    to[2] = _mm512_shuffle_ps(high[0], high[1], 0x44);
    to[3] = _mm512_shuffle_ps(high[0], high[1], 0xee);
}

template <class Wide>
constexpr size_t kWordsOf = sizeof(Wide) / sizeof(Words);

// Reads from `offset` bytes into each struct.
template <class Wide, class T>
__attribute__((always_inline)) inline Wide load_lanes(const Pointers<T>& structs, size_t offset = 0) {
    constexpr size_t kCount = kWordsOf<Wide>;
    static_assert(kCount % 4 == 0);
    const auto at = [&](uint32_t lane, size_t word) {
        return reinterpret_cast<const float*>(reinterpret_cast<const char*>(structs[lane]) + offset) + word;
    };
    Floats columns[kCount];
    BLITRAY_EACH
    for (size_t word = 0; word + 8 <= kCount; word += 8) {
        const auto two = [&](uint32_t lane) {
            return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps(at(lane, word))),
                                      _mm256_loadu_ps(at(lane + 4, word)), 1);
        };
        Floats rows[8];
        BLITRAY_EACH
        for (uint32_t i = 0; i < 4; ++i) {
            rows[i] = _mm512_shuffle_f32x4(two(i), two(i + 8), 0x88);
            rows[i + 4] = _mm512_shuffle_f32x4(two(i), two(i + 8), 0xdd);
        }
        transpose_quarters(rows, columns + word);
        transpose_quarters(rows + 4, columns + word + 4);
    }
    if constexpr (kCount % 8 != 0) {
        Floats rows[4];
        BLITRAY_EACH
        for (uint32_t i = 0; i < 4; ++i) {
            rows[i] = _mm512_castps128_ps512(_mm_loadu_ps(at(i, kCount - 4)));
            rows[i] = _mm512_insertf32x4(rows[i], _mm_loadu_ps(at(i + 4, kCount - 4)), 1);
            rows[i] = _mm512_insertf32x4(rows[i], _mm_loadu_ps(at(i + 8, kCount - 4)), 2);
            rows[i] = _mm512_insertf32x4(rows[i], _mm_loadu_ps(at(i + 12, kCount - 4)), 3);
        }
        transpose_quarters(rows, columns + kCount - 4);
    }
    return __builtin_bit_cast(Wide, columns);
}

template <class Wide, class T>
void store_lanes(const Pointers<T>& structs, const Wide& wide, size_t offset = 0) {
    static_assert(kWordsOf<Wide> % 4 == 0);
    Floats columns[kWordsOf<Wide>];
    memcpy(columns, &wide, sizeof wide);
    BLITRAY_EACH
    for (size_t word = 0; word < kWordsOf<Wide>; word += 4) {
        const auto at = [&](uint32_t lane) {
            return reinterpret_cast<float*>(reinterpret_cast<char*>(structs[lane]) + offset) + word;
        };
        Floats rows[4];
        transpose_quarters(columns + word, rows);
        BLITRAY_EACH
        for (uint32_t i = 0; i < 4; ++i) {
            _mm_storeu_ps(at(i), _mm512_castps512_ps128(rows[i]));
            _mm_storeu_ps(at(i + 4), _mm512_extractf32x4_ps(rows[i], 1));
            _mm_storeu_ps(at(i + 8), _mm512_extractf32x4_ps(rows[i], 2));
            _mm_storeu_ps(at(i + 12), _mm512_extractf32x4_ps(rows[i], 3));
        }
    }
}

// For what is rare, and left to the kernels' own code.
template <class Wide, class Narrow>
void set_lane(Wide& wide, uint32_t lane, const Narrow& narrow) {
    static_assert(sizeof(Wide) == kLanes * sizeof(Narrow));
    BLITRAY_EACH
    for (size_t word = 0; word < kWordsOf<Wide>; ++word) {
        memcpy(reinterpret_cast<char*>(&wide) + 4 * (kLanes * word + lane),
               reinterpret_cast<const char*>(&narrow) + 4 * word, 4);
    }
}

template <class Wide>
Wide select(Mask mask, const Wide& a, const Wide& b) {
    Words chosen[kWordsOf<Wide>], other[kWordsOf<Wide>];
    memcpy(chosen, &a, sizeof a);
    memcpy(other, &b, sizeof b);
    BLITRAY_EACH
    for (size_t word = 0; word < kWordsOf<Wide>; ++word) chosen[word] = select(mask, chosen[word], other[word]);
    return __builtin_bit_cast(Wide, chosen);
}

}  // namespace blitray::avx512
// NOLINTEND(portability-simd-intrinsics)
BLITRAY_END_AVX512
