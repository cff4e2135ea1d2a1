// A packed scene in a device's memory.
#pragma once

#include "pack/packed_scene.h"
#include "render/device.h"

namespace blitray {

struct MemoryUse {
    std::string name;
    size_t bytes;
};

// What each buffer of the scene takes on a device.
std::vector<MemoryUse> memory_uses(const PackedScene& packed);

class DeviceScene {
public:
    DeviceScene(DeviceMemory& memory, const PackedScene& packed);

    const SceneView& view() const { return view_; }

private:
    DeviceArena arrays_;
    std::vector<DeviceArray<uint8_t>> texel_buffers_;
    SceneView view_;
};

}  // namespace blitray
