#include "pack/feature_tally.h"

#include <bit>

namespace blitray {
namespace {

void count_bits_of(Features features, int64_t change, std::span<int64_t> counts) {
    for (; features != 0; features &= features - 1) counts[std::countr_zero(features)] += change;
}

Features counted_bits(std::span<const int64_t> counts) {
    Features features = 0;
    for (size_t bit = 0; bit < counts.size(); ++bit) features |= counts[bit] > 0 ? 1u << bit : 0;
    return features;
}

}  // namespace

FeatureTally::FeatureTally(const PackedScene& packed)
    : materials_(packed.materials.size()),
      collider_materials_(packed.colliders.size(), kNone),
      collider_features_(packed.colliders.size()) {
    for (Index i = 0; i < std::ssize(materials_); ++i) update_material(packed, i);
    for (Index i = 0; i < std::ssize(collider_materials_); ++i) update_collider(packed, i);
}

void FeatureTally::count_material(Features features, int64_t colliders) {
    count_bits_of(features, colliders, has_any(features, kRareFeatures) ? rare_ : common_);
}

void FeatureTally::count_collider(Index collider, int change) {
    if (collider_materials_[collider] == kNone) return;
    MaterialUse& use = materials_[collider_materials_[collider]];
    use.colliders += change;
    count_material(use.features, change);
    count_bits_of(collider_features_[collider], change, rare_);
}

void FeatureTally::update_material(const PackedScene& packed, Index material) {
    MaterialUse& use = materials_[material];
    count_material(use.features, -use.colliders);
    use.features = packed.materials[material].features;
    count_material(use.features, use.colliders);
}

void FeatureTally::update_collider(const PackedScene& packed, Index collider) {
    count_collider(collider, -1);
    collider_materials_[collider] =
        packed.collider_nodes[collider] == kNone || (packed.colliders[collider].flags & kColliderOnlyVolume) != 0
            ? kNone
            : packed.colliders[collider].material;
    collider_features_[collider] = features_of(packed.colliders[collider]);
    count_collider(collider, 1);
}

void FeatureTally::write(Features of_lights, SceneConstants& constants) const {
    constants.common_features = counted_bits(common_) | of_lights;
    constants.features =
        with_implied(counted_bits(rare_) | constants.common_features | (constants.fog.radius > 0 ? kFog : 0U));
}

std::vector<Index> FeatureTally::users_of(const std::set<Index>& materials) const {
    if (materials.empty()) return {};
    std::vector<Index> users;
    const Index first = *materials.begin();
    const Index last = *materials.rbegin();
    for (Index i = 0; i < std::ssize(collider_materials_); ++i) {
        const Index material = collider_materials_[i];
        if (material >= first && material <= last && materials.contains(material)) users.push_back(i);
    }
    return users;
}

}  // namespace blitray
