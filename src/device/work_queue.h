// Work that a device does in order while the host goes on. On the CPU each call does it at once.
#pragma once

#include "device/device_memory.h"
#include "kernels/batch/jobs.h"

namespace blitray {

// A cudaStream_t. It means nothing to the CPU.
using Stream = void*;

class WorkQueue {
public:
    WorkQueue() = default;
    WorkQueue(const WorkQueue&) = delete;
    WorkQueue& operator=(const WorkQueue&) = delete;
    virtual ~WorkQueue() = default;

    // Later work goes to the caller's stream, and still follows what was queued before the last `mark`.
    virtual void use(Stream /*stream*/) {}
    virtual void mark() {}

    // Later work waits for what another stream has been given so far.
    virtual void follow(Stream /*other*/) {}

    // Another stream waits for what was queued before the last `mark`.
    virtual void lead(Stream /*other*/) {}

    // For what was queued before the last `mark`.
    virtual void wait_for_mark() {}
    void finish() {
        mark();
        wait_for_mark();
    }

    virtual void run(const ItemJob& job, size_t count) = 0;

    // `all` has the colliders and trees of all the views' worlds.
    virtual void run(const ViewsJob& job, const SceneView& all) = 0;

    // What it holds of the device's memory.
    virtual size_t bytes() const { return 0; }

    // The host's bytes have been taken when this returns.
    template <class T>
    void write(DeviceSpan<T> to, const void* from) {
        if (!to.empty()) copy_bytes(DeviceMemory::address(to), from, to.size() * sizeof(T));
    }

    template <class T>
    void copy(DeviceSpan<T> to, DeviceSpan<const std::type_identity_t<T>> from) {
        write(to.subspan(0, from.size()), DeviceMemory::address(from));
    }

    template <class T>
    void zero(DeviceSpan<T> span) {
        if (!span.empty()) zero_bytes(DeviceMemory::address(span), span.size() * sizeof(T));
    }

private:
    virtual void copy_bytes(void* to, const void* from, size_t bytes) = 0;
    virtual void zero_bytes(void* to, size_t bytes) = 0;
};

}  // namespace blitray
