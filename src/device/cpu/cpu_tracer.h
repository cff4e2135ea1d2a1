// Traversal on the CPU, in the form that suits the processor and the number of rays.
#pragma once

#include <span>

#include "device/cpu/cpu_vectors.h"
#include "kernels/bvh/traversal.h"

namespace blitray {

using TraceRays = void(const SceneView& scene, std::span<const Ray> rays, Hit* hits);

class CpuTracer {
public:
    CpuTracer(const SceneView& scene, Query query, CpuForm form);

    // Many rays at once are faster than one by one.
    void operator()(std::span<const Ray> rays, Hit* hits) const {
        (rays.size() < kFewRays ? trace_few_ : trace_many_)(scene_, rays, hits);
    }

    Hit operator()(const Ray& ray) const {
        Hit hit;
        trace_few_(scene_, {&ray, 1}, &hit);
        return hit;
    }

private:
    static constexpr size_t kFewRays = 12;  // would leave most lanes idle

    const SceneView& scene_;
    TraceRays *trace_few_, *trace_many_;
};

// For kernel code that follows its own rays.
struct OwnRayTracer {
    CpuForm form;

    Hit closest_hit(const SceneView& scene, const Ray& ray) const {
        return CpuTracer(scene, Query::closest_hit, form)(ray);
    }
    bool is_occluded(const SceneView& scene, const Ray& ray) const {
        return CpuTracer(scene, Query::any_hit, form)(ray).found();
    }
};

}  // namespace blitray
