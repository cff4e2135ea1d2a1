// The limits on what the files of one scene may ask for, however they multiply it.
#pragma once

#include <mutex>

#include "scene/error.h"
#include "scene/mesh.h"

namespace blitray {

// In doubles, since the product of two counts from a file can overflow any integer.
struct Cost {
    double nodes = 0;      // with every instance, light and camera
    double triangles = 0;  // with each mesh counted once
    double bytes = 0;      // of files, and of what is decoded, inflated or generated from them

    static Cost of_nodes(size_t count) { return {static_cast<double>(count), 0, 0}; }
    static Cost of_triangles(size_t count) { return {0, static_cast<double>(count), 0}; }
    static Cost of_bytes(size_t count) { return {0, 0, static_cast<double>(count)}; }

    Cost operator+(const Cost& other) const {
        return {nodes + other.nodes, triangles + other.triangles, bytes + other.bytes};
    }
    Cost operator*(size_t times) const {
        const auto factor = static_cast<double>(times);
        return {nodes * factor, triangles * factor, bytes * factor};
    }
    Cost& operator+=(const Cost& other) { return *this = *this + other; }
};

constexpr Cost kSceneLimits{0x1p24, kMaxTriangles, 0x1p37};

// Unlike damage to one asset, this ends a load.
class OverBudget : public Error {
public:
    using Error::Error;
};

// These throw OverBudget at `where`, and name the limit.
void require_within_limits(const Cost& cost, const Location& where);
void require_host_memory(const Cost& cost, const Location& where);

// Safe to share between threads.
class Budget {
public:
    // What is spent here is spent from `whole` too.
    explicit Budget(Budget* whole = nullptr) : whole_(whole) {}

    // Before the memory is taken. Throws if the sum passes a limit, or if the process has no room for this much.
    void spend(const Cost& cost, const Location& where);

    // For what is in memory already.
    void count(const Cost& cost, const Location& where);

    // Throws as `spend` would, for what is about to be spent in small pieces.
    void foresee(const Cost& cost, const Location& where) const;

    Cost spent() const;

private:
    Budget* whole_;
    Cost spent_;
    mutable std::mutex mutex_;
};

}  // namespace blitray
