#include "device/cpu/cpu_vectors.h"

#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>

#include "scene/error.h"

namespace blitray {
namespace {

Vectors processor_vectors() {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
        const bool has_avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                                __builtin_cpu_supports("avx512vl");
        return has_avx512 ? Vectors::avx512 : Vectors::avx2;
    }
#endif
    return Vectors::portable;
}

}  // namespace

Vectors widest_vectors() {
    const char* limit = getenv("BLITRAY_CPU_VECTORS");
    if (limit == nullptr || *limit == 0) return processor_vectors();
    for (const Vectors vectors : {Vectors::portable, Vectors::avx2, Vectors::avx512}) {
        std::string name = lower_case(name_of(vectors));
        std::erase(name, '-');
        if (lower_case(limit) == name) return std::min(vectors, processor_vectors());
    }
    throw Error(fmt::format("BLITRAY_CPU_VECTORS is '{}', and has to be portable, avx2 or avx512", limit),
                Fault::device);
}

std::string_view name_of(Vectors vectors) {
    constexpr std::string_view kNames[] = {"portable", "AVX2", "AVX-512"};
    return kNames[static_cast<int>(vectors)];
}

}  // namespace blitray
