// Which vector instructions the CPU device uses. The pictures are the same with any.
#pragma once

#include <string_view>

namespace blitray {

// Each includes those before it.
enum class Vectors { portable, avx2, avx512 };

// What a CPU device runs.
struct CpuForm {
    Vectors vectors;
    bool in_lanes;  // traces a ray in each lane of a vector, and not one ray at a time
};

// What this processor has, or less if BLITRAY_CPU_VECTORS says so.
Vectors widest_vectors();

std::string_view name_of(Vectors vectors);

}  // namespace blitray
