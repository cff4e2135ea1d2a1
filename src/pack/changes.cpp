#include "pack/changes.h"

#include <cstring>

namespace blitray {
namespace {

// Each copy to a device has a fixed cost.
constexpr size_t kMostRanges = 64;

// Joins those that are at most `gap` bytes apart. They are sorted.
void join_ranges(std::vector<ByteRange>& ranges, size_t gap) {
    std::vector<ByteRange> joined;
    for (const ByteRange& range : ranges) {
        if (!joined.empty() && range.first - std::min(range.first, gap) <= joined.back().end) {
            joined.back().end = std::max(joined.back().end, range.end);
        } else {
            joined.push_back(range);
        }
    }
    ranges = std::move(joined);
}

void simplify(std::vector<ByteRange>& ranges) {
    std::ranges::sort(ranges, {}, &ByteRange::first);
    join_ranges(ranges, 0);
    for (size_t gap = 64; ranges.size() > kMostRanges; gap *= 2) join_ranges(ranges, gap);
}

}  // namespace

std::vector<ByteRange> PackChanges::of(const void* array) const {
    const auto found = ranges_.find(array);
    std::vector<ByteRange> ranges = found == ranges_.end() ? std::vector<ByteRange>() : found->second;
    simplify(ranges);
    return ranges;
}

void PackChanges::compare(const void* array, size_t offset, std::span<const std::byte> before,
                          std::span<const std::byte> after) {
    constexpr size_t kWord = 16;
    const size_t shared = std::min(before.size(), after.size());
    const bool same_start = shared == 0 || memcmp(before.data(), after.data(), shared) == 0;
    if (same_start && before.size() == after.size()) return;
    affects_picture = true;
    std::vector<ByteRange>& ranges = ranges_[array];
    for (size_t at = 0; at < shared && !same_start; at += kWord) {
        const size_t size = std::min(kWord, shared - at);
        if (memcmp(&before[at], &after[at], size) == 0) continue;
        const ByteRange range{offset + at, offset + at + size};
        if (!ranges.empty() && ranges.back().first <= range.first && range.first <= ranges.back().end) {
            ranges.back().end = std::max(ranges.back().end, range.end);
        } else {
            ranges.push_back(range);
        }
        if (ranges.size() > 64 * kMostRanges) simplify(ranges);
    }
    if (after.size() > shared) ranges.push_back({offset + shared, SIZE_MAX});
}

}  // namespace blitray
