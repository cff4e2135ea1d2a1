// The lights of a packed scene, their tree, and how light samples are shared among them.
//
// A few lights are simply built again after an edit. Among many, a lamp or a small emitter is replaced where it is in
// the tree, and a large mesh that moves gets MovedLights.
#pragma once

#include "pack/environment.h"
#include "pack/light_list.h"

namespace blitray {

// A collider that has been packed again, and what it was before.
struct ColliderEdit {
    Index index;
    Collider before;
};

class LightPacker {
public:
    // All of it needs the materials and meshes packed. It stores `colliders` in `packed`, with their lights.
    void pack(const Scene& scene, const std::vector<Placement>& placements, std::vector<Collider> colliders,
              PackedScene& packed, PackChanges& changes);

    // Follows these lights of the scene, and these colliders or their materials.
    void patch(const Scene& scene, const std::vector<Placement>& placements, std::span<const Index> lamps,
               std::span<const ColliderEdit> colliders, PackedScene& packed, PackChanges& changes);

    // After either.
    void share_samples(const PackedEnvironment& environment, PackedScene& packed, PackChanges& changes) const;

    Features features(const PackedScene& packed) const;

    // The scene's light for each packed lamp, and then for each sun. The environment's own sun has none.
    std::vector<Index> origins(const PackedEnvironment& environment) const;

    // Whether the tree has been refitted, so that a new one would choose better.
    bool is_untidy() const { return is_refitted_; }

private:
    // All that an emitter's lights depend on, apart from its transform.
    struct Glow {
        ShapeKind shape;
        uint32_t flags;
        vec3 half_size, emission;
        float mean_emission;
        std::shared_ptr<const MeshSource> mesh;
        std::string texture;  // its bytes
        std::shared_ptr<const Image> image;

        bool operator==(const Glow&) const = default;
    };

    struct Emitter {
        Glow glow;
        Collider built;  // as its lights were made
        // Of a large mesh: the highest nodes that are its own, and what they were before it moved.
        std::vector<int32_t> subtrees{};
        std::vector<LightNode> built_subtrees{};
    };

    struct Edit;

    static std::optional<Glow> glow_of(const Scene& scene, const PackedScene& packed, const Collider& collider,
                                       Index index);
    void number_lights(const std::function<void(Index, int32_t)>& set_first_light) const;
    void build(const Scene& scene, const std::vector<Placement>& placements, PackedScene& packed, PackChanges& changes);
    void update_powers(PackedScene& packed, PackChanges& changes);
    void patch_lamp(Edit& edit, Index index);
    void patch_emitter(Edit& edit, const ColliderEdit& collider);
    void replace_lights(Edit& edit, Index first, LightList list);
    void move_lights(Edit& edit, Index index, Emitter& emitter);

    std::map<Index, Light> suns_;  // by the scene's light, as are the lamps
    struct Lamp {
        Light light;
        Index place = kNone;  // among the packed lights
    };
    std::map<Index, Lamp> lamps_;
    std::map<Index, Emitter> emitters_;  // by collider
    std::vector<float> powers_;
    int64_t surface_lights_ = 0;
    Features lamp_features_ = 0;
    bool are_powers_stale_ = false;
    bool is_refitted_ = false;
    bool is_whole_ = false;  // false after an error
};

}  // namespace blitray
