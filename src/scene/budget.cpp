#include "scene/budget.h"

#include <fmt/format.h>

#include "scene/host_memory.h"
#include "scene/scene.h"

namespace blitray {

void require_within_limits(const Cost& cost, const Location& where) {
    const auto check = [&](double amount, double limit, std::string_view unit) {
        if (amount <= limit) return;
        throw OverBudget(where, fmt::format("this takes the scene past its limit of {} {}",
                                            with_commas(static_cast<uint64_t>(limit)), unit));
    };
    check(cost.nodes, kSceneLimits.nodes, "nodes");
    check(cost.triangles, kSceneLimits.triangles, "triangles");
    check(cost.bytes, kSceneLimits.bytes, "decoded bytes");
}

void require_host_memory(const Cost& cost, const Location& where) {
    constexpr size_t kLeastWorthAsking = size_t{16} << 20;
    const auto needed =
        static_cast<size_t>(cost.nodes * sizeof(Node) + cost.triangles * sizeof(glm::uvec3) + cost.bytes);
    if (needed < kLeastWorthAsking) return;
    const size_t free = free_host_bytes();
    if (needed <= free) return;
    throw OverBudget(where,
                     fmt::format("this needs {} of memory, and the limit of what is free for this process is {}",
                                 format_bytes(needed), format_bytes(free)),
                     Fault::memory);
}

void Budget::spend(const Cost& cost, const Location& where) {
    count(cost, where);
    require_host_memory(cost, where);
}

void Budget::count(const Cost& cost, const Location& where) {
    if (whole_ != nullptr) whole_->count(cost, where);
    const std::lock_guard lock(mutex_);
    require_within_limits(spent_ += cost, where);
}

void Budget::foresee(const Cost& cost, const Location& where) const {
    if (whole_ != nullptr) return whole_->foresee(cost, where);
    require_within_limits(spent() + cost, where);
    require_host_memory(cost, where);
}

Cost Budget::spent() const {
    const std::lock_guard lock(mutex_);
    return spent_;
}

}  // namespace blitray
