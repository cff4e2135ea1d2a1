// Choices among what a model file offers.
#pragma once

#include <string>

namespace blitray {

// Empty: the file's default.
struct ImportOptions {
    std::string scene;     // of a glTF file's scenes, by name or number
    std::string variant;   // of its material variants
    std::string define{};  // lines of name=value, for a Mitsuba file

    auto operator<=>(const ImportOptions&) const = default;
};

}  // namespace blitray
