// Pearson's test of sampled directions against a density.
#pragma once

#include <functional>
#include <optional>

#include "tests/support/support.h"

namespace blitray::testing {

// The directions within a cone, which the test divides into cells.
struct Cone {
    vec3 axis{0, 0, 1};
    float versine = 2;
};

// `sample` may fail, and the density then integrates to less than 1. Passes at a significance of about 3e-5.
::testing::AssertionResult chi_square_test(const std::function<std::optional<vec3>(Random&)>& sample,
                                           const std::function<float(vec3)>& pdf, Cone cone = {});

}  // namespace blitray::testing
