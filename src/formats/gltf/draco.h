// KHR_draco_mesh_compression.
#pragma once

#include "formats/gltf/document.h"

namespace blitray {

struct DracoPrimitive {
    std::map<std::string, Elements<float>> attributes;
    std::vector<uint32_t> indices;
};

DracoPrimitive decode_draco(GltfDocument& document, const Json& primitive, const Json& extension);

}  // namespace blitray
