#include "batch/packed_worlds.h"

#include <algorithm>

#include <fmt/format.h>

#include "pack/lamps.h"
#include "pack/scene_packer.h"
#include "scene/cameras.h"
#include "scene/items.h"

namespace blitray {
namespace {

bool glows(const Material& material) { return (material.flags & (kMaterialEmits | kMaterialUnlit)) != 0; }

// All that any world may show is packed, and what may move is not flattened.
void open_up(Scene& scene, const Variation& variation) {
    scene.render.shutter = 0;
    scene.render.layers.clear();
    std::set<Item> varied;
    for (const Index node : variation.nodes) {
        varied.insert({Section::node, node});
        scene.nodes[node].visible = true;
    }
    for (Node& node : scene.nodes) {
        node.motion = Motion::none;
        node.keyframes.clear();
    }
    for (const Item item : with_descendants(scene, std::move(varied))) {
        if (item.section == Section::node) scene.nodes[item.index].motion = Motion::moves;
    }
    for (const Index light : variation.lights) {
        if (scene.lights[light].intensity == vec3(0)) scene.lights[light].intensity = vec3(1);
    }
}

bool moves(const Scene& scene, Index node) { return node != kNone && scene.nodes[node].motion != Motion::none; }

Sky sky_of(const PackedEnvironment& environment, size_t first_cdf, size_t cdf_count) {
    return {environment.sun.value_or(Light{}), environment.light, environment.irradiance,
            static_cast<uint32_t>(first_cdf), static_cast<uint32_t>(cdf_count)};
}

// Its image and distribution go behind the scene's own.
Sky add_sky(const Environment& environment, const Scene& source, PackedScene& packed, Warnings& warnings) {
    if (environment.type == EnvironmentType::graph) throw Error("only a batch's own sky can be a graph");
    Scene alone;
    alone.environment = environment;
    alone.render.light_sampling = source.render.light_sampling;
    alone.cameras.emplace_back();
    alone.nodes.emplace_back().shadow_catcher = packed.constants.has(kShadowCatchers);
    ScenePacker packer;
    packer.update(alone, warnings);
    const PackedScene& own = packer.packed();
    Sky sky = sky_of(packer.environment(), packed.environment_cdf.size(), own.environment_cdf.size());
    packed.environment_cdf.insert(packed.environment_cdf.end(), own.environment_cdf.begin(), own.environment_cdf.end());
    if (sky.light.texture == kNone) return sky;
    Texture texture = own.textures[sky.light.texture];
    texture.buffer = append(packed.texel_buffers, own.texel_buffers[texture.buffer]);
    sky.light.texture = append(packed.textures, texture);
    return sky;
}

// Its packed lights would be out of date, so it is sampled through its world's collider and material.
void sample_through_collider(PackedScene& packed, Collider& collider) {
    if (collider.shape == ShapeKind::mesh) {
        collider.moved_lights = 0;  // which no MovedLights stands behind, since only the light tree reads them
    } else {
        packed.lights[collider.first_light].type = LightKind::surface;
    }
    packed.constants.common_features |= kSurfaceLights | kMovedLights;
}

}  // namespace

PackedWorlds::PackedWorlds(Scene source, const Variation& variation, std::span<const Environment> other_skies,
                           std::span<const int32_t> instance_ids, const TreeBuilder& builder, Warnings& warnings)
    : varied_materials(variation.materials.begin(), variation.materials.end()) {
    open_up(source, variation);
    const std::vector<Placement> placements = place_nodes(source);
    ScenePacker packer;
    packer.update(source, warnings);
    skies.push_back(sky_of(packer.environment(), 0, packer.packed().environment_cdf.size()));
    scene = std::move(packer).release();
    for (const Environment& sky : other_skies) skies.push_back(add_sky(sky, source, scene, warnings));
    PackChanges all;
    accelerator.build(scene, builder, all);

    bool lights_differ = false;
    std::vector<Index> moving;
    std::map<Index, std::pair<uint32_t, uint32_t>> outline_places;
    for (Index i = 0; i < std::ssize(scene.colliders); ++i) {
        Collider& collider = scene.colliders[i];
        const Index node = scene.collider_nodes[i];
        ColliderLabel& label = scene.collider_labels[i];
        label.box =
            static_cast<int32_t>(std::ranges::lower_bound(instance_ids, label.instance_id) - instance_ids.begin());
        if (collider.first_light != kNone && (moves(source, node) || variation.materials.contains(collider.material))) {
            sample_through_collider(scene, collider);
            lights_differ = true;
        }
        if (!moves(source, node)) continue;
        if (!is_invertible(placements[node].to_world))
            throw Error(
                fmt::format("'{}' is squashed flat in the scene, so a batch cannot move it", source.nodes[node].name));
        const auto [place, is_new] = outline_places.try_emplace(collider.mesh, outlines.size(), 0);
        if (is_new && collider.mesh != kNone) {
            std::ranges::copy(accelerator.outline_of(collider.mesh).boxes(), std::back_inserter(outlines));
            place->second.second = outlines.size() - place->second.first;
        }
        const Index imported = source.nodes[node].imported_material;
        movers.push_back({{i, accelerator.root_of(collider)},
                          placements[node].instance,
                          imported != kNone ? imported : static_cast<Index>(source.materials.size()),
                          place->second.first,
                          place->second.second});
        moving.push_back(i);
    }
    accelerator.leave_out(scene, moving);

    bool lamps_differ = false;
    for (Index i = 0; i < std::ssize(source.lights); ++i) {
        const SceneLight& light = source.lights[i];
        if (light.parent != kNone && !placements[light.parent].visible) continue;
        if (light.type == LightType::sun) {
            suns.push_back({lamp_light(light, placements, {}), i, light.parent});
            continue;
        }
        lamps.push_back({scene.lights[lamps.size()], i, light.parent});
        lamps_differ |= variation.lights.contains(i) || moves(source, light.parent);
    }
    if (!lamps_differ) lamps.clear();
    // The light tree knows where the scene's lights are, and would pass over those that are elsewhere in a world.
    if (lights_differ || lamps_differ) scene.settings.light_selection = LightSelection::power;

    for (const SceneCamera& camera : source.cameras)
        cameras.push_back({pack_camera(in_world(camera, placements), source.render.size), camera.parent});

    SceneConstants& constants = scene.constants;
    constants.common_features |= variation.features;
    for (size_t i = 0; variation.assigns_materials && i < source.materials.size(); ++i) {
        const Material& material = scene.materials[i];
        (has_any(material.features, kRareFeatures) ? constants.features : constants.common_features) |=
            material.features;
        may_cut_out |= (material.flags & (kMaterialAlphaMask | kMaterialAlphaBlend)) != 0;
    }
    constants.features = with_implied(constants.features | constants.common_features);
    has_emitters =
        variation.sets_emission || constants.glowing_volumes > 0 || std::ranges::any_of(scene.materials, glows);
}

}  // namespace blitray
