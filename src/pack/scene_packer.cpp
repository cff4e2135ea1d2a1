#include "pack/scene_packer.h"

#include <algorithm>

#include <tbb/parallel_invoke.h>

#include "pack/materials.h"
#include "scene/cameras.h"

namespace blitray {
namespace {

Fog pack_fog(const Scene& scene, const std::vector<Placement>& placements) {
    Fog fog;
    if (scene.fog.absorption + scene.fog.scattering == vec3(0)) return fog;
    store(fog.medium.absorption, scene.fog.absorption);
    store(fog.medium.scattering, scene.fog.scattering);
    fog.medium.anisotropy = scene.fog.anisotropy;
    const Bounds bounds = scene_bounds(scene, placements);
    store(fog.center, bounds.center());
    fog.radius = scene.fog.radius;
    if (fog.radius > 0) return fog;
    fog.radius = bounds.radius();
    for (const SceneCamera& camera : scene.cameras)
        fog.radius = max(fog.radius, length(in_world(camera, placements).position - bounds.center()));
    fog.radius = fog.radius > 0 ? 2 * fog.radius : 1;
    return fog;
}

PathSettings pack_settings(const RenderSettings& r) {
    return {static_cast<uint32_t>(r.seed),
            static_cast<uint32_t>(r.bounces),
            r.filter,
            r.light_sampling,
            r.light_selection,
            r.backdrop,
            r.backdrop_color,
            r.clamp,
            r.roughen,
            r.mipmaps,
            r.roulette,
            static_cast<uint32_t>(r.roulette_start)};
}

void note_features(PackedScene& packed) {
    Features common = std::ranges::count(packed.lights, LightKind::surface, &Light::type) > 0 ? kSurfaceLights : 0U;
    Features all = packed.constants.fog.radius > 0 ? kFog : 0U;
    for (size_t i = 0; i < packed.colliders.size(); ++i) {
        if (packed.collider_nodes[i] == kNone) continue;
        const Material& material = packed.materials[packed.colliders[i].material];
        all |= features_of(packed.colliders[i], material);
        if (!has_any(material.features, kRareFeatures)) common |= material.features;
    }
    packed.constants.features = all | common;
    packed.constants.common_features = common;
}

// For structs without padding.
template <class T>
bool same_bytes(const T& a, const T& b) {
    return std::ranges::equal(std::as_bytes(std::span(&a, 1)), std::as_bytes(std::span(&b, 1)));
}

}  // namespace

Camera pack_camera(const SceneCamera& camera, glm::ivec2 size) {
    const vec3 back = unit(camera.position - camera.target);
    const vec3 right = camera_right(camera);
    return {camera.projection,
            camera.position,
            {camera.mirrored ? -right : right, cross(back, right), back},
            half_picture(camera, size),
            camera.aperture,
            camera.focus > 0 ? camera.focus : length(camera.target - camera.position)};
}

void ScenePacker::update(const Scene& scene, Warnings& warnings) {
    const std::vector<Placement> placements = place_nodes(scene);
    const SceneConstants before = packed_.constants;
    const PathSettings settings = pack_settings(scene.render);
    changes_.affects_picture |= settings != packed_.settings;
    packed_.settings = settings;
    packed_.size = scene.render.size;
    packed_.camera = pack_camera(in_world(scene.cameras.at(active_camera(scene)), placements), scene.render.size);
    packed_.constants.fog = pack_fog(scene, placements);

    textures_.start_round(scene.render.mipmaps);
    changes_.replace(packed_.materials, pack_materials(scene, textures_, warnings));
    const PackedEnvironment environment = environment_.pack(scene, textures_, packed_.environment_cdf, changes_);
    std::vector<Collider> colliders;
    tbb::parallel_invoke([&] { textures_.finish_round(scene); },
                         [&] { colliders = geometry_.pack(scene, placements, packed_, changes_); });
    changes_.replace(packed_.textures, textures_.textures());
    changes_.affects_picture |=
        !std::ranges::equal(packed_.texel_buffers, textures_.buffers(), {}, &TexelBuffer::bytes, &TexelBuffer::bytes);
    packed_.texel_buffers = textures_.buffers();
    lights_.pack(scene, placements, environment, colliders, packed_, changes_);
    changes_.replace(packed_.colliders, std::move(colliders));
    note_features(packed_);
    changes_.affects_picture |= !same_bytes(before.environment, packed_.constants.environment) ||
                                !same_bytes(before.fog, packed_.constants.fog);
    validate(packed_, &changes_);
    warnings.sum_up();
}

void ScenePacker::update_frame(const Scene& scene, Warnings& warnings) {
    if (std::ranges::all_of(scene.nodes, [](const Node& node) { return node.motion == Motion::none; }))
        return update(scene, warnings);
    if (!is_playing_) {
        for (const Motion hidden : {Motion::moves, Motion::deforms}) {
            Scene steady = scene;
            for (Node& node : steady.nodes) node.visible &= node.motion < hidden;
            update(steady, warnings);
        }
        geometry_.mark(packed_);
        is_playing_ = true;
    }
    geometry_.rewind(packed_);
    update(scene, warnings);
}

std::unique_ptr<ScenePacker> ScenePacker::successor() const {
    auto next = std::make_unique<ScenePacker>();
    next->textures_ = textures_;
    next->environment_ = environment_;
    return next;
}

PackedScene pack_scene(const Scene& scene, Warnings& warnings) {
    ScenePacker packer;
    packer.update(scene, warnings);
    return std::move(packer).release();
}

}  // namespace blitray
