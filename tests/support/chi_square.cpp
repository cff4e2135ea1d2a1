#include "tests/support/chi_square.h"

namespace blitray::testing {
namespace {

constexpr int kRows = 16;
constexpr int kColumns = 24;
constexpr int kCells = kRows * kColumns;
constexpr int kSamples = 100000;
constexpr uint32_t kPointsPerCell = 1024;
constexpr double kLeastExpected = 10;

// Rows are even in the sine of half the angle, which resolves a peak on the axis.
std::vector<double> expected_counts(const std::function<float(vec3)>& pdf, const Frame& frame, float versine) {
    std::vector<double> expected(kCells + 1);
    expected[kCells] = kSamples;
    for (int cell = 0; cell < kCells; ++cell) {
        for (uint32_t i = 0; i < kPointsPerCell; ++i) {
            const vec2 inside =
                vec2(static_cast<float>(i) / kPointsPerCell, to_unit_float(reverse_bits(i))) + 0.5f / kPointsPerCell;
            const vec2 u = (vec2(cell / kColumns, cell % kColumns) + inside) / vec2(kRows, kColumns);
            expected[cell] += pdf(frame.to_world(sample_cone({square(u.x), u.y}, versine))) * 2 * u.x;
        }
        expected[cell] *= kSamples / cone_pdf(versine) / kCells / kPointsPerCell;
        expected[kCells] -= expected[cell];
    }
    return expected;
}

}  // namespace

::testing::AssertionResult chi_square_test(const std::function<std::optional<vec3>(Random&)>& sample,
                                           const std::function<float(vec3)>& pdf, Cone cone) {
    const Frame frame = frame_around(unit(cone.axis));
    const std::vector<double> expected = expected_counts(pdf, frame, cone.versine);
    std::vector<double> observed(kCells + 1);  // the last is for failed samples, and those outside the cone
    Random random(1);
    for (int i = 0; i < kSamples; ++i) {
        const std::optional<vec3> direction = sample(random);
        const vec3 local = frame.to_local(direction.value_or(vec3(0)));
        const float row = sqrtf(versine_between(local, vec3(0, 0, 1)) / cone.versine) * kRows;
        const float column = min((0.5f + atan2f(local.y, local.x) / (2 * kPi)) * kColumns, kColumns - 1);
        ++observed[direction && row < kRows ? static_cast<int>(row) * kColumns + static_cast<int>(column) : kCells];
    }
    if (observed[kCells] > 0.95 * kSamples) return ::testing::AssertionFailure() << "hardly a sample fell in the cone";

    // Sparse cells are pooled with the last. Its expectation is a difference, so it gets the integration's error too.
    double statistic = 0;
    double freedom = 0;
    double rest_observed = observed[kCells];
    double rest_expected = expected[kCells];
    for (int cell = 0; cell < kCells; ++cell) {
        if (expected[cell] < kLeastExpected) {
            rest_observed += observed[cell];
            rest_expected += expected[cell];
        } else {
            statistic += std::pow(observed[cell] - expected[cell], 2) / expected[cell];
            ++freedom;
        }
    }
    statistic += std::pow(rest_observed - rest_expected, 2) / (std::abs(rest_expected) + std::pow(2e-4 * kSamples, 2));
    // Wilson and Hilferty's approximation by a normal distribution.
    const double z = (std::cbrt(statistic / freedom) - 1 + 2 / (9 * freedom)) / std::sqrt(2 / (9 * freedom));
    if (z < 4) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << fmt::format(
               "chi-square is {:.0f} with {} degrees of freedom ({} left over, {:.0f} expected)", statistic, freedom,
               rest_observed, rest_expected);
}

}  // namespace blitray::testing
