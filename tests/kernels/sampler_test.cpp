#include <set>

#include "tests/support/support.h"

namespace blitray::testing {
namespace {

TEST(Sampler, EachPowerOfTwoOfPointsFillsEveryElementaryIntervalOnce) {
    for (uint32_t pixel = 0; pixel < 20; ++pixel) {
        for (const uint32_t first : {0u, 256u, 1u << 20}) {
            for (uint32_t columns = 1; columns <= 256; columns *= 2) {
                std::set<std::pair<int, int>> cells;
                for (uint32_t i = 0; i < 256; ++i) {
                    const vec2 cell =
                        Sampler(7, pixel, first + i, pixel % 5).point(Draw::light) * vec2(columns, 256 / columns);
                    cells.emplace(cell.x, cell.y);
                }
                ASSERT_EQ(cells.size(), 256U);
            }
        }
    }
}

TEST(Sampler, DimensionsPixelsAndSeedsAreUncorrelated) {
    constexpr uint32_t kCount = 1 << 14;
    const auto correlation = [](auto other) {
        double sum = 0;
        for (uint32_t i = 0; i < kCount; ++i)
            sum += 12 * (Sampler(0, i / 64, i % 64, 0).point(Draw::light).x - 0.5) * (other(i / 64, i % 64) - 0.5);
        return std::abs(sum / kCount);
    };
    EXPECT_LT(correlation([](uint32_t p, uint32_t s) { return Sampler(0, p, s, 0).point(Draw::scatter).x; }), 0.05);
    EXPECT_LT(correlation([](uint32_t p, uint32_t s) { return Sampler(0, p, s, 1).point(Draw::light).x; }), 0.05);
    EXPECT_LT(correlation([](uint32_t p, uint32_t s) { return Sampler(0, p + 1, s, 0).point(Draw::light).x; }), 0.05);
    EXPECT_LT(correlation([](uint32_t p, uint32_t s) { return Sampler(1, p, s, 0).point(Draw::light).x; }), 0.05);
}

TEST(Sampler, ErrorFallsFasterThanWithRandomPoints) {
    double squared_error = 0;
    for (uint32_t pixel = 0; pixel < 64; ++pixel) {
        double sum = 0;
        for (uint32_t i = 0; i < 1024; ++i) {
            const vec2 u = Sampler(0, pixel, i, 0).point(Draw::scatter);
            sum += u.x * u.y;
        }
        squared_error += std::pow(sum / 1024 - 0.25, 2) / 64;
    }
    EXPECT_LT(squared_error, 1e-3 * (7.0 / 144) / 1024);  // a thousandth of the variance of random points
}

// A product of two bounces' terms without means, so that stratifying each pair alone would gain nothing.
TEST(Sampler, EarlyBouncesAreStratifiedTogetherAndGoOnConverging) {
    const auto error_over_random = [](uint32_t count) {
        constexpr uint32_t kPixels = 64;
        double squared_error = 0;
        for (uint32_t pixel = 0; pixel < kPixels; ++pixel) {
            double sum = 0;
            for (uint32_t i = 0; i < count; ++i) {
                const vec2 u = Sampler(0, pixel, i, 0).point(Draw::scatter);
                const vec2 v = Sampler(0, pixel, i, 1).point(Draw::light);
                sum += 6 * (u.x + u.y - 1) * (v.x + v.y - 1);
            }
            squared_error += std::pow(sum / count, 2) / kPixels;
        }
        return squared_error * count;
    };
    EXPECT_LT(error_over_random(1024), 0.05);
    EXPECT_LT(error_over_random(1 << 15), 0.05);
}

TEST(PixelFilters, HaveTheirVariances) {
    for (const auto& [filter, variance] :
         {std::pair(PixelFilter::box, 1.0 / 12), {PixelFilter::tent, 1.0 / 6}, {PixelFilter::gaussian, 0.25}}) {
        glm::dvec2 sum(0);
        glm::dvec2 squares(0);
        for (uint32_t i = 0; i < 4096; ++i) {
            const glm::dvec2 offset = sample_filter(filter, Sampler(0, 0, i, 0).point(Draw::pixel));
            sum += offset / 4096.0;
            squares += offset * offset / 4096.0;
        }
        EXPECT_LT(length(sum), 2e-3);
        EXPECT_NEAR(squares.x, variance, 0.01 * variance);
        EXPECT_NEAR(squares.y, variance, 0.01 * variance);
    }
}

}  // namespace
}  // namespace blitray::testing
