// The CPU's series, against the C library in double precision.
#include "kernels/trigonometry.h"

#include "tests/support/support.h"

namespace blitray::testing {
namespace {

TEST(Trigonometry, SineAndCosineHoldForAHundredTurns) {
    Random random(1);
    for (int i = 0; i < 200'000; ++i) {
        const float angle = (2 * random.number() - 1) * kPi * (i % 2 == 0 ? 1.0f : 200.0f);
        ASSERT_NEAR(cos_of(angle), std::cos(double{angle}), 2e-7) << angle;
        ASSERT_NEAR(sin_of(angle), std::sin(double{angle}), 2e-7) << angle;
    }
    EXPECT_EQ(cosine_and_sine(0), vec2(1, 0));
    EXPECT_EQ(sin_of(1e-20f), 1e-20f);
}

TEST(Trigonometry, InversesKeepTheirRelativePrecision) {
    Random random(2);
    const auto any_size = [&] {
        const float number = 2 * random.number() - 1;
        return std::ldexp(number, random.number() < 0.5f ? 0 : -static_cast<int>(random.bits() % 60));
    };
    for (int i = 0; i < 200'000; ++i) {
        const float y = any_size();
        const float x = any_size();
        const double angle = std::atan2(double{y}, double{x});
        ASSERT_NEAR(atan2_of(y, x), angle, 4e-7 * std::abs(angle)) << y << " over " << x;
        ASSERT_NEAR(asin_of(y), std::asin(double{y}), 4e-7 * std::abs(std::asin(double{y}))) << y;
    }
}

TEST(Trigonometry, AxesAndSignedZerosAreThoseOfTheLibrary) {
    for (const float y : {-1.0f, -0.0f, 0.0f, 1.0f}) {
        EXPECT_FLOAT_EQ(asin_of(y), std::asin(y));
        for (const float x : {-1.0f, -0.0f, 0.0f, 1.0f}) EXPECT_FLOAT_EQ(atan2_of(y, x), std::atan2(y, x));
    }
}

}  // namespace
}  // namespace blitray::testing
