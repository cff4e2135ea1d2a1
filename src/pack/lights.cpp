#include "pack/lights.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <glm/matrix.hpp>

#include "kernels/geometry/placement.h"
#include "kernels/lights/lights.h"
#include "kernels/shading/texture.h"
#include "pack/distribution.h"
#include "pack/lamps.h"

namespace blitray {
namespace {

constexpr size_t kMaxLights = size_t{1} << 26;

// This many are listed and built in a fraction of a millisecond.
constexpr size_t kFewLights = 64;

bool is_shown(const SceneLight& light, const std::vector<Placement>& placements) {
    return light.parent == kNone || placements[light.parent].visible;
}

// From where its vertices are stored.
glm::dmat4 stored_to_world(const Collider& collider) {
    return (collider.flags & kColliderFlattened) == 0 ? from_rows(collider.to_world) : glm::dmat4(1);
}

bool is_in_same_place(const Collider& a, const Collider& b) {
    return std::ranges::equal(a.to_world, b.to_world) && ((a.flags ^ b.flags) & kColliderFlattened) == 0;
}

void set_collider_lights(PackedScene& packed, PackChanges& changes, Index index, int32_t first, int32_t moved) {
    Collider collider = packed.colliders[index];
    collider.first_light = first;
    collider.moved_lights = moved;
    changes.set(packed.colliders, index, collider);
}

}  // namespace

// What one call of `patch` works on.
struct LightPacker::Edit {
    const Scene& scene;
    const std::vector<Placement>& placements;
    PackedScene& packed;
    PackChanges& changes;
    LightTreeRefit tree;
    bool needs_build = false;

