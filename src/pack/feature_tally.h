// Counts how many colliders need each feature, so that a scene's mask follows an edit without a look at the rest.
#pragma once

#include <array>

#include "pack/packed_scene.h"

namespace blitray {

class FeatureTally {
public:
    FeatureTally() = default;
    explicit FeatureTally(const PackedScene& packed);

    // These take what `packed` has now.
    void update_material(const PackedScene& packed, Index material);
    void update_collider(const PackedScene& packed, Index collider);

    // Sets the masks of a scene whose fog is packed. `of_lights` is what its lights need.
    void write(Features of_lights, SceneConstants& constants) const;

    // The colliders that have one of them.
    std::vector<Index> users_of(const std::set<Index>& materials) const;

private:
    using Counts = std::array<int64_t, 8 * sizeof(Features)>;

    struct MaterialUse {
        Features features = 0;
        int64_t colliders = 0;
    };

    void count_material(Features features, int64_t colliders);
    void count_collider(Index collider, int change);

    std::vector<MaterialUse> materials_;
    std::vector<Index> collider_materials_;    // none for one that no ray meets
    std::vector<Features> collider_features_;  // without their material's
    Counts rare_{}, common_{};                 // among materials with and without a rare feature
};

}  // namespace blitray
