// kernels/sampling/sampler.h, for each lane.
#pragma once

#include "device/cpu/lanes/vectors.h"
#include "kernels/sampling/sampler.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

inline Words hash(Words x) {
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

inline Words hash(Words key, Words value) { return hash(key + 0x9e3779b9u * (value + 1)); }
inline Floats to_unit_float(Words bits) { return to_floats(bits >> 8) * 0x1p-24f; }

inline Words reverse_bits(Words x) {
    const auto swap = [&](int shift, uint32_t lower) { x = (x >> shift & lower) | (x << shift & ~lower); };
    swap(1, 0x55555555u);
    swap(2, 0x33333333u);
    swap(4, 0x0f0f0f0fu);
    return shuffle_bytes(x, 0x00010203u + kLaneNumbers % 4 * 0x04040404u);
}

inline Words laine_karras_permutation(Words x, Words seed) {
    x ^= x * 0x3d20adeau;
    x += seed;
    x *= seed >> 16 | 1;
    x ^= x * 0x05526c56u;
    x ^= x * 0x53a22864u;
    return x;
}

inline Words reversed_sobol_second(Words index) {
    index ^= index >> 1 & 0x55555555u;
    index ^= index >> 2 & 0x33333333u;
    index ^= index >> 4 & 0x0f0f0f0fu;
    index ^= index >> 8 & 0x00ff00ffu;
    return index ^ index >> 16;
}

class Samplers {
public:
    Samplers(uint32_t seed, Words pixel, Words sample, Words step)
        : pixel_key_(hash(words(blitray::hash(seed)), pixel)),
          sample_(sample),
          reversed_sample_(reverse_bits(sample)),
          step_(step) {}

    Floats number(Draw draw) const {
        const Words key = dimension_key(draw);
        return scrambled(shuffled_index(key), hash(key));
    }

    // For Draw::scatter and Draw::light.
    Vec2 paired_point(Draw draw) const {
        const Words key = dimension_key(draw);
        const Mask is_paired = below(step_, kPairedSteps);
        const Words row = only(is_paired, 2 * step_ + (draw == Draw::light ? 1 : 0));
        const Words paired = collect([&](uint32_t lane) { return paired_index(row[lane], sample_[lane], key[lane]); });
        return point_at(select(is_paired, paired, shuffled_index(key)), key);
    }

    Vec2 filter_point() const { return point_at(sample_, dimension_key(Draw::filter)); }
    Vec2 lens_point() const { return point_at(shuffled_index(dimension_key(Draw::lens)), dimension_key(Draw::lens)); }

    Words bits(Draw draw) const { return hash(dimension_key(draw) ^ reversed_sample_); }

private:
    Words dimension_key(Draw draw) const {
        return hash(pixel_key_, step_ * static_cast<uint32_t>(Draw::count) + static_cast<uint32_t>(draw));
    }
    Words shuffled_index(Words key) const { return reverse_bits(laine_karras_permutation(reversed_sample_, key)); }
    static Floats scrambled(Words reversed, Words key) {
        return to_unit_float(reverse_bits(laine_karras_permutation(reversed, key)));
    }
    static Vec2 point_at(Words index, Words key) {
        return {scrambled(index, hash(key)), scrambled(reversed_sobol_second(index), hash(~key))};
    }

    Words pixel_key_, sample_, reversed_sample_, step_;
};

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
