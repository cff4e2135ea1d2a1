// Progressive photon mapping (Knaus and Zwicker 2011). Every few samples have a map of their own, with smaller squares
// than the one before. A map depends on the scene and its number alone.
#pragma once

#include <optional>
#include "device/device.h"
#include "pack/casters.h"

namespace blitray {

class PhotonMaps {
public:
    static constexpr uint32_t kSamplesPerMap = 4;

    explicit PhotonMaps(Device& device) : device_(device) {}

    static size_t bytes_needed(const PathSettings& settings, glm::uvec2 size);

    void take_scene(const PackedScene& packed);

    // After a change of the camera or the size.
    void forget() { number_.reset(); }

    // Whether the scene asks for photons, and has anything for them to start on.
    bool are_used() const { return !casters_.empty(); }

    // The view with the map of this sample, if they are used.
    RenderView with_map(RenderView view, uint32_t sample);

private:
    Device& device_;
    std::vector<Caster> casters_;
    size_t collider_count_ = 0;

    DeviceArray<CdfEntry> collider_cdf_, triangle_cdfs_;
    DeviceArray<uint32_t> first_triangles_;
    DeviceArray<PhotonCell> cells_;
    std::optional<uint32_t> number_;  // of the map in the cells
};

}  // namespace blitray
