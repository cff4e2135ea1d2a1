#include "scene/error.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace blitray {
namespace {

// Insertions, deletions, replacements and swaps of neighbours each count one.
size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<size_t> before(b.size() + 1);
    std::vector<size_t> previous(b.size() + 1);
    std::vector<size_t> current(b.size() + 1);
    std::iota(current.begin(), current.end(), size_t{0});
    for (size_t i = 1; i <= a.size(); ++i) {
        before.swap(previous);
        previous.swap(current);
        current[0] = i;
        for (size_t j = 1; j <= b.size(); ++j) {
            current[j] =
                std::min({previous[j] + 1, current[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                current[j] = std::min(current[j], before[j - 2] + 1);
            }
        }
    }
    return current.back();
}

}  // namespace

std::string location_prefix(const Location& location) {
    if (location.file.empty()) return "";
    if (location.line == 0) return location.file + ": ";
    if (location.column == 0) return fmt::format("{}:{}: ", location.file, location.line);
    return fmt::format("{}:{}:{}: ", location.file, location.line, location.column);
}

Error::Error(Location location, const std::string& cause, Fault fault)
    : std::runtime_error(location_prefix(location) + cause),
      location_(std::move(location)),
      cause_(cause),
      fault_(fault) {}

Error current_error() {
    try {
        throw;
    } catch (const Error& error) {
        return error;
    } catch (const std::bad_alloc&) {
        return Error("out of memory: lower --size, or use smaller textures or meshes", Fault::memory);
    } catch (const std::exception& error) {
        return Error(error.what(), Fault::other);
    }
}

Error current_error_at(const Location& where) {
    const Error error = current_error();
    return {error.location().file.empty() ? where : error.location(), error.cause(), error.fault()};
}

void Warnings::pass_on(Warning warning, const std::function<std::string()>& hint) {
    const std::lock_guard lock(mutex_);
    if (!receiver_ || !seen_.insert(warning.message).second) return;
    Tally& tally = tallies_[warning.kind];
    if (warning.left_out > 0 || tally.passed == warning.kind.most) {
        tally.left_out += warning.count();
        return;
    }
    ++tally.passed;
    tally.last = warning;
    if (hint) warning.message += hint();
    receiver_(warning);
}

void Warnings::sum_up() {
    const std::lock_guard lock(mutex_);
    for (auto& [kind, tally] : tallies_) {
        if (tally.left_out == 0) continue;
        const std::string message = fmt::format("{} more like \"{}\"", with_commas(tally.left_out), tally.last.message);
        receiver_(
            {{tally.last.location.file}, message, tally.last.asset_missing, kind, std::exchange(tally.left_out, 0)});
    }
}

std::string suggestion(std::string_view word, const std::vector<std::string_view>& candidates) {
    constexpr size_t kLongestCompared = 100;
    constexpr size_t kMostListed = 10;
    const std::string typed = lower_case(word.substr(0, kLongestCompared));
    const std::string_view* nearest = nullptr;
    size_t least = typed.size() / 3 + 2;
    for (const std::string_view& candidate : candidates) {
        const size_t distance = edit_distance(typed, lower_case(candidate.substr(0, kLongestCompared)));
        if (distance < least) {
            least = distance;
            nearest = &candidate;
        }
    }
    if (nearest != nullptr) return fmt::format("; did you mean '{}'?", *nearest);
    if (candidates.empty() || candidates.size() > kMostListed) return "";
    return fmt::format("; there {} '{}'", candidates.size() == 1 ? "is only" : "are", fmt::join(candidates, "', '"));
}

}  // namespace blitray
