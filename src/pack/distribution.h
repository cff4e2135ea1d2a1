// Building what kernels/sampling/distribution.h samples.
#pragma once

#include <span>

#include "kernels/structs.h"

namespace blitray {

// `cdf` has one entry more than `weights`. Weights that are all zero count as equal. Returns their sum.
double build_cdf(std::span<const float> weights, std::span<CdfEntry> cdf);

}  // namespace blitray
