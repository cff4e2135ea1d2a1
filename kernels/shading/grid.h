// Reading a sparse grid of voxels. structs.h has its layout.
#pragma once

#include "kernels/geometry/transform.h"
#include "kernels/scene_view.h"

namespace blitray {

constexpr uint32_t kVoxelsAcrossBrick = kBrickSide + 1;

// The grid's cells at one voxel.
class GridPlace {
public:
    // Rounding may have put the point a little outside.
    BLITRAY_FN GridPlace(const SceneView& scene, const GridRef& grid, vec3 point)
        : words_(scene.texel_buffers[grid.buffer].as<const float>()) {
        const glm::uvec3 blocks(grid.blocks[0], grid.blocks[1], grid.blocks[2]);
        const vec3 last = vec3(blocks * uint32_t{kBlockSide} - 1U);
        voxel_ = glm::uvec3(vec3(clamp(point.x, 0, last.x), clamp(point.y, 0, last.y), clamp(point.z, 0, last.z)));
        const glm::uvec3 at = voxel_ / uint32_t{kBlockSide};
        block_ = cell(0, (at.z * blocks.y + at.y) * blocks.x + at.x);
    }

    BLITRAY_FN glm::uvec3 voxel() const { return voxel_; }
    BLITRAY_FN GridCell block() const { return block_; }

    BLITRAY_FN GridCell brick() const {
        const glm::uvec3 at = voxel_ / uint32_t{kBrickSide} % uint32_t{kBrickSide};
        return block_.start == 0 ? block_ : cell(block_.start, (at.z * kBrickSide + at.y) * kBrickSide + at.x);
    }

    // Trilinear, from this voxel to the next.
    BLITRAY_FN vec3 value(vec3 point, uint32_t channels) const {
        const GridCell own = brick();
        if (own.start == 0) return vec3(own.most);
        constexpr uint32_t kRow = kVoxelsAcrossBrick;
        const glm::uvec3 at = voxel_ % uint32_t{kBrickSide};
        const vec3 share = point - vec3(voxel_);
        const auto channel = [&](uint32_t c) {
            const auto voxels =
                words_.subspan(own.start + ((c * kRow + at.z) * kRow + at.y) * kRow + at.x, kRow * kRow + kRow + 2);
            const auto row = [&](uint32_t i) { return blend(voxels[i], voxels[i + 1], share.x); };
            const auto layer = [&](uint32_t i) { return blend(row(i), row(i + kRow), share.y); };
            return blend(layer(0), layer(kRow * kRow), share.z);
        };
        return channels == 1 ? vec3(channel(0)) : vec3(channel(0), channel(1), channel(2));
    }

private:
    BLITRAY_FN GridCell cell(uint32_t table, uint32_t index) const {
        return words_.as<const GridCell>()[table / 2 + index];
    }

    DeviceSpan<const float> words_;
    glm::uvec3 voxel_;
    GridCell block_;
};

// At a point between its `low` and `high`.
BLITRAY_FN vec3 grid_value_within(const SceneView& scene, const GridRef& grid, vec3 point) {
    point = glm::clamp(point, to_vec3(grid.low) + grid.rim, to_vec3(grid.high) - grid.rim);
    return GridPlace(scene, grid, point).value(point, grid.channels);
}

BLITRAY_COLD_FN vec3 grid_value(const SceneView& scene, const GridRef& grid, vec3 own_point) {
    const vec3 point = transform_point(grid.to_voxels, own_point);
    const bool is_inside =
        all(greaterThanEqual(point, to_vec3(grid.low))) && all(lessThanEqual(point, to_vec3(grid.high)));
    return is_inside ? grid_value_within(scene, grid, point) : vec3(0);
}

BLITRAY_FN const GridRef& grid_at(const SceneView& scene, uint32_t word) {
    return scene.graph_words.subspan(word, sizeof(GridRef) / sizeof(Float4)).as<const GridRef>()[0];
}

}  // namespace blitray
