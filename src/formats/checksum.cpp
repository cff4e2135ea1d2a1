#include "formats/checksum.h"

#include <zlib.h>

namespace blitray {

uint32_t checksum(uint32_t so_far, std::span<const std::byte> bytes) {
    return bytes.empty() ? so_far : crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

uint32_t vertex_checksum(const Mesh& mesh) {
    uint32_t sum = 0;
    for_each_fixed_attribute([&](const auto& attribute) { mix_arrays(sum, attribute); }, mesh);
    return sum;
}

uint32_t mesh_checksum(uint32_t of_vertices, const std::vector<glm::uvec3>& triangles) {
    mix_arrays(of_vertices, triangles);
    return of_vertices;
}

}  // namespace blitray
