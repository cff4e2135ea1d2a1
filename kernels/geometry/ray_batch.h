// Rays that are traced outside a render, and where their results go.
#pragma once

#include "kernels/geometry/hit_surface.h"

namespace blitray {

// The bounds keep every product in traversal finite.
constexpr float kLargestRayNumber = 1e15f;

// Comparisons with NaN are false.
BLITRAY_FN bool is_within_reach(vec3 v) {
    return fabsf(v.x) <= kLargestRayNumber && fabsf(v.y) <= kLargestRayNumber && fabsf(v.z) <= kLargestRayNumber;
}
BLITRAY_FN bool is_direction(vec3 v) {
    return is_within_reach(v) && max_component(absolute(v)) >= 1 / kLargestRayNumber;
}

// As a blitray_hit.
BLITRAY_FN Hit callers_hit(const SceneView& scene, const Hit& hit) {
    if (!hit.found()) return no_hit(bit_cast<float>(0x7f800000u));
    const ColliderName name = fetch(scene.collider_names[collider_of(scene, hit)]);
    return {hit.t, name.is_rewound != 0 ? hit.v : hit.u, name.is_rewound != 0 ? hit.u : hit.v,
            name.is_mesh != 0 ? hit.primitive - name.first_triangle : kMissed, name.node};
}

struct RayBatch {
    DeviceSpan<const Ray> rays;
    DeviceSpan<Hit> hits;
    DeviceSpan<uint8_t> occluded{};  // if there are no `hits`

    // The rays of the library's caller are checked, and their hits are given as a blitray_hit.
    bool is_callers = false;
    bool keeps_hits = false;  // as they are, for a DescribeHitsJob
    uint32_t time_bits = 0;   // the scene's. A caller's rays are of the middle of the shutter's time

    RayBatch part(size_t first, size_t count) const {
        return {rays.subspan(first, count),
                hits.empty() ? hits : hits.subspan(first, count),
                hits.empty() ? occluded.subspan(first, count) : occluded,
                is_callers,
                keeps_hits,
                time_bits};
    }

    // A bad ray becomes one that misses.
    BLITRAY_FN bool admit(Ray& ray) const {
        if (!is_callers) return true;
        const bool is_good = is_within_reach(ray.origin) && is_direction(ray.direction) && ray.t_max >= 0;
        const uint32_t key = at_time_of(kMidShutterKey, ray_key(ray.key * 0x9e3779b1u, kRayBounce), time_bits);
        ray = is_good ? Ray{ray.origin, min(ray.t_max, kFar), ray.direction, key} : Ray{vec3(0), -1, vec3(1), key};
        return is_good;
    }

    BLITRAY_FN Hit result(const SceneView& scene, const Hit& hit) const {
        return is_callers && !keeps_hits ? callers_hit(scene, hit) : hit;
    }
};

// As a blitray_surface.
struct alignas(16) RaySurface {
    vec3 normal;
    int32_t instance_id;
    vec2 uv;
    int32_t semantic_id;
    uint32_t reserved;
};

BLITRAY_FN RaySurface describe_hit(const SceneView& scene, const Ray& ray, const Hit& hit) {
    if (!hit.found()) return {vec3(0), 0, vec2(0), 0, 0};
    const int32_t collider = collider_of(scene, hit);
    const Surface surface = hit_surface(scene, scene.colliders[collider], ray, hit);
    const ColliderLabel& label = scene.collider_labels[collider];
    return {facing_normal(surface, ray.direction), label.instance_id, surface.uv, label.semantic_id, 0};
}

// An item for each ray of a batch that has kept its hits. They become the caller's.
struct DescribeHitsJob {
    SceneView scene;
    RayBatch batch;
    DeviceSpan<RaySurface> surfaces;
};

BLITRAY_FN void run_item(const DescribeHitsJob& job, size_t i) {
    Ray ray = job.batch.rays[i];
    job.batch.admit(ray);
    job.surfaces[i] = describe_hit(job.scene, ray, job.batch.hits[i]);
    job.batch.hits[i] = callers_hit(job.scene, job.batch.hits[i]);
}

// An item for each collider, of any number of worlds. It copies them, and hides those that the mask leaves out.
struct MaskJob {
    DeviceSpan<const Collider> colliders;
    DeviceSpan<const ColliderLabel> labels;  // of one world
    uint32_t mask;
    DeviceSpan<Collider> masked;
};

BLITRAY_FN void run_item(const MaskJob& job, size_t i) {
    job.masked[i] = job.colliders[i];
    if ((job.labels[i % job.labels.size()].trace_mask & job.mask) == 0) job.masked[i].flags |= kRayKinds;
}

BLITRAY_FN void use_masked(SceneView& scene, DeviceSpan<const Collider> masked) {
    scene.colliders = masked;
    scene.trees.first_refusable_tag = 0;
    scene.trees.may_refuse_hits = true;
}

}  // namespace blitray
