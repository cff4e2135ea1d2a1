// Between a struct in memory for each lane and one wide struct, which has a vector for each of their 32-bit words.
// Loading whole rows and transposing them is several times as fast as gathers.
#pragma once

#include <array>

#include "device/cpu/lanes/lanes.h"
#include "kernels/span.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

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

template <class Wide>
constexpr size_t kWordsOf = sizeof(Wide) / sizeof(Words);

// Reads from `offset` bytes into each struct.
template <class Wide, class T>
__attribute__((always_inline)) inline Wide load_lanes(const Pointers<T>& structs, size_t offset = 0) {
    constexpr size_t kCount = kWordsOf<Wide>;
    static_assert(kCount % 4 == 0);
    const auto from = [&](uint32_t first_lane, size_t word) {
        return [&structs, first_lane, byte = offset + 4 * word](uint32_t lane) {
            return reinterpret_cast<const float*>(reinterpret_cast<const char*>(structs[first_lane + lane]) + byte);
        };
    };
    Floats columns[kCount], rows[8];
    BLITRAY_EACH
    for (size_t word = 0; word + 8 <= kCount; word += 8) {
        BLITRAY_EACH
        for (uint32_t i = 0; i < 4; ++i) load_eights(from(i, word), rows[i], rows[i + 4]);
        transpose_fours(rows, columns + word);
        transpose_fours(rows + 4, columns + word + 4);
    }
    if constexpr (kCount % 8 != 0) {
        BLITRAY_EACH
        for (uint32_t i = 0; i < 4; ++i) rows[i] = load_fours(from(i, kCount - 4));
        transpose_fours(rows, columns + kCount - 4);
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
        transpose_fours(columns + word, rows);
        BLITRAY_EACH
        for (uint32_t i = 0; i < 4; ++i) store_fours([&](uint32_t lane) { return at(i + lane); }, rows[i]);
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

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
