// Keeps a packed scene in step with a scene that is being edited.
#pragma once

#include "pack/feature_tally.h"
#include "pack/fog.h"
#include "pack/geometry.h"
#include "pack/lights.h"
#include "pack/volumes.h"
#include "scene/placement_cache.h"

namespace blitray {

class ScenePacker {
public:
    ScenePacker() = default;
    ScenePacker(const ScenePacker&) = delete;
    ScenePacker& operator=(const ScenePacker&) = delete;

    // Looks at the whole scene, and keeps the meshes, texels and lights that have not changed. After an error the
    // arrays may not fit together until a call succeeds.
    void update(const Scene& scene, Warnings& warnings);

    // Redoes only what these edits change. Returns false if they take an `update`, which then has to follow.
    bool patch(const Scene& scene, const SceneEdits& edits, Warnings& warnings);

    // For the frames of an animation, in place of `update`. Only what never moves is flattened, and a mesh that
    // deforms takes the place of its last shape.
    void update_frame(const Scene& scene, Warnings& warnings);

    const PackedScene& packed() const { return packed_; }
    PackedScene release() && { return std::move(packed_); }

    // They add up until they are forgotten, which is for when a device has taken them.
    PackChanges& changes() { return changes_; }
    void forget_changes() { changes_ = {}; }

    const GeometryPacker& geometry() const { return geometry_; }
    const PackedEnvironment& environment() const { return packed_environment_; }

    // Whether packing afresh would render faster or take less memory.
    bool is_untidy() const { return geometry_.is_untidy() || lights_.is_untidy() || diced_.is_stale(); }

    // One that has packed nothing, but shares the texels and diced meshes that this one has made.
    std::unique_ptr<ScenePacker> successor() const;

private:
    void pack_view(const Scene& scene, std::span<const Index> edited_nodes);
    void pack_environment(const Scene& scene);
    std::vector<Material> start_texture_round(const Scene& scene);
    void store_textures();
    std::vector<Index> patch_materials(const Scene& scene, const SceneEdits& edits, bool needs_round);
    void pack_sorting(const Scene& scene);
    void finish(const Scene& scene, Warnings& warnings);

    PackedScene packed_;
    PackChanges changes_;
    PlacementCache placements_;
    TexturePacker textures_;
    EnvironmentPacker environment_;
    PackedEnvironment packed_environment_;
    DicedNodes diced_;
    GeometryPacker geometry_;
    LightPacker lights_;
    FogPacker fog_;
    VolumePacker volumes_;
    FeatureTally features_;
    std::set<Index> catcher_nodes_;
    std::set<Index> dark_media_;  // the materials that every call warns of
    Index camera_ = 0;
    bool is_whole_ = false;  // so that it can be patched
    bool is_playing_ = false;
    bool uses_graphs_ = false;
    bool has_varying_media_ = false;
    float frame_ = 0;
};

}  // namespace blitray
