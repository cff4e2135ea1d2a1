// A device's memory, and arrays that live in it.
#pragma once

#include <algorithm>
#include <span>
#include <string>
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

    // All that has been copied from the host.
    size_t uploaded_bytes() const { return uploaded_bytes_; }

    // As many as both have.
    template <class T>
    void write(DeviceSpan<T> to, std::span<const T> from) {
        const size_t bytes = std::min(to.size(), from.size()) * sizeof(T);
        if (bytes > 0) copy(to.data_, from.data(), bytes);
        uploaded_bytes_ += bytes;
    }

    template <class T>
    void copy_within(DeviceSpan<T> to, DeviceSpan<const std::type_identity_t<T>> from) {
        if (!from.empty()) copy(to.subspan(0, from.size()).data_, from.data_, from.size() * sizeof(T));
    }

    template <class T>
    std::vector<std::remove_const_t<T>> read(DeviceSpan<T> from) {
        std::vector<std::remove_const_t<T>> values(from.size());
        if (!from.empty()) copy(values.data(), from.data_, from.size() * sizeof(T));
        return values;
    }

    template <class T>
    void read_into(void* to, DeviceSpan<T> from) {
        if (!from.empty()) copy(to, from.data_, from.size() * sizeof(T));
    }

    // Memory that somebody else has allocated on this device. Throws, with its `name`, if it is anything else.
    template <class T>
    DeviceSpan<T> borrow(T* pointer, size_t count, const std::string& name) {
        if (count > 0) prepare_to_borrow(pointer, count * sizeof(T), name);
        return {pointer, count};
    }

    // The same for a queue, which needs no waiting. On the CPU it takes the host's memory.
    template <class T>
    DeviceSpan<T> borrow_in_order(T* pointer, size_t count, const std::string& name) {
        if (count > 0) require_own(pointer, count * sizeof(T), name);
        return {pointer, count};
    }

    template <class T>
    void zero(DeviceSpan<T> span) {
        if (!span.empty()) fill_zero(span.data_, span.size() * sizeof(T));
    }

    // In the device's address space.
    template <class T>
    static T* address(DeviceSpan<T> span) {
        return span.data_;
    }

protected:
    virtual size_t query_free_bytes() const = 0;
    virtual void require_own(const void* pointer, size_t bytes, const std::string& name) = 0;
    virtual void prepare_to_borrow(const void* pointer, size_t bytes, const std::string& name) = 0;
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

    size_t uploaded_bytes_ = 0;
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
        memory.write(span_, values);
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

    size_t bytes() const { return size() * sizeof(T); }

    // The first `count` elements. If there are fewer, it is allocated anew, and its contents are lost.
    DeviceSpan<T> at_least(DeviceMemory& memory, size_t count) {
        if (count > size()) {
            *this = {};
            *this = {memory, count};
        }
        return span_.subspan(0, count);
    }

    std::vector<T> download() const { return span_.empty() ? std::vector<T>() : memory_->read(span_); }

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

    void clear() { arrays_.clear(); }

private:
    DeviceMemory* memory_;
    std::vector<DeviceArray<uint8_t>> arrays_;
};

}  // namespace blitray
