#include "formats/foreign/includes.h"

#include <algorithm>

#include <fmt/format.h>

#include "formats/files.h"

namespace blitray {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxIncludeDepth = 64;
constexpr size_t kMaxIncludes = 20000;

fs::path real_path(const fs::path& file) {
    std::error_code ignored;
    return fs::weakly_canonical(file, ignored);
}

[[noreturn]] void refuse_includes(const Location& where) {
    throw OverBudget(where, fmt::format("this takes the scene past its limit: a scene may include {} files, {} deep",
                                        with_commas(kMaxIncludes), kMaxIncludeDepth));
}

}  // namespace

IncludeStack::Total IncludeStack::total_of(const fs::path& file, size_t depth) {
    const auto [entry, is_new] = totals_.try_emplace(real_path(file));
    if (!is_new || depth == kMaxIncludeDepth) return entry->second;
    FileOutline outline;
    try {
        outline = skim_(file);
    } catch (const Error&) {
        return {};  // reading it in its turn will say what is wrong
    }
    Total total{1, Cost::of_nodes(outline.nodes) + Cost::of_bytes(stamp_of(file).size)};
    for (const fs::path& included : outline.includes) {
        const Total part = total_of(included, depth + 1);
        total = {total.files + part.files, total.cost + part.cost};
    }
    return entry->second = total;
}

void IncludeStack::enter(const fs::path& file, const Location& wanted_at) {
    const fs::path real = real_path(file);
    if (std::ranges::count(open_, real) > 0) throw Error(wanted_at, fmt::format("'{}' includes itself", file.string()));
    if (open_.size() == kMaxIncludeDepth || ++times_entered_ > kMaxIncludes) refuse_includes(wanted_at);
    if (first_.empty()) first_ = file;
    if (!entered_.insert(real).second && totals_.empty()) {
        const Total total = total_of(first_, 0);
        if (total.files > kMaxIncludes) refuse_includes({first_.string()});
        require_within_limits(total.cost, {first_.string()});
    }
    open_.push_back(real);
}

}  // namespace blitray
