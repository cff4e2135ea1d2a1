// Many worlds that start as copies of one scene, on one device. Its calls queue their work and do not wait for it,
// unless they have to allocate or to pack the scene.
#pragma once

#include "batch/frames.h"

namespace blitray {

constexpr int32_t kMaxWorlds = 1 << 24;
constexpr uint32_t kMaxBatchSamples = 1 << 16;  // which floats still sum well

// The caller's rays, in equal runs for one world after another.
struct WorldRays {
    uint32_t first_world;
    size_t per_world;
    std::optional<uint32_t> mask;
    RayBatch rays;
    DeviceSpan<RaySurface> surfaces;  // or empty
};

class Batch {
public:
    // The pictures have the scene's size.
    Batch(Device& device, Scene scene, uint32_t worlds);

    const Scene& scene() const { return scene_; }
    uint32_t world_count() const { return world_count_; }
    size_t view_count() const { return world_count_ * scene_.cameras.size(); }
    size_t pixel_count() const { return view_count() * scene_.render.size.x * scene_.render.size.y; }

    // Of all that has a surface, seen or not, in order.
    std::span<const int32_t> instance_ids() const { return instance_ids_; }

    // Returns its index. The scene's own is 0.
    Index add_sky(Environment sky);

    void set(const BatchInput& input, const InputValues& values);
    void render(const FrameRequest& request, Warnings& warnings);
    void trace(const WorldRays& rays, Warnings& warnings);

    // These wait for the queue.
    std::vector<Camera> cameras(Warnings& warnings);
    std::vector<FilmWord> faults();

    // Throws unless so many more bytes for all the worlds would fit, and says how many worlds would.
    void require_room(size_t bytes, Warnings& warnings);

private:
    void prepare(Warnings& warnings);
    void require_free(size_t for_worlds, size_t shared) const;

    Device& device_;
    Scene scene_;
    uint32_t world_count_;
    std::vector<int32_t> instance_ids_;
    std::vector<Environment> skies_;
    WorldInputs inputs_;
    FrameRenderer frames_;
    DeviceArray<Collider> masked_;

    std::optional<DeviceWorlds> worlds_;
    Variation packed_for_;
    size_t shared_bytes_ = 0;
    bool has_rendered_ = false;
};

}  // namespace blitray
