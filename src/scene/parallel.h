// A parallel loop whose steps are too small to be tasks of their own.
#pragma once

#include <tbb/parallel_for.h>

namespace blitray {

template <class Body>
void for_range(size_t count, Body body) {
    tbb::parallel_for(tbb::blocked_range<size_t>(0, count, 4096), [&](const tbb::blocked_range<size_t>& range) {
        for (size_t i = range.begin(); i < range.end(); ++i) body(i);
    });
}

}  // namespace blitray
