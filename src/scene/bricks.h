// Voxels on their way to or from a file, as docs/volumes.md has a .bricks file: a header, and then bricks in any order.
#pragma once

#include <array>
#include <cstdint>

namespace blitray {

struct BricksHeader {
    std::array<char, 8> magic{'B', 'L', 'I', 'T', 'G', 'R', 'I', 'D'};
    uint32_t version = 1;
    uint32_t channels = 1;
    std::array<double, 12> to_space{};    // 3 x 4, row by row, from the voxels, which are at whole numbers
    std::array<int32_t, 3> dense_size{};  // of a grid that fills a box from voxel 0 on; otherwise zeros
    uint32_t brick_count = 0;
};
static_assert(sizeof(BricksHeader) == 128);

// A brick is one of these, which counts in bricks, and then as many channels as the header says.
using BrickPlace = std::array<int32_t, 3>;
using BrickChannel = std::array<float, 512>;  // [z][y][x]

inline size_t brick_bytes(uint32_t channels) { return sizeof(BrickPlace) + channels * sizeof(BrickChannel); }

}  // namespace blitray
