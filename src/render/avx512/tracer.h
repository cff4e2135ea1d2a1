// Traversal of many rays with AVX-512, which finds the same hits as Traversal. Needs Vectors::avx512.
#pragma once

#include <span>

#include "kernels/geometry/traversal.h"

namespace blitray::avx512 {

void trace_closest(const SceneView& scene, std::span<const Ray> rays, Hit* hits);
void trace_any(const SceneView& scene, std::span<const Ray> rays, Hit* hits);

}  // namespace blitray::avx512
