// Which bytes of a packed scene a device has not seen yet.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace blitray {

struct ByteRange {
    size_t first;
    size_t end;  // may lie beyond the array's
};

// An array is known by its address, so it must stay where it is.
class PackChanges {
public:
    // Gives the array new contents, and notes where they differ.
    template <class T>
    void replace(std::vector<T>& array, std::vector<T> contents) {
        compare(&array, std::as_bytes(std::span(array)), std::as_bytes(std::span(contents)));
        array = std::move(contents);
    }

    // For an array that is too large to compare: all from this element on is new.
    template <class T>
    void note_from(const std::vector<T>& array, size_t first) {
        ranges_[&array].push_back({first * sizeof(T), SIZE_MAX});
        affects_picture = true;
    }

    std::span<const ByteRange> of(const void* array) const;

    // How many leading elements are as they were.
    template <class T>
    size_t unchanged(const std::vector<T>& array) const {
        size_t count = array.size();
        for (const ByteRange& range : of(&array)) count = std::min(count, range.first / sizeof(T));
        return count;
    }

    // Also set for what is not in an array.
    bool affects_picture = false;

private:
    void compare(const void* array, std::span<const std::byte> before, std::span<const std::byte> after);

    std::map<const void*, std::vector<ByteRange>> ranges_;
};

}  // namespace blitray
