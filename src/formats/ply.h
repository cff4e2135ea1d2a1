// Stanford PLY, as text or binary.
#pragma once

#include "formats/loading.h"
#include "scene/scene.h"

namespace blitray {

// The bytes may be gzipped.
Mesh parse_ply(const Bytes& bytes, const std::string& file, Loading& loading);

// Binary, with every attribute that the mesh has.
std::string encode_ply(const Mesh& mesh);

Scene import_ply(const std::filesystem::path& file, Loading& loading);

}  // namespace blitray
