// A number in each lane of a vector, and masks that choose among them.
#pragma once

#include <bit>

#include "kernels/math.h"

#if BLITRAY_LANES == 16
#include "device/cpu/lanes/avx512.h"
#else
#include "device/cpu/lanes/avx2.h"
#endif

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

inline Mask all_if(bool condition) { return first_lanes(condition ? kLanes : 0); }
inline Mask no_lanes() { return all_if(false); }
inline Mask& operator&=(Mask& a, Mask b) { return a = a & b; }
inline Mask& operator|=(Mask& a, Mask b) { return a = a | b; }
inline bool any(Mask mask) { return bits_of(mask) != 0; }
inline bool none(Mask mask) { return !any(mask); }
inline bool all(Mask mask) { return bits_of(mask) == (1u << kLanes) - 1; }
inline bool is_set(Mask mask, uint32_t lane) { return (bits_of(mask) >> lane & 1) != 0; }
inline uint32_t count_of(Mask mask) { return std::popcount(bits_of(mask)); }

inline void for_bits(uint32_t bits, auto visit) {
    for (; bits != 0; bits &= bits - 1) visit(static_cast<uint32_t>(std::countr_zero(bits)));
}
inline void for_lanes(Mask mask, auto visit) { for_bits(bits_of(mask), visit); }

// Lets a number stand for itself in each lane.
inline Floats spread(float x) { return floats(x); }
inline Floats spread(Floats x) { return x; }

// These take Floats or numbers, and are false for NaN.
inline Mask less(auto a, auto b) { return compare<_CMP_LT_OQ>(spread(a), spread(b)); }
inline Mask greater(auto a, auto b) { return less(b, a); }
inline Mask at_most(auto a, auto b) { return compare<_CMP_LE_OQ>(spread(a), spread(b)); }

inline Floats min(Floats a, float b) { return min(a, floats(b)); }
inline Floats max(Floats a, float b) { return max(a, floats(b)); }
inline Mask equal(Words a, uint32_t b) { return equal(a, words(b)); }
inline Mask below(Words a, uint32_t b) { return below(a, words(b)); }
inline Mask has_any(Words a, uint32_t bits) { return has_any(a, words(bits)); }

// The other lanes repeat one of the mask, which must have one. For indices: after an edit, entry 0 may be vacant.
inline Words filled(Mask mask, Words a) { return select(mask, a, words(a[std::countr_zero(bits_of(mask))])); }

inline Floats abs(Floats a) { return Floats(Words(a) & 0x7fffffffu); }
inline Floats copy_sign(Floats size, Floats sign) { return Floats(Words(abs(size)) | (Words(sign) & 0x80000000u)); }

// Of the lower half, a nibble at a time.
inline Words count_bits(Words a) {
    const Words in_nibble = 0x02010100u + ((kLaneNumbers & 1) + (kLaneNumbers >> 1 & 1)) * 0x01010101u;
    const Words in_byte = shuffle_bytes(in_nibble, a & 0x0f0fu) + shuffle_bytes(in_nibble, a >> 4 & 0x0f0fu);
    return (in_byte + (in_byte >> 8)) & 0xffu;
}

// Not through memcpy, after which the compiler would have to read all else again.
using UnalignedWords __attribute__((aligned(4))) = Words;
inline Words load(const uint32_t* from) { return *reinterpret_cast<const UnalignedWords*>(from); }
inline void store(uint32_t* to, Words a) { *reinterpret_cast<UnalignedWords*>(to) = a; }

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
