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
        compare(&array, 0, std::as_bytes(std::span(array)), std::as_bytes(std::span(contents)));
        array = std::move(contents);
    }

    // The same for one element.
    template <class T>
    void set(std::vector<T>& array, size_t index, const T& value) {
        compare(&array, index * sizeof(T), std::as_bytes(std::span(&array[index], 1)),
                std::as_bytes(std::span(&value, 1)));
        array[index] = value;
    }

    // For an array that is too large to compare: all from this element on is new.
    template <class T>
    void note_from(const std::vector<T>& array, size_t first) {
        ranges_[&array].push_back({first * sizeof(T), SIZE_MAX});
        affects_picture = true;
    }

    // In order, and few enough to be copied one by one.
    std::vector<ByteRange> of(const void* array) const;

    // Whether the scene has been packed as a whole. If not, no collider has changed but those in `colliders`.
    bool is_repacked = false;
    std::vector<int32_t> colliders;

    // Also set for what is not in an array.
    bool affects_picture = false;

private:
    void compare(const void* array, size_t offset, std::span<const std::byte> before, std::span<const std::byte> after);

    std::map<const void*, std::vector<ByteRange>> ranges_;
};

// For structs without padding.
template <class T>
bool same_bytes(const T& a, const T& b) {
    return std::ranges::equal(std::as_bytes(std::span(&a, 1)), std::as_bytes(std::span(&b, 1)));
}

}  // namespace blitray
