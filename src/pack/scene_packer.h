// Keeps a packed scene in step with a scene that is being edited.
#pragma once

#include "pack/geometry.h"
#include "pack/lights.h"

namespace blitray {

class ScenePacker {
public:
    ScenePacker() = default;
    ScenePacker(const ScenePacker&) = delete;
    ScenePacker& operator=(const ScenePacker&) = delete;

    // The first call packs everything; later ones redo only what differs.
    // After an error the arrays may not fit together until a call succeeds.
    void update(const Scene& scene, Warnings& warnings);

    // For the frames of an animation, in place of `update`. Only what never moves is flattened, and a mesh that
    // deforms takes the place of its last shape.
    void update_frame(const Scene& scene, Warnings& warnings);

    const PackedScene& packed() const { return packed_; }
    PackedScene release() && { return std::move(packed_); }

    // They add up until they are forgotten, which is for when a device has taken them.
    PackChanges& changes() { return changes_; }
    void forget_changes() { changes_ = {}; }

    const GeometryPacker& geometry() const { return geometry_; }

    // One that has packed nothing, but shares the texels that this one has made.
    std::unique_ptr<ScenePacker> successor() const;

private:
    PackedScene packed_;
    PackChanges changes_;
    TexturePacker textures_;
    EnvironmentPacker environment_;
    GeometryPacker geometry_;
    LightPacker lights_;
    bool is_playing_ = false;
};

}  // namespace blitray
