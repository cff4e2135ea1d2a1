// For checks that no index in a device's arrays leads outside another.
#pragma once

#include <fmt/format.h>

#include "kernels/structs.h"
#include "pack/changes.h"
#include "scene/error.h"

namespace blitray {

// One element of one array.
struct CheckedElement {
    std::string_view array;
    size_t index;

    void require(bool condition, std::string_view field, int64_t value) const {
        if (!condition) throw Error(fmt::format("{}[{}].{} is {}, which is out of range", array, index, field, value));
    }
    void below(std::string_view field, int64_t value, size_t count) const {
        require(value >= 0 && static_cast<size_t>(value) < count, field, value);
    }
    void below_or_none(std::string_view field, int64_t value, size_t count) const {
        if (value != kNone) below(field, value, count);
    }
};

// With `changes`, only the elements that have changed.
template <class T, class Check>
void check_each(std::string_view name, const std::vector<T>& array, const PackChanges* changes, Check check) {
    for (const ByteRange& range : changes == nullptr ? std::vector<ByteRange>{{0, SIZE_MAX}} : changes->of(&array)) {
        for (size_t i = range.first / sizeof(T); i < array.size() && i * sizeof(T) < range.end; ++i)
            check(CheckedElement{name, i}, array[i]);
    }
}

}  // namespace blitray
