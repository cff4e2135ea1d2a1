// Elapsed time.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>

#include "scene/error.h"

namespace blitray {

inline double seconds_since(std::chrono::steady_clock::time_point start) {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Gives up `seconds` after it has first found that `is_asked` to.
inline GivesUp after_grace(double seconds, GivesUp is_asked) {
    using Clock = std::chrono::steady_clock;
    return [seconds, asks = std::move(is_asked), since = std::make_shared<std::atomic<Clock::time_point>>()] {
        if (since->load() == Clock::time_point() && asks()) *since = Clock::now();
        return since->load() != Clock::time_point() && seconds_since(*since) >= seconds;
    };
}

}  // namespace blitray
