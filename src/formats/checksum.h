// CRC-32s of values, arrays and meshes. Checkpoints and parts hold them, so they never change.
#pragma once

#include <span>

#include "scene/mesh.h"

namespace blitray {

uint32_t checksum(uint32_t so_far, std::span<const std::byte> bytes);

// For values without padding.
template <class... T>
void mix(uint32_t& sum, const T&... values) {
    ((sum = checksum(sum, std::as_bytes(std::span(&values, 1)))), ...);
}

template <class... Array>
void mix_arrays(uint32_t& sum, const Array&... arrays) {
    ((mix(sum, uint64_t{arrays.size()}), sum = checksum(sum, std::as_bytes(std::span(arrays)))), ...);
}

// A mesh's checksum goes on from that of its vertices.
uint32_t vertex_checksum(const Mesh& mesh);
uint32_t mesh_checksum(uint32_t of_vertices, const std::vector<glm::uvec3>& triangles);

}  // namespace blitray
