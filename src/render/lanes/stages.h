// The stages of a path with a ray in each lane of the CPU's vectors. They give the same bits as the kernels' own
// source.
#pragma once

#include <span>

#include "render/cpu_pool.h"

namespace blitray {

// Of the CPU's wavefront, apart from tracing.
struct PoolStages {
    // Puts the paths of the pool's starts after its others.
    void (*start_paths)(const RenderView& view, CpuPool& pool);
    // Shades the paths that bounce from a plain surface or leave the scene, and returns the others.
    PathList (*shade_common_paths)(const RenderView& view, CpuPool& pool);
    void (*add_to_film)(const FilmView& film, const CpuPool& pool, const PathList& ended);
};

using TraceRays = void(const SceneView& scene, std::span<const Ray> rays, Hit* hits);

// Each needs its Vectors.
namespace avx2 {
TraceRays trace_closest, trace_any;
PoolStages pool_stages();
}  // namespace avx2

namespace avx512 {
TraceRays trace_closest, trace_any;
PoolStages pool_stages();
}  // namespace avx512

}  // namespace blitray
