// Sampling a tabulated distribution by inversion, which keeps the sampler's stratification. A guide table (Chen and
// Asau 1974) shortens the search to a step or two.
#pragma once

#include "kernels/span.h"
#include "kernels/structs.h"

namespace blitray {

BLITRAY_FN float outcome_probability(DeviceSpan<const CdfEntry> cdf, uint32_t outcome) {
    return cdf[outcome + 1].below - cdf[outcome].below;
}

struct Outcome {
    uint32_t index;
    float probability;
    float remainder;  // where in the outcome u fell, in [0, 1)
};

BLITRAY_FN Outcome sample_outcome(DeviceSpan<const CdfEntry> cdf, float u) {
    const auto count = static_cast<uint32_t>(cdf.size() - 1);
    const auto bucket = static_cast<uint32_t>(static_cast<uint64_t>(static_cast<uint32_t>(u * 0x1p32f)) * count >> 32);
    uint32_t low = cdf[bucket].guide;
    uint32_t high = cdf[bucket + 1].guide;
    while (low < high) {
        const uint32_t middle = (low + high + 1) / 2;
        if (cdf[middle].below <= u) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    const float probability = outcome_probability(cdf, low);
    return {low, probability, clamp((u - cdf[low].below) / probability, 0, kBelowOne)};
}

}  // namespace blitray
