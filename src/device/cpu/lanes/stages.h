// The stages of a path with a ray in each lane of the CPU's vectors. They give the same bits as the kernels' own
// source.
#pragma once

#include <optional>

#include "device/cpu/cpu_pool.h"
#include "device/cpu/cpu_tracer.h"

namespace blitray {

// Of the CPU's wavefront, apart from tracing.
struct PoolStages {
    // Puts the paths of the pool's starts after its others.
    void (*start_paths)(const RenderView& view, CpuPool& pool);
    // Shades the paths that bounce from a plain surface or leave the scene, and returns the others.
    PathList (*shade_common_paths)(const RenderView& view, CpuPool& pool);
    void (*add_to_film)(const FilmView& film, const CpuPool& pool, const PathList& ended);
};

struct LaneStages {
    PoolStages pool;
    TraceRays *trace_closest, *trace_any;
};

// Each needs its Vectors.
namespace avx2 {
TraceRays trace_closest, trace_any;
LaneStages stages();
}  // namespace avx2

namespace avx512 {
TraceRays trace_closest, trace_any;
LaneStages stages();
}  // namespace avx512

// None for a form that runs the kernels' own source.
inline std::optional<LaneStages> lane_stages([[maybe_unused]] CpuForm form) {
#ifdef __x86_64__
    if (form.in_lanes && form.vectors == Vectors::avx2) return avx2::stages();
    if (form.in_lanes && form.vectors == Vectors::avx512) return avx512::stages();
#endif
    return std::nullopt;
}

}  // namespace blitray
