// The stages of a path on one thread of the CPU.
#pragma once

#include <functional>

#include "device/cpu/cpu_vectors.h"
#include "kernels/integrator/render_view.h"
#include "scene/error.h"

namespace blitray {

// Entries of RenderView::pixel_at.
struct Tile {
    uint32_t first = 0;
    uint32_t end = 0;

    bool empty() const { return first >= end; }
};

// Gives tiles their samples, until it is handed an empty one. If it gives up, it drops the paths under way.
// Returns how many rays it traced.
uint64_t run_paths(const RenderView& view, const std::function<Tile()>& next_tile, SampleRange samples, CpuForm form,
                   const GivesUp& gives_up);

}  // namespace blitray
