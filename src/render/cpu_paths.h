// The stages on one thread, as a wavefront that is small enough for its cache.
#pragma once

#include "kernels/path/path.h"

namespace blitray {

// Gives the samples to the view's pixels from `first` to `end - 1`. Returns how many rays it traced.
uint64_t run_paths(const RenderView& view, uint32_t first, uint32_t end, SampleRange samples, bool avx2);

}  // namespace blitray
