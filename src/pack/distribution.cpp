#include "pack/distribution.h"

#include <numeric>

namespace blitray {

double build_cdf(std::span<const float> weights, std::span<CdfEntry> cdf) {
    const size_t count = weights.size();
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    double below = 0;
    for (size_t i = 0; i < count; ++i) {
        cdf[i].below =
            static_cast<float>(total > 0 ? below / total : static_cast<double>(i) / static_cast<double>(count));
        below += weights[i];
    }
    cdf[count].below = 1;
    size_t outcome = 0;
    for (size_t i = 0; i <= count; ++i) {
        while (outcome + 1 < count && cdf[outcome + 1].below * static_cast<double>(count) <= static_cast<double>(i))
            ++outcome;
        cdf[i].guide = outcome;
    }
    return total;
}

}  // namespace blitray
