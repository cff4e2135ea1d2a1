// Which point of Sobol's first two dimensions a sample takes for each bounce and light sample. Chosen at random, each
// pair of dimensions would be stratified alone. These orders stratify it together with those before it as well.
#pragma once

#include "kernels/math.h"

namespace blitray {

constexpr uint32_t kPairedSteps = 7;
constexpr uint32_t kPairedBits = 12;

// Triangular matrices over GF(2), each multiplied out for the two halves of a sample's number.
struct PairingTable {
    static constexpr uint32_t kHalf = kPairedBits / 2;
    uint32_t products[2 * kPairedSteps * 2 << kHalf];

    BLITRAY_FN static constexpr int place(uint32_t row, uint32_t half, uint32_t bits) {
        return static_cast<int>((2 * row + half) << kHalf | bits);
    }
};

constexpr PairingTable make_pairing_table() {
    // From tools/search_pairings.py.
    constexpr uint16_t kColumns[2 * kPairedSteps][kPairedBits] = {
        {1, 3, 4, 13, 23, 42, 79, 243, 506, 685, 1031, 3354},    // scatter 0
        {1, 2, 5, 12, 16, 51, 113, 222, 419, 1019, 1058, 3040},  // light 0
        {1, 2, 4, 8, 27, 48, 106, 179, 277, 677, 1029, 2847},    // scatter 1
        {1, 3, 5, 8, 16, 49, 123, 214, 339, 1013, 1210, 3189},   // light 1
        {1, 3, 6, 8, 21, 61, 96, 151, 286, 885, 1933, 2235},     // scatter 2
        {1, 3, 6, 8, 17, 58, 127, 226, 268, 1007, 1270, 3286},   // light 2
        {1, 2, 7, 12, 27, 42, 114, 186, 508, 521, 1810, 3172},   // scatter 3
        {1, 3, 7, 10, 20, 36, 113, 137, 394, 808, 1613, 2751},   // light 3
        {1, 3, 4, 15, 20, 54, 116, 137, 288, 634, 1768, 3044},   // scatter 4
        {1, 2, 4, 9, 16, 32, 65, 239, 462, 702, 1604, 2522},     // light 4
        {1, 3, 7, 11, 19, 38, 114, 188, 482, 747, 1085, 2764},   // scatter 5
        {1, 2, 5, 12, 18, 49, 92, 204, 263, 571, 1757, 3056},    // light 5
        {1, 3, 6, 14, 24, 39, 104, 170, 256, 926, 1420, 2251},   // scatter 6
        {1, 3, 4, 14, 26, 40, 94, 241, 428, 972, 1117, 3352},    // light 6
    };
    PairingTable table{};
    for (uint32_t row = 0; row < 2 * kPairedSteps; ++row) {
        for (uint32_t bit = 0; bit < kPairedBits; ++bit) {
            for (uint32_t i = 0; i < 1u << PairingTable::kHalf; ++i) {
                if ((i >> bit % PairingTable::kHalf & 1) != 0)
                    table.products[PairingTable::place(row, bit / PairingTable::kHalf, i)] ^= kColumns[row][bit];
            }
        }
    }
    return table;
}

#ifdef __CUDACC__
static __device__ const PairingTable kDevicePairings = make_pairing_table();
#endif
inline constexpr PairingTable kPairings = make_pairing_table();

// Every aligned run of a power of two of samples gets such a run of points. `key` pairs later runs of 4,096 anew.
BLITRAY_FN uint32_t paired_index(uint32_t row, uint32_t sample, uint32_t key) {
#ifdef __CUDA_ARCH__
    const auto& products = kDevicePairings.products;
#else
    const auto& products = kPairings.products;
#endif
    constexpr uint32_t kMask = (1u << PairingTable::kHalf) - 1;
    const uint32_t run = sample >> kPairedBits;
    return (run << kPairedBits | run * (key | 1) >> (32 - kPairedBits)) ^
           products[PairingTable::place(row, 0, sample & kMask)] ^
           products[PairingTable::place(row, 1, sample >> PairingTable::kHalf & kMask)];
}

}  // namespace blitray