    // Returns whether a change can be made in place.
    bool may_refit() { return !(needs_build |= packed.lights.size() <= kFewLights); }
};

std::optional<LightPacker::Glow> LightPacker::glow_of(const Scene& scene, const PackedScene& packed,
                                                      const Collider& collider, Index index) {
    const Material& material = packed.materials[collider.material];
    if ((material.flags & kMaterialEmits) == 0 || packed.collider_nodes[index] == kNone ||
        collider.shape == ShapeKind::plane || collider.shape == ShapeKind::curves)
        return std::nullopt;
    constexpr uint32_t kGlowFlags = kColliderCutOut | kColliderOpenEnded | kColliderMoves | kColliderDeforms;
    const uint32_t flags = (collider.flags & kGlowFlags) | (material.flags & kMaterialEmitsBothSides);
    static_assert((kMaterialEmitsBothSides & kGlowFlags) == 0);
    Glow glow{collider.shape,
              flags,
              to_vec3(collider.half_size),
              to_vec3(material.emission),
              material.graphs.mean_emission,
              collider.mesh == kNone ? nullptr : packed.meshes[collider.mesh].source,
              {},
              {}};
    if (!has_texture(material, kSlotEmission)) return glow;
    const SceneTexture& texture = scene.textures[material.graphs.emission_texture];
    const auto add = [&](const auto&... values) {
        (glow.texture.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
    };
    add(material.textures[kSlotEmission], texture.pattern, texture.color1, texture.color2);
    glow.image = texture.image;
    return glow;
}

void LightPacker::number_lights(const std::function<void(Index, int32_t)>& set_first_light) const {
    size_t count = lamps_.size();
    for (const auto& [index, emitter] : emitters_) {
        set_first_light(index, static_cast<int32_t>(count));
        count += light_count(emitter.built);
        if (count > kMaxLights)
            throw Error(fmt::format("the scene has more than {} lights and glowing triangles", kMaxLights));
    }
}

void LightPacker::update_powers(PackedScene& packed, PackChanges& changes) {
    std::vector<CdfEntry> cdf(packed.light_tree.empty() ? 0 : powers_.size() + 1);
    if (!cdf.empty()) build_cdf(powers_, cdf);
    changes.replace(packed.light_power, std::move(cdf));
    are_powers_stale_ = false;
}

void LightPacker::build(const Scene& scene, const std::vector<Placement>& placements, PackedScene& packed,
                        PackChanges& changes) {
    std::vector<Light> lamps;
    for (auto& [index, lamp] : lamps_) lamp.place = append(lamps, lamp.light);
    std::vector<Index> emitters;
    for (auto& [index, emitter] : emitters_) emitter = {emitter.glow, packed.colliders[emitters.emplace_back(index)]};
    LightList list = list_lights(lamps, emitters, scene, placements, packed);
    changes.replace(packed.light_tree, build_light_tree(std::move(list.bounds), list.lights));
    for (const Index half : list.second_halves) list.lights[half] = list.lights[half - 1];
    lamp_features_ = 0;
    for (const Light& lamp : lamps) lamp_features_ |= lamp_features(lamp);
    packed.constants.lamp_count = static_cast<int32_t>(lamps.size());
    surface_lights_ = std::ranges::count(list.lights, LightKind::surface, &Light::type);
    changes.replace(packed.lights, std::move(list.lights));
    changes.replace(packed.moved_lights, {});
    powers_ = std::move(list.powers);
    update_powers(packed, changes);
    const auto is_large = [&](Index index) { return light_count(packed.colliders[index]) > kFewLights; };
    for (auto& [index, subtrees] : subtrees_of_colliders(packed.light_tree, packed.lights, is_large))
        emitters_.at(index).subtrees = std::move(subtrees);
    is_refitted_ = false;
}

void LightPacker::pack(const Scene& scene, const std::vector<Placement>& placements, std::vector<Collider> colliders,
                       PackedScene& packed, PackChanges& changes) {
    std::map<Index, Lamp> lamps;
    suns_.clear();
    for (Index i = 0; i < std::ssize(scene.lights); ++i) {
        if (!is_shown(scene.lights[i], placements)) continue;
        const Light light = lamp_light(scene.lights[i], placements, packed.profiles);
        if (light.type == LightKind::sun) {
            suns_[i] = light;
        } else {
            lamps.emplace_hint(lamps.end(), i, Lamp{light, static_cast<Index>(lamps.size())});
        }
    }
    std::map<Index, Emitter> emitters;
    for (Index i = 0; i < std::ssize(colliders); ++i) {
        if (std::optional<Glow> glow = glow_of(scene, packed, colliders[i], i))
            emitters.emplace_hint(emitters.end(), i, Emitter{std::move(*glow), colliders[i]});
    }
    const auto same_lamp = [](const auto& a, const auto& b) { return same_bytes(a.second.light, b.second.light); };
    const auto same_emitter = [](const auto& a, const auto& b) {
        return a.first == b.first && a.second.glow == b.second.glow && is_in_same_place(a.second.built, b.second.built);
    };
    const bool is_same = std::exchange(is_whole_, false) && !is_refitted_ &&
                         std::ranges::equal(lamps, lamps_, same_lamp) &&
                         std::ranges::equal(emitters, emitters_, same_emitter);
    lamps_ = std::move(lamps);
    if (!is_same) emitters_ = std::move(emitters);
    number_lights([&](Index index, int32_t first) { colliders[index].first_light = first; });
    changes.replace(packed.colliders, std::move(colliders));
    if (!is_same) build(scene, placements, packed, changes);
    is_whole_ = true;
}

// The same lights have to be in the tree as before.
void LightPacker::replace_lights(Edit& edit, Index first, LightList list) {
    const std::span<const Light> old(&edit.packed.lights[first], list.lights.size());
    for (size_t i = 0; i < old.size(); ++i) {
        const int32_t leaf = old[i].tree_leaf;
        const bool has_leaf = leaf != kNone && edit.packed.light_tree[leaf].child == ~static_cast<int32_t>(first + i);
        const bool is_second_half = std::ranges::count(list.second_halves, static_cast<Index>(i)) > 0;
        edit.needs_build |= has_leaf ? is_second_half : list.bounds[i].intensity > 0;
        list.lights[i].tree_leaf = has_leaf ? leaf : kNone;
    }
    if (edit.needs_build) return;
    for (size_t i = 0; i < old.size(); ++i) {
        if (list.lights[i].tree_leaf != kNone) edit.tree.set_leaf(list.lights[i].tree_leaf, list.bounds[i]);
    }
    for (const Index half : list.second_halves) list.lights[half] = list.lights[half - 1];
    surface_lights_ += std::ranges::count(list.lights, LightKind::surface, &Light::type) -
                       std::ranges::count(old, LightKind::surface, &Light::type);
    for (size_t i = 0; i < old.size(); ++i) {
        edit.changes.set(edit.packed.lights, first + i, list.lights[i]);
        are_powers_stale_ |= std::exchange(powers_[first + i], list.powers[i]) != list.powers[i];
    }
    is_refitted_ = true;
}

void LightPacker::move_lights(Edit& edit, Index index, Emitter& emitter) {
    PackedScene& packed = edit.packed;
    if (emitter.built_subtrees.empty()) {
        for (const int32_t node : emitter.subtrees) emitter.built_subtrees.push_back(packed.light_tree[node]);
        set_collider_lights(packed, edit.changes, index, packed.colliders[index].first_light,
                            static_cast<int32_t>(packed.moved_lights.size()));
        edit.changes.note_from(packed.moved_lights, packed.moved_lights.size());
        packed.moved_lights.resize(packed.moved_lights.size() + emitter.subtrees.size());
    }
    const Collider& collider = packed.colliders[index];
    const glm::dmat4 motion = stored_to_world(collider) * inverse(stored_to_world(emitter.built));
    const glm::dmat4 back = inverse(motion);
    MovedLights moved{};
    store_rows(moved.to_built, back);
    for (int i = 0; i < 9; ++i) moved.normal_to_built[i] = static_cast<float>(motion[i / 3][i % 3]);
    for (int32_t i = 0; i < std::ssize(emitter.subtrees); ++i) {
        moved.child = emitter.built_subtrees[i].child;
        edit.changes.set(packed.moved_lights, collider.moved_lights + i, moved);
        edit.tree.set_moved(emitter.subtrees[i], emitter.built_subtrees[i], motion,
                            kMovedChildren + collider.moved_lights + i);
    }
    is_refitted_ = true;
}

void LightPacker::patch_lamp(Edit& edit, Index index) {
    const SceneLight& source = edit.scene.lights[index];
    const Light light = lamp_light(source, edit.placements, edit.packed.profiles);
    const bool shines = is_shown(source, edit.placements);
    suns_.erase(index);
    if (shines && light.type == LightKind::sun) suns_[index] = light;
    if (!shines || light.type == LightKind::sun) {
        edit.needs_build |= lamps_.erase(index) > 0;
        return;
    }
    const auto [lamp, is_new] = lamps_.try_emplace(index, Lamp{light});
    edit.needs_build |= is_new || lamp_features(light) != lamp_features(lamp->second.light);
    if (same_bytes(std::exchange(lamp->second.light, light), light) || !edit.may_refit()) return;
    replace_lights(edit, lamp->second.place, list_lights({&light, 1}, {}, edit.scene, edit.placements, edit.packed));
}

void LightPacker::patch_emitter(Edit& edit, const ColliderEdit& collider) {
    const Index index = collider.index;
    const Collider now = edit.packed.colliders[index];
    const std::optional<Glow> glow = glow_of(edit.scene, edit.packed, now, index);
    if (!glow) {
        edit.needs_build |= emitters_.erase(index) > 0;
        return set_collider_lights(edit.packed, edit.changes, index, kNone, kNone);
    }
    const auto [known, is_new] = emitters_.try_emplace(index, Emitter{*glow, now});
    Emitter& emitter = known->second;
    const bool glows_alike = std::exchange(emitter.glow, *glow) == *glow;
    const bool is_large = light_count(now) > kFewLights;
    edit.needs_build |= is_new || light_count(now) != light_count(emitter.built) || (is_large && !glows_alike);
    if (!is_large || edit.needs_build) emitter.built = now;
    if ((glows_alike && is_in_same_place(now, collider.before)) || !edit.may_refit()) return;
    if (!is_large)
        return replace_lights(edit, now.first_light,
                              list_lights({}, {&index, 1}, edit.scene, edit.placements, edit.packed));
    if (!emitter.subtrees.empty()) move_lights(edit, index, emitter);
}

void LightPacker::patch(const Scene& scene, const std::vector<Placement>& placements, std::span<const Index> lamps,
                        std::span<const ColliderEdit> colliders, PackedScene& packed, PackChanges& changes) {
    is_whole_ = false;
    Edit edit{scene, placements, packed, changes, {packed.light_tree, changes}};
    for (const Index lamp : lamps) patch_lamp(edit, lamp);
    for (const ColliderEdit& collider : colliders) patch_emitter(edit, collider);
    if (edit.needs_build) {
        number_lights([&](Index index, int32_t first) { set_collider_lights(packed, changes, index, first, kNone); });
        build(scene, placements, packed, changes);
    } else {
        edit.tree.finish();
    }
    if (are_powers_stale_ && scene.render.light_selection == LightSelection::power) update_powers(packed, changes);
    is_whole_ = true;
}

Features LightPacker::features(const PackedScene& packed) const {
    const auto moves = [&](const auto& emitter) { return is_in_motion(packed.colliders[emitter.first]); };
    return (!packed.motions.empty() && std::ranges::any_of(emitters_, moves) ? kMovingLight : 0U) | lamp_features_ |
           (surface_lights_ > 0 ? kSurfaceLights : 0U) | (packed.moved_lights.empty() ? 0U : kMovedLights);
}

void LightPacker::share_samples(const PackedEnvironment& environment, PackedScene& packed, PackChanges& changes) const {
    std::vector<Light> suns;
    if (environment.sun) suns.push_back(*environment.sun);
    for (const auto& entry : suns_) suns.push_back(entry.second);
    std::erase_if(suns, [](const Light& sun) { return to_vec3(sun.intensity) == vec3(0); });
    const EnvironmentLight before = std::exchange(packed.constants.environment, environment.light);
    share_light_samples(packed.constants, !packed.light_tree.empty(), environment.irradiance, std::span(suns));
    changes.affects_picture |= !same_bytes(packed.constants.environment, before);
    changes.replace(packed.suns, std::move(suns));
}

std::vector<Index> LightPacker::origins(const PackedEnvironment& environment) const {
    std::vector<Index> lights(lamps_.size());
    for (const auto& [index, lamp] : lamps_) lights.at(lamp.place) = index;
    if (environment.sun && to_vec3(environment.sun->intensity) != vec3(0)) lights.push_back(kNone);
    for (const auto& [index, sun] : suns_) {
        if (to_vec3(sun.intensity) != vec3(0)) lights.push_back(index);
    }
    return lights;
}

}  // namespace blitray
