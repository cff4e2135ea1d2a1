// The worlds of a batch in a device's memory.
#pragma once

#include "batch/packed_worlds.h"
#include "device/device_scene.h"

namespace blitray {

class DeviceWorlds {
public:
    DeviceWorlds(Device& device, const PackedWorlds& packed, uint32_t count);

    // What the constructor allocates.
    static size_t shared_bytes(const PackedWorlds& packed);
    static size_t bytes_per_world(const PackedWorlds& packed);

    // Queues the work that makes the views from the inputs.
    void update(const WorldInputs& inputs, uint32_t seed);

    // After that, for optical flow.
    void add_past(const WorldInputs& inputs);
    size_t bytes_to_add_past() const;

    const Worlds& worlds() const { return worlds_; }

    // With the colliders and trees of every world.
    SceneView all() const;

private:
    const SceneView& common() const { return worlds_.common.scene; }

    template <class T>
    DeviceSpan<const T> uploaded(const std::vector<T>& values);
    template <class T>
    DeviceSpan<T> repeated(bool is_wanted, DeviceSpan<const T> common);
    template <class T>
    DeviceSpan<T> extended(DeviceSpan<const T> common, size_t more);

    Device& device_;
    DeviceScene scene_;
    DeviceArena arrays_;
    DeviceArray<ColliderPast> pasts_;
    Worlds worlds_{};
};

}  // namespace blitray
