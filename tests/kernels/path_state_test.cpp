// Time and branches: the state that a path has with kMotion and kSplitting.
#include <set>

#include "kernels/integrator/start.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

TEST(PathState, TimesAreStratifiedAndChangeNoOtherDraw) {
    const Renderer renderer(cpu(), pack(Scratch().scene("render.size = [4, 4]\ncamera.aperture = 0.1")));
    RenderView view = renderer.view();
    view.scene.time_bits = kTimeBits;
    std::set<int> strata;
    for (uint32_t sample = 0; sample < 16; ++sample) {
        const Path moving = start_path(view, 1, 2, sample);
        strata.insert(static_cast<int>(16 * time_of(moving.ray.key)));
        EXPECT_EQ(moving.ray.direction, start_path(renderer.view(), 1, 2, sample).ray.direction);
    }
    EXPECT_EQ(strata.size(), 16U);
    EXPECT_GT(dimension_of(0, Draw::time), dimension_of(UINT16_MAX, Draw::alpha));
}

TEST(PathState, ABranchAddsItsLightToTheSameSample) {
    Renderer renderer(cpu(), pack(Scratch().scene("render.size = [4, 4]")));
    const RenderView& view = renderer.view();
    Path first = start_path(view, 1, 2, 0);
    Path second = first.split(1);
    const auto number_of = [&](const Path& path) { return path.sampler(view.settings).number(Draw::side); };
    EXPECT_NE(number_of(first), number_of(second));
    EXPECT_NE(number_of(first.split(2)), number_of(second));
    first.light.radiance = vec3(1);
    second.light.radiance = vec3(0.5f);
    add_sample(view.film, first.light);
    add_sample(view.film, second.light);
    const DevelopedPixel result = renderer.picture().pixels[9];
    EXPECT_EQ(result.samples, 1U);
    EXPECT_EQ(result.color, vec4(1.5f, 1.5f, 1.5f, 1));
}

}  // namespace
}  // namespace blitray::testing
