#include "device/cpu/cpu_tracer.h"

#include "device/cpu/lanes/tracer.h"

#ifdef __x86_64__
#include "kernels/bvh/node_test_avx2.h"
#endif

namespace blitray {
namespace {

// Rays take turns, a node each, so that the memory one waits for arrives while the others work.
template <Query Kind, bool TwoLevel, class NodeTest, Features Mask>
void trace_in_turns(const SceneView& scene, std::span<const Ray> rays, Hit* hits) {
    constexpr size_t kMostInFlight = 8;
    struct RayInFlight {
        Traversal<Kind, TwoLevel, NodeTest, true, Mask> traversal;
        size_t index;
        TraversalStack stack;
    } in_flight[kMostInFlight];
    RayInFlight* active[kMostInFlight];
    size_t count = 0;
    size_t next = 0;
    const auto start = [&](RayInFlight& ray) {
        ray.index = next;
        ray.traversal.start(scene, ray.stack, rays[next++]);
        ray.traversal.drop_missed_objects(scene);
    };
    for (; count < kMostInFlight && next < rays.size(); ++count) start(*(active[count] = &in_flight[count]));
    while (count > 0) {
        for (size_t i = 0; i < count; ++i) {
            auto& [traversal, index, stack] = *active[i];
            while (traversal.has_leaf()) traversal.visit_leaf(scene, stack);
            traversal.pop(stack);
            if (!traversal.has_leaf() && traversal.has_node()) traversal.visit_node(scene, stack);
            if (traversal.busy()) {
                traversal.prefetch(scene, stack);
                continue;
            }
            hits[index] = traversal.hit;
            if (next < rays.size()) {
                start(*active[i]);
            } else {
                active[i] = active[--count];
            }
        }
    }
}

template <Query Kind, bool TwoLevel, Features Mask = 0>
__attribute__((flatten)) void trace_portable(const SceneView& scene, std::span<const Ray> rays, Hit* hits) {
    trace_in_turns<Kind, TwoLevel, PortableNodeTest, Mask>(scene, rays, hits);
}

#ifdef __x86_64__
// Flattening compiles all of traversal for AVX2 in here, and nowhere that another CPU could reach.
template <Query Kind, bool TwoLevel, Features Mask = 0>
BLITRAY_AVX2 __attribute__((flatten)) void trace_avx2(const SceneView& scene, std::span<const Ray> rays, Hit* hits) {
    trace_in_turns<Kind, TwoLevel, Avx2NodeTest, Mask>(scene, rays, hits);
}
#endif

template <Query Kind>
auto choose_tracer(const SceneView& scene, [[maybe_unused]] Vectors vectors) {
#ifdef __x86_64__
    if (vectors >= Vectors::avx2 && scene.has(kTracedFeatures)) return trace_avx2<Kind, true, kTracedFeatures>;
    if (vectors >= Vectors::avx2) return scene.has_objects() ? trace_avx2<Kind, true> : trace_avx2<Kind, false>;
#endif
    if (scene.has(kTracedFeatures)) return trace_portable<Kind, true, kTracedFeatures>;
    return scene.has_objects() ? trace_portable<Kind, true> : trace_portable<Kind, false>;
}

}  // namespace

CpuTracer::CpuTracer(const SceneView& scene, Query query, CpuForm form)
    : scene_(scene),
      trace_few_(query == Query::closest_hit ? choose_tracer<Query::closest_hit>(scene, form.vectors)
                                             : choose_tracer<Query::any_hit>(scene, form.vectors)),
      trace_many_(trace_few_) {
#ifdef __x86_64__
    if (scene.has(kTracedFeatures)) return;  // which the lanes know nothing of
    const bool is_closest = query == Query::closest_hit;
    if (form.in_lanes && form.vectors == Vectors::avx2)
        trace_many_ = is_closest ? avx2::trace_closest : avx2::trace_any;
    if (form.in_lanes && form.vectors == Vectors::avx512)
        trace_many_ = is_closest ? avx512::trace_closest : avx512::trace_any;
#endif
}

}  // namespace blitray
