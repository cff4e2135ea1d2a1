// Stanford PLY, as text or binary.
#pragma once

#include "scene/scene.h"

namespace blitray {

// The bytes may be gzipped.
Mesh parse_ply(const Bytes& bytes, const std::string& file, Warnings& warnings);

Scene import_ply(const std::filesystem::path& file, Warnings& warnings);

}  // namespace blitray
