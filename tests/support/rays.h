// Ray batches and awkward geometry, for the traversal tests.
#pragma once

#include <algorithm>

#include "tests/support/support.h"

namespace blitray::testing {

inline std::vector<Hit> trace(Device& device, const BuiltScene& built, const std::vector<Ray>& rays,
                              Query query = Query::closest_hit) {
    const DeviceScene scene(device, built);
    const DeviceArray<Ray> on_device(device, rays);
    const DeviceArray<Hit> hits(device, rays.size());
    device.trace(scene.view(), query, on_device.span(), hits.span());
    std::vector<Hit> found = hits.download();
    if (&device != &cpu()) return found;
    const auto alike = [query](const Hit& a, const Hit& b) {
        return query == Query::any_hit ? a.found() == b.found() : memcmp(&a, &b, offsetof(Hit, padding)) == 0;
    };
    for (const auto& other : other_cpus())
        EXPECT_TRUE(std::ranges::equal(found, trace(*other, built, rays, query), alike)) << other->description();
    return found;
}

inline std::vector<Hit> trace(Device& device, const PackedScene& packed, const std::vector<Ray>& rays,
                              Query query = Query::closest_hit) {
    return trace(device, BuiltScene{packed, BvhAccelerator(packed)}, rays, query);
}

// A quarter are short, and some run along an axis.
inline std::vector<Ray> random_rays(Random& random, size_t count, vec3 center, vec3 reach) {
    std::vector<Ray> rays;
    for (size_t i = 0; i < count; ++i) {
        vec3 direction = random.direction();
        if (i % 16 == 0) direction = glm::mat3(i % 32 == 0 ? 1 : -1)[static_cast<int>(i / 32 % 3)];
        rays.push_back(
            {center + random.in_cube() * reach, i % 4 == 1 ? random.number() * reach.x : kFar, direction, kRayBounce});
    }
    return rays;
}

// Small triangles among long slivers, which bring on spatial splits.
inline Mesh triangle_soup(Random& random, uint32_t count) {
    Mesh mesh;
    for (uint32_t i = 0; i < count; ++i) {
        const vec3 corner = random.in_cube();
        mesh.positions.insert(mesh.positions.end(), {corner, corner + 0.1f * random.in_cube(),
                                                     corner + (i % 8 == 0 ? 1.5f : 0.1f) * random.in_cube()});
        mesh.triangles.emplace_back(3 * i, 3 * i + 1, 3 * i + 2);
    }
    return mesh;
}

inline Scene empty_scene() {
    Scene scene;
    scene.cameras.emplace_back();
    return scene;
}

}  // namespace blitray::testing
