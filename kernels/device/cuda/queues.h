// The wavefront's pool of paths, as structs of arrays.
#pragma once

#include "kernels/integrator/path.h"

namespace blitray {

constexpr uint32_t kWarpSize = 32;  // and a packet's

// How far a queue of rays has been taken. All start at zero.
struct TraceCursors {
    uint32_t rays;
    uint32_t packets;
    uint32_t loose_packets;  // those whose rays are left to be traced alone
};

// The queues that the shade stage appends to. One lane of a warp counts for each. The last two are of deferred paths.
enum Queue : uint32_t { kSurvivors, kShadows, kEnded, kForLayered, kForFull, kQueues };

// How often the trace stage takes a shadow ray that crosses surfaces: enough to enter a solid, leave it, and arrive.
constexpr uint32_t kCrossingRounds = 3;

struct CrossingCounters {
    uint32_t trace_cursor, cross_cursor;
    uint32_t going_on;  // the shadow rays that are left after this round
};

// What the kernels of one round tell each other.
struct WavefrontCounters {
    uint32_t queued[kQueues + 1];  // and last, how many paths kMatteShading has taken beyond each thread's first
    FilmWord rays;                 // traced so far
    uint32_t dropped;              // paths, since the pass was stopped
    uint32_t paths;                // in this round's queue
    uint32_t first_new_path;
    uint32_t first_new_pixel;  // where the new paths go on from
    uint32_t first_new_sample;
    uint32_t shadow_cursor;
    TraceCursors trace;
    uint32_t shade_cursor = 0;  // of a first kernel that sorts
    uint32_t layered_cursor = 0, full_cursor = 0;
    CrossingCounters crossings[kCrossingRounds]{};
};

// What the start of a round tells the host, in its own pinned memory.
struct RoundReport {
    FilmWord rays;
    uint32_t paths;
    uint32_t is_stopped;  // the host sets this, so that rounds which it has queued do nothing
};

constexpr uint32_t kNoRay = 0xffffffffu;

// What has become of a shadow ray. Only a scene with boundaries has dimmed ones, and keeps their transmittances.
enum class ShadowFate : uint8_t { clear, blocked, dimmed };

// What a path gains if its shadow ray gets through. It travels with the path, so that the shadow stage need not wait
// for more than the ray.
struct alignas(16) PendingLight {
    vec3 radiance;
    uint32_t shadow;  // or kNoRay
};

// A Hit without its collider, which only scenes with objects need.
struct alignas(16) PrimitiveHit {
    float t, u, v;
    uint32_t primitive;
};

// A path that the first kernel of the shade stage leaves to a larger one.
struct alignas(8) DeferredPath {
    uint32_t index;
    uint32_t key;  // for MaterialOrder
};

// An array for each part of a path. It is empty if the scene does not need the part.
struct PathArrays {
#define BLITRAY_ARRAY(Type, name, features, kept) DeviceSpan<Type> name;
    BLITRAY_PATH_PARTS(BLITRAY_ARRAY)
#undef BLITRAY_ARRAY
};

// The path arrays have two halves, and a round reads one. It packs the paths that go on into the front of the other,
// and those that end into its back. Once the film has taken these, new paths fill it up.
struct Wavefront {
    uint32_t capacity;
    uint32_t current;                          // the first slot of this round's half
    DeviceSpan<FilmWord> started;              // one, which all wavefronts take their new paths from
    DeviceSpan<WavefrontCounters> counters{};  // one

    PathArrays paths{};
    DeviceSpan<PendingLight> pending{};  // for each path but the new ones

    DeviceSpan<PrimitiveHit> hits{};
    DeviceSpan<int32_t> hit_colliders{};
    DeviceSpan<uint32_t> loose_packets{};
    DeviceSpan<DeferredPath> deferred{};  // a queue from each end; empty without kRareFeatures

    DeviceSpan<Ray> shadow_rays{};
    DeviceSpan<ShadowFate> fates{};
    // Empty without boundaries.
    DeviceSpan<SolidStack> shadow_solids{};  // of the rays that are in any
    DeviceSpan<Float4> transmittances{};
    DeviceSpan<uint32_t> crossing{};  // two queues of shadow rays, which take turns

    BLITRAY_FN uint32_t next() const { return capacity - current; }
    BLITRAY_FN DeferredPath& deferred_path(Queue queue, uint32_t entry) const {
        return deferred[queue == kForFull ? entry : capacity - 1 - entry];
    }
    BLITRAY_FN uint32_t crossing_count(uint32_t round) const {
        return round == 0 ? counters[0].queued[kShadows] : counters[0].crossings[round - 1].going_on;
    }
    BLITRAY_FN uint32_t crossing_ray(uint32_t round, uint32_t entry) const {
        return round == 0 ? entry : crossing[(round - 1) % 2 * capacity + entry];
    }
    BLITRAY_FN uint32_t ended_slot(uint32_t entry) const { return next() + capacity - 1 - entry; }
};

}  // namespace blitray
