// Choices among what a model file offers.
#pragma once

#include <string>

namespace blitray {

// Each is a name or a number from 0. Empty: the file's default.
struct ImportOptions {
    std::string scene;    // of a glTF file's scenes
    std::string variant;  // of its material variants

    auto operator<=>(const ImportOptions&) const = default;
};

}  // namespace blitray
