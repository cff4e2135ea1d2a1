// Traversal on the CPU, with the node test that this processor has.
#pragma once

#include <span>

#include "kernels/geometry/traversal.h"

namespace blitray {

bool has_avx2();

class CpuTracer {
public:
    CpuTracer(const SceneView& scene, Query query, bool avx2);

    // Many rays at once are faster than one by one.
    void operator()(std::span<const Ray> rays, Hit* hits) const { trace_(scene_, rays, hits); }

    Hit operator()(const Ray& ray) const {
        Hit hit;
        trace_(scene_, {&ray, 1}, &hit);
        return hit;
    }

private:
    const SceneView& scene_;
    void (*trace_)(const SceneView&, std::span<const Ray>, Hit*);
};

}  // namespace blitray
