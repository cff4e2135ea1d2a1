// The matte and basic forms of the shade stage with AVX-512, which give the same bits as kernels/path/shade.h.
#pragma once

#include "render/cpu_pool.h"

namespace blitray::avx512 {

// Shades the paths that bounce from a plain surface or leave the scene, and returns the others. Needs Vectors::avx512.
PathList shade_common_paths(const RenderView& view, CpuPool& pool);

}  // namespace blitray::avx512
