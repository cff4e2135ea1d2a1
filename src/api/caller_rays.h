// Tracing the caller's rays.
#pragma once

#include "api/library_session.h"

namespace blitray {

// The results are a blitray_hit each for closest_hit, and a byte each for any_hit.
void trace_callers_rays(LibrarySession& library, Query query, blitray_memory memory, size_t count, const void* rays,
                        void* results, Warnings& warnings);

}  // namespace blitray
