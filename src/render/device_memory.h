// A device's memory, and arrays that live in it.
#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "kernels/span.h"

namespace blitray {

template <class T>
class DeviceArray;

class DeviceMemory {
public:
    DeviceMemory() = default;
    DeviceMemory(const DeviceMemory&) = delete;
    DeviceMemory& operator=(const DeviceMemory&) = delete;
    virtual ~DeviceMemory() = default;

    size_t bytes_in_use() const { return bytes_in_use_; }
    size_t peak_bytes() const { return peak_bytes_; }

    // What can still be allocated.
    size_t free_bytes() const { return std::min(query_free_bytes(), limit_ - std::min(limit_, bytes_in_use_)); }

    // Makes the device count as no larger than this.
    void limit_memory(size_t bytes) { limit_ = bytes; }

protected:
    virtual size_t query_free_bytes() const = 0;
    virtual void* allocate(size_t bytes) = 0;
    virtual void release(void* pointer) noexcept = 0;
    virtual void copy(void* to, const void* from, size_t bytes) = 0;
    virtual void fill_zero(void* pointer, size_t bytes) = 0;

private:
    template <class>
    friend class DeviceArray;

    template <class T>
    DeviceSpan<T> allocate_span(size_t count) {
        if (count == 0) return {};
        const DeviceSpan<T> span(static_cast<T*>(allocate(count * sizeof(T))), count);
        bytes_in_use_ += count * sizeof(T);
        peak_bytes_ = std::max(peak_bytes_, bytes_in_use_);
        return span;
    }

    template <class T>
    void release_span(DeviceSpan<T> span) {
        release(span.data_);
        bytes_in_use_ -= span.size() * sizeof(T);
    }

    template <class T>
    static T* address(DeviceSpan<T> span) {
        return span.data_;
    }

    size_t bytes_in_use_ = 0;
    size_t peak_bytes_ = 0;
    size_t limit_ = SIZE_MAX;
};

// Owns one allocation. The device outlives it.
template <class T>
class DeviceArray {
public:
    static_assert(std::is_trivially_copyable_v<T>);

    DeviceArray() = default;
    // The elements are not initialised.
    DeviceArray(DeviceMemory& memory, size_t count) : memory_(&memory), span_(memory.allocate_span<T>(count)) {}
    DeviceArray(DeviceMemory& memory, std::span<const T> values) : DeviceArray(memory, values.size()) {
        if (!values.empty()) memory.copy(address(), values.data(), values.size_bytes());
    }
    DeviceArray(DeviceArray&& other) noexcept : memory_(other.memory_), span_(std::exchange(other.span_, {})) {}
    DeviceArray& operator=(DeviceArray&& other) noexcept {
        std::swap(memory_, other.memory_);
        std::swap(span_, other.span_);
        return *this;
    }
    ~DeviceArray() {
        if (!span_.empty()) memory_->release_span(span_);
    }

    DeviceSpan<T> span() const { return span_; }
    size_t size() const { return span_.size(); }

    // In the device's address space.
    T* address() const { return DeviceMemory::address(span_); }

    void fill_zero() {
        if (!span_.empty()) memory_->fill_zero(address(), size() * sizeof(T));
    }

    std::vector<T> download() const {
        std::vector<T> values(size());
        if (!span_.empty()) memory_->copy(values.data(), address(), size() * sizeof(T));
        return values;
    }

private:
    DeviceMemory* memory_ = nullptr;
    DeviceSpan<T> span_;
};

// Owns arrays of several types, which are freed together.
class DeviceArena {
public:
    explicit DeviceArena(DeviceMemory& memory) : memory_(&memory) {}

    template <class T>
    DeviceSpan<T> allocate(size_t count) {
        return arrays_.emplace_back(*memory_, count * sizeof(T)).span().template as<T>();
    }

    template <class T>
    DeviceSpan<const T> upload(std::span<const T> values) {
        const std::span bytes(reinterpret_cast<const uint8_t*>(values.data()), values.size_bytes());
        return arrays_.emplace_back(*memory_, bytes).span().template as<const T>();
    }

    void clear() { arrays_.clear(); }

private:
    DeviceMemory* memory_;
    std::vector<DeviceArray<uint8_t>> arrays_;
};

}  // namespace blitray
