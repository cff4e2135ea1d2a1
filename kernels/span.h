// Typed views of a device's memory.
#pragma once

#include <cstdio>
#include <type_traits>

#include "kernels/math.h"

namespace blitray {

class DeviceMemory;

// Only DeviceMemory and OnHost can make one from a pointer, so handing host memory to a kernel does not compile.
// With BLITRAY_CHECKED every access is bounds-checked, on the GPU too.
template <class T>
class DeviceSpan {
public:
    DeviceSpan() = default;

    // Adds const, as a pointer does.
    template <class U, class = std::enable_if_t<std::is_same_v<const U, T>>>
    BLITRAY_FN DeviceSpan(const DeviceSpan<U>& other) : data_(other.data_), size_(other.size_) {}

    BLITRAY_FN T& operator[](size_t index) const {
        check(index + 1);
        T* element = data_ + index;
#ifdef __CUDA_ARCH__
        __builtin_assume(__isGlobal(element));
#endif
        return *element;
    }

    BLITRAY_FN size_t size() const { return size_; }
    BLITRAY_FN bool empty() const { return size_ == 0; }

    BLITRAY_FN DeviceSpan subspan(size_t first, size_t count) const {
        check(first + count);
        return {data_ + first, count};
    }

    // The same bytes as elements of another type.
    template <class U>
    BLITRAY_FN DeviceSpan<U> as() const {
        return {reinterpret_cast<U*>(data_), size_ * sizeof(T) / sizeof(U)};
    }

private:
    friend class DeviceMemory;
    friend struct OnHost;
    template <class>
    friend class DeviceSpan;

    BLITRAY_FN DeviceSpan(T* data, size_t size) : data_(data), size_(size) {}

    BLITRAY_FN void check([[maybe_unused]] size_t end) const {
#ifdef BLITRAY_CHECKED
        if (end <= size_) return;
        printf("blitray: access to element %llu of %llu\n", end - 1ULL, size_ + 0ULL);
#ifdef __CUDA_ARCH__
        __trap();
#else
        fflush(stdout);
        __builtin_trap();
#endif
#endif
    }

    T* data_ = nullptr;
    size_t size_ = 0;
};

// For kernel code that the host calls itself.
struct OnHost {
    template <class Array>
    static DeviceSpan<const typename Array::value_type> span(const Array& values) {
        return {values.data(), values.size()};
    }
};

// Copies a struct out of device memory 16 bytes at a time. Left alone, the GPU compiler fetches narrow fields
// one by one.
#ifndef __CUDACC__
template <class T>
const T& fetch(const T& source) {
    return source;
}
#else
template <class T>
BLITRAY_FN T fetch(const T& source) {
#ifdef __CUDA_ARCH__
    static_assert(alignof(T) == 16);
    uint4 words[sizeof(T) / 16];
    BLITRAY_UNROLL
    for (size_t i = 0; i < sizeof(T) / 16; ++i) words[i] = __ldg(reinterpret_cast<const uint4*>(&source) + i);
    T copy;
    memcpy(&copy, words, sizeof copy);
    return copy;
#else
    return source;
#endif
}
#endif

}  // namespace blitray
