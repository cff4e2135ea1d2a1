// A sparse grid of numbers or colours, already as a device holds it.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "scene/budget.h"
#include "scene/image.h"

namespace blitray {

constexpr int kMaxGridSide = 16384;

struct Grid {
    std::shared_ptr<const Bytes> bytes;
    glm::dmat4 to_space;  // from its voxels as they are stored
    vec3 low, high;       // among those
    glm::uvec3 blocks;
    uint32_t channels;
    glm::ivec3 dense_size;  // as in BricksHeader
    float most;

    // `matrix` takes its space to a collider's. A dense grid is even in its outer half voxel, unless it `fades`.
    GridRef reference(uint32_t buffer, const glm::dmat4& matrix, bool fades) const;
};

// From the bytes of a .bricks file. A voxel that is not finite becomes zero. Throws at `source`.
Grid make_grid(std::span<const uint8_t> bricks, const Location& source, Budget& budget);

// Its voxels, x first, are the middles of equal cells that fill the box.
Grid make_dense_grid(glm::ivec3 size, uint32_t channels, vec3 low, vec3 high,
                     const std::function<float(size_t voxel, uint32_t channel)>& value_of, const Location& source,
                     Budget& budget);

Bytes bricks_of(const Grid& grid);

}  // namespace blitray
