// For counters that many threads share, on either device.
#pragma once

#include <type_traits>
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

using AtomicWord = unsigned long long;  // NOLINT(google-runtime-int): the type that CUDA's atomics take

// Returns what was there before.
BLITRAY_FN AtomicWord set_if_zero(AtomicWord& word, AtomicWord value) {
#ifdef __CUDA_ARCH__
    return atomicCAS(&word, 0, value);
#else
    AtomicWord known = 0;
    __atomic_compare_exchange_n(&word, &known, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return known;
#endif
}

// Returns what was there before. Looking first spares nearly all of the atomics.
template <class T>
BLITRAY_FN T raise_to(T& most, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
    const T known = __ldcg(&most);
    return value > known ? atomicMax(&most, value) : known;
#else
    T known = __atomic_load_n(&most, __ATOMIC_RELAXED);
    while (value > known &&
           !__atomic_compare_exchange_n(&most, &known, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    return known;
#endif
}

}  // namespace blitray
