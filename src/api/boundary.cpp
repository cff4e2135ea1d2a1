#include "api/boundary.h"

#include <atomic>
#include <optional>

#include <fmt/format.h>
#include <tbb/global_control.h>

#include "device/cuda/cuda_driver.h"

namespace blitray {
namespace {

thread_local std::string last_error;
thread_local std::string last_warnings;

blitray_status status_of(const Error& error, blitray_status bad_input) {
    switch (error.fault()) {
        case Fault::input: return bad_input;
        case Fault::memory: return BLITRAY_OUT_OF_MEMORY;
        case Fault::device: return BLITRAY_DEVICE_ERROR;
        default: return BLITRAY_FAILED;
    }
}

blitray_status run_and_record(const char* function, const std::function<void(Warnings&)>& body,
                              blitray_status bad_input) {
    // Warnings may come from other threads, and a callback may make calls of its own.
    std::string heard;
    Warnings warnings(
        [&](const Warning& warning) { heard += location_prefix(warning.location) + warning.message + "\n"; });
    blitray_status status = BLITRAY_OK;
    const auto fail = [&](blitray_status with, const Error& error) {
        status = with;
        last_error = fmt::format("{}: {}", function, error.what());
    };
    try {
        body(warnings);
    } catch (const Cancelled& error) {
        fail(BLITRAY_CANCELLED, error);
    } catch (const BadArgument& error) {
        fail(BLITRAY_BAD_ARGUMENT, error);
    } catch (const std::exception&) {
        const Error error = current_error();
        fail(status_of(error, bad_input), error);
    }
    warnings.sum_up();
    last_warnings = std::move(heard);
    return status;
}

}  // namespace

blitray_status guarded(const char* function, const std::function<void(Warnings&)>& body,
                       blitray_status bad_input) noexcept {
    try {
        return run_and_record(function, body, bad_input);
    } catch (const std::bad_alloc&) {
        last_error = "out of memory";  // short enough to need none
        return BLITRAY_OUT_OF_MEMORY;
    } catch (...) {
        last_error = "unknown error";
        return BLITRAY_FAILED;
    }
}

void require_host_array(const void* pointer, size_t count, const char* name) {
    if (count > 0 && is_gpu_only_memory(non_null(pointer, name)))
        throw BadArgument(fmt::format("{} points to a GPU's memory, where the host's is expected", name));
}

bool is_device_memory(blitray_memory memory) {
    if (memory != BLITRAY_HOST && memory != BLITRAY_DEVICE)
        throw BadArgument(fmt::format("memory is {}, which is no blitray_memory", memory));
    return memory == BLITRAY_DEVICE;
}

void require_alignment(const void* pointer, size_t alignment, const char* name) {
    if (reinterpret_cast<uintptr_t>(pointer) % alignment != 0)
        throw BadArgument(fmt::format("{} is not aligned to {} bytes", name, alignment));
}

void require_index(int64_t index, int64_t count, const char* list) {
    if (index < 0 || index >= count)
        throw BadArgument(fmt::format("there is no {}[{}]: their number is {}", list, index, count));
}

void require_range(int32_t first, int32_t count, int32_t length, bool may_append) {
    if (first < 0 || count < 0 || first > length || count > (may_append ? INT32_MAX : length) - first) {
        throw Error(fmt::format("first is {} and count is {}, but the list's length is {}", first, count, length));
    }
}

uintptr_t next_handle() {
    static std::atomic<uintptr_t> next = 0xb117'0000'0000;
    return next += 16;
}

}  // namespace blitray

blitray_status blitray_set_threads(int32_t count) {
    return blitray::guarded(__func__, [&](blitray::Warnings&) {
        static std::mutex mutex;
        static auto& limit =
            *new std::optional<tbb::global_control>();  // never destroyed, as TBB may have gone by then
        if (count < 0) throw blitray::Error(fmt::format("count is {}", count));
        const std::lock_guard lock(mutex);
        limit.reset();
        if (count > 0) limit.emplace(tbb::global_control::max_allowed_parallelism, count);
    });
}

const char* blitray_version() { return BLITRAY_VERSION; }
const char* blitray_last_error() { return blitray::last_error.c_str(); }
const char* blitray_last_warnings() { return blitray::last_warnings.c_str(); }
