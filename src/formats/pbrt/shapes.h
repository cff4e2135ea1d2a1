// pbrt's shapes.
#pragma once

#include "formats/foreign/assembly.h"

namespace blitray {

struct PbrtShape {
    const std::string& type;
    const Parameters& parameters;
    const std::filesystem::path& folder;
    bool reversed;  // faces the other way
    bool textured;
};

// Sets the node's shape, and returns the transform that it needs within pbrt's. An unsupported shape leaves a group.
glm::dmat4 read_pbrt_shape(const PbrtShape& shape, Assembly& assembly, Node& node);

}  // namespace blitray
