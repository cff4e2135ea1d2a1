#include "pack/changes.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace blitray {

std::span<const ByteRange> PackChanges::of(const void* array) const {
    const auto found = ranges_.find(array);
    return found == ranges_.end() ? std::span<const ByteRange>() : found->second;
}

void PackChanges::compare(const void* array, std::span<const std::byte> before, std::span<const std::byte> after) {
    constexpr size_t kWord = 16;
    // Each copy has a fixed cost, so beyond this many the last one takes in all the rest.
    constexpr size_t kMostRanges = 64;
    const size_t shared = std::min(before.size(), after.size());
    const bool same_start = shared == 0 || memcmp(before.data(), after.data(), shared) == 0;
    if (same_start && before.size() == after.size()) return;
    affects_picture = true;
    std::vector<ByteRange>& ranges = ranges_[array];
    for (size_t at = 0; at < shared && !same_start; at += kWord) {
        const size_t end = std::min(at + kWord, shared);
        if (memcmp(&before[at], &after[at], end - at) == 0) continue;
        if (!ranges.empty() && ranges.back().first <= at && (ranges.back().end >= at || ranges.size() >= kMostRanges)) {
            ranges.back().end = std::max(ranges.back().end, end);
        } else {
            ranges.push_back({at, end});
        }
    }
    if (after.size() > shared) ranges.push_back({shared, SIZE_MAX});
}

}  // namespace blitray
