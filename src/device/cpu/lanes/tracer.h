// Traversal with a ray in each lane of the CPU's vectors. It finds the same hits as kernels/bvh/traversal.h.
#pragma once

#include "device/cpu/cpu_tracer.h"

// Each needs a processor with those instructions.
namespace blitray::avx2 {
TraceRays trace_closest, trace_any;
}

namespace blitray::avx512 {
TraceRays trace_closest, trace_any;
}
