// Tracing the caller's rays, which lie on the host or on the device.
#pragma once

#include "api/library_session.h"
#include "batch/batch.h"

namespace blitray {

struct CallerRays {
    blitray_memory memory;
    size_t count;
    const void* rays;
    int32_t mask;
    void* results;   // hits, or a byte each for any_hit
    void* surfaces;  // or null
};

void trace_callers_rays(LibrarySession& library, Query query, const CallerRays& given, Warnings& warnings);

// `world` may be none.
void trace_callers_rays(Batch& batch, Device& device, int32_t world, const CallerRays& given, Warnings& warnings);

}  // namespace blitray
