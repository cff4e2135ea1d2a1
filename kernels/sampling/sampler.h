// Owen-scrambled Sobol points, reordered for each pair of dimensions: by pairings.h early in a path, and otherwise at
// random (Burley 2020, "Practical Hash-based Owen Scrambling"). A number depends on seed, pixel, sample and dimension
// alone.
#pragma once

#include "kernels/sampling/pairings.h"

namespace blitray {

// What a path draws random numbers for at each of its steps. A new one goes at the end.
enum class Draw : uint32_t {
    pixel,
    lens,
    wavelength,
    flight,
    light,
    light_choice,
    scatter,
    side,
    roulette,
    alpha,
    time,
    mix,
    collision,
    shadow,
    landing,
    photon
};

// The stride from one step to the next is fixed, so that a new Draw changes no number of the others, and stored
// checkpoints go on as they would have. Draws beyond the stride continue in a further bank of dimensions.
BLITRAY_FN constexpr uint32_t dimension_of(uint32_t step, Draw draw) {
    constexpr uint32_t kStride = 10;
    constexpr uint32_t kBankSize = 1u << 20;  // more than the 65,536 steps that a path can count take
    return static_cast<uint32_t>(draw) / kStride * kBankSize + step * kStride + static_cast<uint32_t>(draw) % kStride;
}

// Each bit is flipped by a hash of the bits below it: an Owen scramble of the reversed number. The constants are
// Vegdahl's.
BLITRAY_FN uint32_t laine_karras_permutation(uint32_t x, uint32_t seed) {
    x ^= x * 0x3d20adeau;
    x += seed;
    x *= seed >> 16 | 1;
    x ^= x * 0x05526c56u;
    x ^= x * 0x53a22864u;
    return x;
}

// Sobol's second dimension, bit-reversed. Its matrix is Pascal's triangle, which factors into five butterflies.
BLITRAY_FN uint32_t reversed_sobol_second(uint32_t index) {
    index ^= index >> 1 & 0x55555555u;
    index ^= index >> 2 & 0x33333333u;
    index ^= index >> 4 & 0x0f0f0f0fu;
    index ^= index >> 8 & 0x00ff00ffu;
    return index ^ index >> 16;
}

class Sampler {
public:
    Sampler() = default;
    BLITRAY_FN Sampler(uint32_t seed, uint32_t pixel, uint32_t sample, uint32_t step)
        : pixel_key_(hash(hash(seed), pixel)), reversed_sample_(reverse_bits(sample)), step_(step) {}

    // For what a path draws once and needs again later.
    BLITRAY_FN Sampler at_start() const {
        Sampler first = *this;
        first.step_ = 0;
        return first;
    }

    BLITRAY_FN float number(Draw draw) const {
        const uint32_t key = dimension_key(draw);
        return scrambled(shuffled_index(key), hash(key));
    }

    BLITRAY_FN vec2 point(Draw draw) const {
        const uint32_t key = dimension_key(draw);
        const uint32_t index = draw == Draw::pixel ? reverse_bits(reversed_sample_) : point_index(draw, key);
        return {scrambled(index, hash(key)), scrambled(reversed_sobol_second(index), hash(~key))};
    }

    // Not stratified.
    BLITRAY_FN uint32_t bits(Draw draw) const { return hash(dimension_key(draw) ^ reversed_sample_); }

private:
    BLITRAY_FN uint32_t dimension_key(Draw draw) const { return hash(pixel_key_, dimension_of(step_, draw)); }
    BLITRAY_FN uint32_t shuffled_index(uint32_t key) const {
        return reverse_bits(laine_karras_permutation(reversed_sample_, key));
    }
    BLITRAY_FN uint32_t point_index(Draw draw, uint32_t key) const {
        if (draw != Draw::scatter && draw != Draw::light) return shuffled_index(key);
        const auto paired = [&](uint32_t step) {
            return paired_index(2 * step + (draw == Draw::light ? 1 : 0), reverse_bits(reversed_sample_), key);
        };
#ifdef __CUDA_ARCH__
        return step_ < kPairedSteps ? paired(step_) : shuffled_index(key);
#else
        // The same without a branch, which would keep a CPU from drawing for many paths at once.
        const uint32_t is_early = step_ < kPairedSteps ? ~0u : 0;
        return (paired(step_ % kPairedSteps) & is_early) | (shuffled_index(key) & ~is_early);
#endif
    }
    BLITRAY_FN static float scrambled(uint32_t reversed, uint32_t key) {
        return to_unit_float(reverse_bits(laine_karras_permutation(reversed, key)));
    }

    uint32_t pixel_key_;
    uint32_t reversed_sample_;
    uint32_t step_;
};

}  // namespace blitray
