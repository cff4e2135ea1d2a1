// Stanford PLY, as text or binary.
#pragma once

#include "formats/loading.h"
#include "scene/scene.h"

namespace blitray {

// The bytes may be gzipped.
Mesh parse_ply(const Bytes& bytes, const std::string& file, Loading& loading);

struct TexturedPly {
    Mesh mesh;
    std::vector<Named> textures;              // files, as MeshLab's comments name them
    std::vector<uint32_t> triangle_textures;  // which of them; empty unless the faces say
};

TexturedPly parse_textured_ply(std::string_view data, const std::string& file, Loading& loading);

// Binary, with every attribute that the mesh has.
std::string encode_ply(const Mesh& mesh);

Scene import_ply(const std::filesystem::path& file, Loading& loading);

}  // namespace blitray
