// The wavefront's pool of paths, as structs of arrays.
#pragma once

#include "kernels/path/path.h"

namespace blitray {

constexpr uint32_t kPacketSize = 32;

// How far a queue of rays has been taken. All start at zero.
struct TraceCursors {
    uint32_t rays;
    uint32_t packets;
    uint32_t loose_packets;  // those whose rays are left to be traced alone
};

// What the kernels of one round tell each other. The host only ever reads it, and never waits to.
struct WavefrontCounters {
    // Appended to by the shade stage with one 64-bit atomic: paths that go on, and above them shadow rays.
    FilmWord survivors_and_shadows;
    FilmWord rays;   // traced so far
    uint32_t paths;  // in this round's queue
    uint32_t first_new_path;
    uint32_t first_new_pixel;  // where the new paths go on from
    uint32_t first_new_sample;
    uint32_t deferred;
    uint32_t shadow_cursor;
    TraceCursors trace;

    BLITRAY_FN uint32_t survivors() const { return static_cast<uint32_t>(survivors_and_shadows); }
    BLITRAY_FN uint32_t shadows() const { return static_cast<uint32_t>(survivors_and_shadows >> 32); }
};

struct alignas(16) ShadowLight {
    vec3 radiance;
    uint32_t slot;  // of the path that gains it
};

// The path arrays have two halves. A round reads one, and packs the survivors into the other, where new paths then
// fill up the rest. A path that ends stays in its slot until its last shadow ray is traced.
struct Wavefront {
    uint32_t capacity;
    uint32_t current;                          // the first slot of this round's half
    DeviceSpan<FilmWord> started;              // one, which all wavefronts take their new paths from
    DeviceSpan<WavefrontCounters> counters{};  // one

    DeviceSpan<Ray> rays{};
    DeviceSpan<PathWeight> weights{};
    DeviceSpan<PathLight> lights{};
    DeviceSpan<PathHistory> histories{};
    DeviceSpan<PathInterior> interiors{};  // empty without extended shading

    DeviceSpan<Hit> hits{};
    DeviceSpan<uint32_t> loose_packets{};
    DeviceSpan<uint8_t> ended{};
    DeviceSpan<uint32_t> deferred{};  // paths for the extended shade stage{}; empty without it
    DeviceSpan<Ray> shadow_rays{};
    DeviceSpan<ShadowLight> shadow_lights{};
    DeviceSpan<SolidStack> shadow_solids{};  // empty without boundaries

    BLITRAY_FN uint32_t next() const { return capacity - current; }
};

}  // namespace blitray
