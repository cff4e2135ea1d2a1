// KHR_meshopt_compression, and EXT_meshopt_compression before it.
#pragma once

#include <span>

#include "formats/gltf/json.h"
#include "scene/budget.h"
#include "scene/image.h"

namespace blitray {

// `meshopt` is the extension's object in a buffer view.
Bytes decode_meshopt(const Json& meshopt, std::span<const uint8_t> packed, Budget& budget);

}  // namespace blitray
