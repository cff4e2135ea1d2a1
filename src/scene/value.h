// A value as a scene file or a flag gives it, before it is checked against its field.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "scene/error.h"

namespace blitray {

struct Assignment;

struct Value {
    using List = std::vector<Value>;
    using Table = std::vector<Assignment>;

    std::variant<bool, double, std::string, List, Table> data;
    Location location;

    template <class T>
    const T* as() const {
        return std::get_if<T>(&data);
    }
};

struct Assignment {
    std::string key;
    Location location;  // of the key
    Value value;
};

}  // namespace blitray
