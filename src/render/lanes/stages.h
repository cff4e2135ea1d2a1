// Tracing, and the matte and basic forms of shading, with a ray in each lane of the CPU's vectors. They give the same
// bits as Traversal and kernels/path/shade.h. Each namespace needs its Vectors.
#pragma once

#include <span>

#include "render/cpu_pool.h"

namespace blitray::avx2 {

void trace_closest(const SceneView& scene, std::span<const Ray> rays, Hit* hits);
void trace_any(const SceneView& scene, std::span<const Ray> rays, Hit* hits);

// Shades the paths that bounce from a plain surface or leave the scene, and returns the others.
PathList shade_common_paths(const RenderView& view, CpuPool& pool);

}  // namespace blitray::avx2

namespace blitray::avx512 {

decltype(avx2::trace_closest) trace_closest, trace_any;
decltype(avx2::shade_common_paths) shade_common_paths;

}  // namespace blitray::avx512
