// A packed scene and its trees in a device's memory.
#pragma once

#include "device/device.h"
#include "pack/packed_scene.h"

namespace blitray {

struct MemoryUse {
    std::string name;
    size_t bytes;
};

// All that a device needs of a scene.
struct BuiltScene {
    const PackedScene& packed;
    const Accelerator& accelerator;
};

// What each buffer of the scene takes on a device.
std::vector<MemoryUse> memory_uses(const BuiltScene& scene);

class DeviceScene {
public:
    // Builds the best trees.
    DeviceScene(DeviceMemory& memory, const PackedScene& packed);
    // Texel buffers that `earlier` holds already are shared with it.
    DeviceScene(DeviceMemory& memory, const BuiltScene& scene, const DeviceScene* earlier = nullptr);

    // Uploads what has changed in the scene that this was made from. If memory runs out, nothing is changed.
    void update(const BuiltScene& scene, const PackChanges& changes);

    // What has to be allocated for an update or, without `changes`, for a new DeviceScene beside this one.
    size_t bytes_to_add(const BuiltScene& scene, const PackChanges* changes) const;

    const SceneView& view() const { return view_; }

private:
    struct Texels {
        std::weak_ptr<const Bytes> source;
        std::shared_ptr<DeviceArray<uint8_t>> array;
    };

    void upload(const BuiltScene& scene, const PackChanges* changes);
    std::shared_ptr<DeviceArray<uint8_t>> held_texels(size_t index, const TexelBuffer& buffer) const;

    DeviceMemory* memory_;
    std::vector<DeviceArray<uint8_t>> arrays_;  // some have room to spare
    std::vector<Texels> texels_;
    DeviceArray<DeviceSpan<const uint8_t>> texel_spans_;
    SceneView view_;
};

}  // namespace blitray
