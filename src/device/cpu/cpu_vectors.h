// Which vector instructions the CPU device uses. The pictures are the same with any.
#pragma once

#include <string_view>

namespace blitray {

// Each includes those before it.
enum class Vectors { portable, avx2, avx512 };

// What a CPU device runs.
struct CpuForm {
    Vectors vectors;
    bool in_lanes;  // a ray to a lane wherever render/lanes can, and not the kernels' own source throughout
};

// What this processor has, or less if BLITRAY_CPU_VECTORS says so.
Vectors widest_vectors();

std::string_view name_of(Vectors vectors);

}  // namespace blitray
