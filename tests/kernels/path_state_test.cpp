// The time that a path has with kMotion.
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

}  // namespace
}  // namespace blitray::testing
