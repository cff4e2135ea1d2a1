// What every function of the C interface does: check its arguments, and turn exceptions into a status.
#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>

#include <blitray/blitray.h>

#include "scene/error.h"

namespace blitray {

class Cancelled : public Error {
public:
    Cancelled() : Error("the render was cancelled") {}
};

// `bad_input` is the status of an error that is neither the memory's nor the device's.
blitray_status guarded(const char* function, const std::function<void(Warnings&)>& body,
                       blitray_status bad_input = BLITRAY_BAD_ARGUMENT) noexcept;

// For a bad argument where `bad_input` is another status.
class BadArgument : public Error {
public:
    using Error::Error;
};

template <class T>
T* non_null(T* pointer, const char* name) {
    if (pointer == nullptr) throw BadArgument(std::string(name) + " is null");
    return pointer;
}

template <class T>
void put_if_wanted(T* place, T value) {
    if (place != nullptr) *place = value;
}

// Throws for null, unless there are no elements, and for a GPU's memory.
void require_host_array(const void* pointer, size_t count, const char* name);

bool is_device_memory(blitray_memory memory);
void require_alignment(const void* pointer, size_t alignment, const char* name);
void require_index(int64_t index, int64_t count, const char* list);
void require_range(int32_t first, int32_t count, int32_t length, bool may_append);

// Handles are numbers that are never used twice, so a destroyed one, or one of another kind, is refused. A call keeps
// its object alive.
uintptr_t next_handle();

template <class Handle, class Object>
class Handles {
public:
    explicit Handles(const char* name) : name_(name) {}

    Handle* add(std::shared_ptr<Object> object) {
        auto* handle = reinterpret_cast<Handle*>(next_handle());  // NOLINT(performance-no-int-to-ptr)
        const std::lock_guard lock(mutex_);
        objects_[handle] = std::move(object);
        return handle;
    }

    std::shared_ptr<Object> at(const Handle* handle) {
        const std::lock_guard lock(mutex_);
        const auto found = objects_.find(non_null(handle, name_));
        if (found == objects_.end()) throw BadArgument(std::string(name_) + " has been destroyed, or never was one");
        return found->second;
    }

    // Returned, so that it ends outside the lock.
    std::shared_ptr<Object> remove(const Handle* handle) {
        const std::lock_guard lock(mutex_);
        const auto node = objects_.extract(handle);
        return node ? node.mapped() : nullptr;
    }

private:
    const char* name_;
    std::mutex mutex_;
    std::unordered_map<const Handle*, std::shared_ptr<Object>> objects_;
};

}  // namespace blitray
