// For counters that many threads share, on either device.
#pragma once

#include "kernels/math.h"

namespace blitray {

template <class T>
BLITRAY_FN T fetch_and_add(T& counter, T amount) {
#ifdef __CUDA_ARCH__
    return atomicAdd(&counter, amount);
#else
    return __atomic_fetch_add(&counter, amount, __ATOMIC_RELAXED);
#endif
}

// Looking first spares nearly all of the atomics.
BLITRAY_FN void raise_to(uint32_t& most, uint32_t value) {
#ifdef __CUDA_ARCH__
    if (value > __ldcg(&most)) atomicMax(&most, value);
#else
    uint32_t known = __atomic_load_n(&most, __ATOMIC_RELAXED);
    while (value > known &&
           !__atomic_compare_exchange_n(&most, &known, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
#endif
}

}  // namespace blitray
