// Stopping a pass on the CPU.
#include <algorithm>
#include <atomic>

#include "tests/support/support.h"

namespace blitray::testing {
namespace {

// Resuming relies on it: a pass that is not whole is not counted, and the pixels behind are caught up.
TEST(Interruption, LeavesWholePixelsOutAndSaysSo) {
    Scratch files;
    const PackedScene packed = pack(files.scene("render = { size = [20, 16] }\n[[collider]]\nshape = 'sphere'\n"));
    for (int patience = 0; patience < 12; ++patience) {
        Renderer renderer(cpu(), packed);
        std::atomic<int> asked = 0;
        const PassResult pass =
            renderer.render_pass({0, 3}, [&] { return asked++ < patience ? Stop::no : Stop::between_pixels; });
        const Picture picture = renderer.picture();
        const auto with = [&](uint32_t samples) {
            return std::ranges::count(picture.pixels, samples, &DevelopedPixel::samples);
        };
        EXPECT_EQ(with(0) + with(3), 20 * 16);
        EXPECT_EQ(with(0) == 0, pass.is_whole) << "after " << patience << " questions";
        EXPECT_TRUE(patience > 0 || with(3) == 0);
    }
}

}  // namespace
}  // namespace blitray::testing
