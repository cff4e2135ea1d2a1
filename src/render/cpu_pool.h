// The paths that one thread of the CPU has in flight.
#pragma once

#include "kernels/path/path.h"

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
    static constexpr uint32_t kSize = kCpuPoolSize;
    // Where vector lanes that have nothing to say write it.
    static constexpr uint32_t kSpare = kSize;

    PathStarts starts;
    uint32_t count = 0;
    Path paths[kSize + 1];
    Hit hits[kSize];
    bool continues[kSize + 1];

    uint32_t shadow_count = 0;
    Ray rays[kSize + 1];  // those of the paths, and once they have their hits the shadow rays
    ShadowGain gains[kSize + 1];
    SolidStack shadow_solids[kSize];
};

// Indices into a pool.
struct PathList {
    size_t count = 0;  // of a type that the stores to paths cannot alias
    uint32_t paths[CpuPool::kSize + 1];

    // Without a branch, which would be mispredicted.
    void add_if(bool condition, uint32_t path) {
        paths[count] = path;
        count += condition ? 1 : 0;
    }
    const uint32_t* begin() const { return paths; }
    const uint32_t* end() const { return paths + count; }
};

}  // namespace blitray
