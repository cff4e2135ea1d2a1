// The queues of a batch's wavefront.
#pragma once

#include "kernels/batch/frames.h"
#include "kernels/device/cuda/queues.h"

namespace blitray {

// All start at zero. A round shades its paths, and queues their shadow rays and the next round's paths.
struct RoundCounters {
    uint32_t paths, shadows;
    uint32_t path_cursor, shadow_cursor;
};

// After these, what is left is too little to fill a GPU, and each thread takes its path to the end.
constexpr uint32_t kMostBatchRounds = 12;

struct QueuedPaths {
    DeviceSpan<Ray> rays;
    DeviceSpan<PathHistory> histories;
    DeviceSpan<PathWeight> weights;
    DeviceSpan<PathInterior> interiors;  // with kRareFeatures
    DeviceSpan<uint32_t> slots;
};

struct alignas(16) SlotLight {
    vec3 radiance;
    uint32_t slot;
};

// A run of the pixels of a job's views, with all their samples. Each sample has a slot, which only its own path adds
// to, so the sums do not depend on the order of the queues.
struct BatchWavefront {
    DeviceSpan<const BatchView> views;
    glm::uvec2 size;
    uint32_t samples;
    uint32_t first_entry, entries;

    DeviceSpan<RoundCounters> rounds;  // kMostBatchRounds + 2
    DeviceSpan<Float4> slots;          // radiance, and 1 if it is transparent
    QueuedPaths paths[2];              // by turns
    DeviceSpan<PrimitiveHit> hits;
    DeviceSpan<int32_t> hit_colliders;
    DeviceSpan<Ray> shadow_rays;
    DeviceSpan<SlotLight> shadow_lights;

    BLITRAY_FN uint32_t view_of(uint32_t slot) const { return (first_entry + slot / samples) / (size.x * size.y); }

    BLITRAY_FN ViewPixel pixel_of(uint32_t entry) const {
        const uint32_t pixels = size.x * size.y;
        const uint32_t view = (first_entry + entry) / pixels;
        const glm::uvec2 at = banded_pixel(first_entry + entry - view * pixels, size.x, size.y);
        return {view, at.x, at.y, view * pixels + at.y * size.x + at.x};
    }
};

}  // namespace blitray
