// How many times as long as a release this build takes to render, for tests that wait on a clock.
#pragma once

namespace blitray::testing {

#ifdef BLITRAY_SANITIZE
constexpr int kSlowdown = 6;
#else
constexpr int kSlowdown = 1;
#endif

}  // namespace blitray::testing
