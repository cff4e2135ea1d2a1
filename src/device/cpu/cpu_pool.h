// The paths that one thread of the CPU has in flight.
#pragma once

#include "kernels/integrator/path.h"

namespace blitray {

// What a shadow ray brings to its path if nothing is in the way.
struct alignas(16) ShadowGain {
    vec3 radiance;
    uint32_t path;
};

// Enough to keep a tracer's lanes busy, and few enough for a core's own cache.
constexpr uint32_t kCpuPoolSize = 1024;

// Samples that wait for the camera stage.
struct PathStarts {
    uint32_t count = 0;
    uint32_t x[kCpuPoolSize], y[kCpuPoolSize], sample[kCpuPoolSize];
};

struct CpuPool {
    // Where vector lanes that have nothing to say write it.
    static constexpr uint32_t kSpare = kCpuPoolSize;

    PathStarts starts;
    uint32_t count = 0;
    Path paths[kCpuPoolSize + 1];
    Hit hits[kCpuPoolSize];
    bool continues[kCpuPoolSize + 1];

    uint32_t shadow_count = 0;
    Ray rays[kCpuPoolSize + 1];  // those of the paths, and once they have their hits the shadow rays
    ShadowGain gains[kCpuPoolSize + 1];
    SolidStack shadow_solids[kCpuPoolSize];
};

// Indices into a pool.
struct PathList {
    size_t count = 0;  // of a type that the stores to paths cannot alias
    uint32_t paths[kCpuPoolSize + 1];

    // Without a branch, which would be mispredicted.
    void add_if(bool condition, uint32_t path) {
        paths[count] = path;
        count += condition ? 1 : 0;
    }
    const uint32_t* begin() const { return paths; }
    const uint32_t* end() const { return paths + count; }
};

// Of hits that are soon to be shaded: a triangle is asked for well before its turn, and its corners once it has come.
inline void prefetch_triangle(const SceneView& scene, const Hit& hit) {
    if (hit.primitive < scene.triangles.size()) __builtin_prefetch(&scene.triangles[hit.primitive]);
}

inline void prefetch_corners(const SceneView& scene, const Hit& hit) {
    if (hit.primitive >= scene.triangles.size()) return;
    for (const uint32_t vertex : scene.triangles[hit.primitive].vertices) __builtin_prefetch(&scene.vertices[vertex]);
}

}  // namespace blitray
