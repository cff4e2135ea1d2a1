// Rays that are traced outside a render, and where their results go.
#pragma once

#include "kernels/geometry/surface.h"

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

struct RayBatch {
    DeviceSpan<const Ray> rays;
    DeviceSpan<Hit> hits;
    DeviceSpan<uint8_t> occluded{};  // if there are no `hits`

    // The rays of the library's caller are checked, and their hits are given as a blitray_hit.
    bool is_callers = false;

    RayBatch part(size_t first, size_t count) const {
        return {rays.subspan(first, count), hits.empty() ? hits : hits.subspan(first, count),
                hits.empty() ? occluded.subspan(first, count) : occluded, is_callers};
    }

    // A bad ray becomes one that misses.
    BLITRAY_FN bool admit(Ray& ray) const {
        if (!is_callers) return true;
        const bool is_good = is_within_reach(ray.origin) && is_direction(ray.direction) && ray.t_max >= 0;
        const uint32_t key = ray_key(ray.key * 0x9e3779b1u, kRayBounce);
        ray = is_good ? Ray{ray.origin, min(ray.t_max, kFar), ray.direction, key} : Ray{vec3(0), -1, vec3(1), key};
        return is_good;
    }

    BLITRAY_FN Hit result(const SceneView& scene, const Hit& hit) const {
        if (!is_callers) return hit;
        if (!hit.found()) return no_hit(bit_cast<float>(0x7f800000u));
        const ColliderName name = fetch(scene.collider_names[collider_of(scene, hit)]);
        return {hit.t, name.is_rewound != 0 ? hit.v : hit.u, name.is_rewound != 0 ? hit.u : hit.v,
                name.is_mesh != 0 ? hit.primitive - name.first_triangle : kMissed, name.node};
    }
};

}  // namespace blitray
