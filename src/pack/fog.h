// The sphere that fog fills, which by default follows the scene's bounds.
#pragma once

#include <span>

#include "kernels/scene_view.h"
#include "scene/hierarchy.h"

namespace blitray {

class FogPacker {
public:
    // Looks only at the `edited` nodes, unless it has been reset or there has been no fog.
    Fog pack(const Scene& scene, const std::vector<Placement>& placements, std::span<const Index> edited);

private:
    NodeBounds finder_;
    std::vector<Bounds> nodes_;
    Bounds all_;
};

}  // namespace blitray
