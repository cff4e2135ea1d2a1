#include "pack/scene_packer.h"

#include <algorithm>
#include <utility>

#include <tbb/parallel_invoke.h>

#include "pack/lamps.h"
#include "pack/materials.h"
#include "pack/motion.h"
#include "scene/cameras.h"
#include "scene/light_groups.h"

namespace blitray {
namespace {

PathSettings pack_settings(const RenderSettings& r) {
    return {static_cast<uint32_t>(r.seed),
            static_cast<uint32_t>(r.bounces),
            r.filter,
            r.light_sampling,
            r.light_selection,
            r.backdrop == Backdrop::exact ? Backdrop::transparent : r.backdrop,
            r.backdrop == Backdrop::exact ? vec3(0) : r.backdrop_color,
            r.clamp,
            r.caustics ? 0 : r.roughen,
            r.mipmaps,
            r.roulette,
            static_cast<uint32_t>(r.roulette_start),
            r.clear_glass,
            r.shadow_fade,
            r.guiding,
            r.caustics};
}

std::vector<Index> indices_in(const SceneEdits& edits, Section section) {
    std::vector<Index> indices;
    for (const Item item : edits.items) {
        if (item.section == section) indices.push_back(item.index);
    }
    return indices;
}

void put_in_if(bool condition, std::set<Index>& set, Index index) {
    if (condition) {
        set.insert(index);
    } else {
        set.erase(index);
    }
}

// Packing all of them is parallel, and gives better trees.
bool are_many(size_t nodes, const Scene& scene) { return nodes > 1024 + scene.nodes.size() / 8; }

}  // namespace

Camera pack_camera(const SceneCamera& camera, glm::ivec2 size) {
    const vec3 back = unit(camera.position - camera.target);
    const vec3 right = camera_right(camera);
    const bool is_distorted = can_be_calibrated(camera) && (camera.distortion != Distortion() || camera.skew != 0);
    return {camera.projection,
            camera.position,
            {camera.mirrored ? -right : right, cross(back, right), back},
            half_picture(camera, size),
            lens_radius(camera),
            camera.focus > 0 ? camera.focus : length(camera.target - camera.position),
            2.0f * picture_shift(camera, size) * half_picture(camera, size),
            camera.near_clip,
            camera.far_clip > 0 ? camera.far_clip : kFar,
            is_distorted,
            is_distorted ? camera.skew : 0,
            camera.distortion};
}

// Settings, camera and fog.
void ScenePacker::pack_view(const Scene& scene, std::span<const Index> edited_nodes) {
    const PathSettings settings = pack_settings(scene.render);
    changes_.affects_picture |= std::exchange(packed_.settings, settings) != settings;
    packed_.size = scene.render.size;
    packed_.constants.label_alpha = scene.render.label_alpha;
    if (camera_ >= std::ssize(scene.cameras) || scene.cameras[camera_].name != scene.render.camera)
        camera_ = active_camera(scene);
    packed_.camera = pack_camera(in_world(scene.cameras.at(camera_), placements_.placements()), scene.render.size);
    changes_.replace(packed_.camera_poses,
                     ShutterPoses(scene, placements_.placements()).of_camera(scene.cameras[camera_]));
    packed_.constants.shutter = scene.render.shutter;
    frame_ = scene.render.frame;
    const Fog fog = fog_.pack(scene, placements_.placements(), edited_nodes);
    changes_.affects_picture |= !same_bytes(std::exchange(packed_.constants.fog, fog), fog);
}

// One that is a graph waits for its texels.
void ScenePacker::pack_environment(const Scene& scene) {
    if (scene.environment.type == EnvironmentType::graph) return;
    packed_environment_ =
        environment_.pack(scene, !catcher_nodes_.empty(), textures_, packed_.environment_cdf, changes_);
}

// A round has everything refer to its textures again, so that those which nothing uses can go.
std::vector<Material> ScenePacker::start_texture_round(const Scene& scene) {
    textures_.start_round(scene.render.mipmaps);
    std::vector<Material> materials(scene.materials.size() + 1);
    GraphWords words;
    environment_.compile(scene, textures_, words);
    for (Index i = 0; i < std::ssize(materials); ++i) materials[i] = pack_material(scene, i, textures_, words);
    changes_.replace(packed_.graph_words, std::move(words));
    has_varying_media_ = std::ranges::any_of(scene.materials, &SceneMaterial::has_varying_medium);
    uses_graphs_ = !packed_.graph_words.empty() || has_varying_media_ ||
                   scene.environment.type == EnvironmentType::graph ||
                   std::ranges::any_of(scene.materials, [&](const SceneMaterial& m) { return uses_graphs(scene, m); });
    packed_.profiles = pack_profiles(scene, textures_);
    pack_environment(scene);
    return materials;
}

void ScenePacker::store_textures() {
    changes_.replace(packed_.textures, textures_.textures());
    // The majorants of volumes follow those of the textures, until `finish` puts them back.
    std::erase_if(packed_.texel_buffers, [](const TexelBuffer& buffer) { return buffer.name == kMajorantsName; });
    changes_.affects_picture |=
        !std::ranges::equal(packed_.texel_buffers, textures_.buffers(), {}, &TexelBuffer::bytes, &TexelBuffer::bytes);
    packed_.texel_buffers = textures_.buffers();
}

void ScenePacker::pack_sorting(const Scene& scene) {
    static_assert(LightGroups::kMost == kMostLightGroups);
    SceneConstants& constants = packed_.constants;
    const uint32_t passes = wants_shading_passes(scene.render) ? kShadingPasses : 0;
    changes_.affects_picture |= std::exchange(constants.shading_passes, passes) != passes;
    std::vector<uint32_t> sources;
    constants.light_group_count = 0;
    if (wants_light_groups(scene.render)) {
        const LightGroups groups(scene);
        constants.light_group_count = groups.names.size();
        sources.resize(1 + packed_.materials.size());
        std::ranges::copy(groups.of_materials, sources.begin() + 1);
        for (const Index light : lights_.origins(packed_environment_))
            sources.push_back(light == kNone ? 0 : groups.of_lights[light]);
    }
    changes_.replace(packed_.light_groups, std::move(sources));
}

void ScenePacker::finish(const Scene& scene, Warnings& warnings) {
    if (scene.environment.type == EnvironmentType::graph)
        packed_environment_ = environment_.pack_graph(scene, !catcher_nodes_.empty(), packed_, changes_);
    if (has_varying_media_ || !packed_.volumes.empty())
        volumes_.pack(scene, textures_.buffers().size(), packed_, changes_);
    packed_.constants.time_bits = packed_.motions.empty() && packed_.camera_poses.empty() ? 0 : kTimeBits;
    pack_sorting(scene);
    features_.write(lights_.features(packed_) | (packed_.constants.sorted_layers() > 0 ? kSortedLight : 0U) |
                        volumes_.features() | (packed_environment_.light.graph != kNone ? kGraphs : 0U),
                    packed_.constants);
    lights_.share_samples(packed_environment_, packed_, changes_);
    validate(packed_, &changes_);
    for (const Index material : dark_media_) warn_of_dark_medium(scene.materials[material], warnings);
    warnings.sum_up();
    is_whole_ = true;
}

void ScenePacker::update(const Scene& scene, Warnings& warnings) {
    is_whole_ = false;
    changes_.is_repacked = true;
    placements_ = PlacementCache(scene);
    const std::vector<Placement>& placements = placements_.placements();
    fog_ = {};
    pack_view(scene, {});
    catcher_nodes_.clear();
    for (Index i = 0; i < std::ssize(scene.nodes); ++i) put_in_if(scene.nodes[i].shadow_catcher, catcher_nodes_, i);
    changes_.replace(packed_.materials, start_texture_round(scene));
    for (const SceneLight& light : scene.lights) {
        if (light.profile != kNone && scene.textures[light.profile].pattern != Pattern::image)
            warnings.add(light.origin, "a light's 'profile' is ignored unless it is an IES file or an image");
    }
    dark_media_.clear();
    for (Index i = 0; i < std::ssize(scene.materials); ++i)
        put_in_if(has_dark_medium(packed_.materials[i]), dark_media_, i);

    diced_.update(scene, placements, warnings);
    std::vector<Collider> colliders;
    tbb::parallel_invoke([&] { textures_.finish_round(scene); },
                         [&] { colliders = geometry_.pack(scene, placements, diced_, packed_, changes_); });
    store_textures();
    lights_.pack(scene, placements, std::move(colliders), packed_, changes_);
    features_ = FeatureTally(packed_);
    finish(scene, warnings);
}

// Returns the nodes whose colliders have to follow their materials.
std::vector<Index> ScenePacker::patch_materials(const Scene& scene, const SceneEdits& edits, bool needs_round) {
    const bool had_varying_media = has_varying_media_;
    std::set<Index> unlike;
    const auto take = [&](Index index, const Material& material) {
        if (!is_alike_for_colliders(packed_.materials[index], material)) unlike.insert(index);
        changes_.set(packed_.materials, index, material);
        features_.update_material(packed_, index);
        put_in_if(has_dark_medium(material), dark_media_, index);
    };
    // Programs lie side by side, and a mix depends on its parts.
    for (const Index index : indices_in(edits, Section::material))
        needs_round |=
            uses_graphs_ || uses_graphs(scene, scene.materials[index]) || scene.materials[index].has_varying_medium();
    needs_round |=
        edits.touches(Section::environment) && (uses_graphs_ || scene.environment.type == EnvironmentType::graph);
    if (!needs_round) {
        GraphWords words;
        for (const Index index : indices_in(edits, Section::material))
            take(index, pack_material(scene, index, textures_, words));
        const int32_t sky = packed_environment_.light.texture;
        pack_environment(scene);
        needs_round = !words.empty() || textures_.needs_round() || packed_environment_.light.texture != sky;
    }
    if (needs_round) {
        const std::vector<Material> materials = start_texture_round(scene);
        for (Index i = 0; i < std::ssize(materials); ++i) take(i, materials[i]);
        textures_.finish_round(scene);
        store_textures();
    }
    std::vector<Index> nodes;
    for (const Index collider : features_.users_of(unlike)) nodes.push_back(packed_.collider_nodes[collider]);
    for (size_t i = 0; had_varying_media && i < packed_.colliders.size(); ++i) {
        const Collider& collider = packed_.colliders[i];
        if ((collider.flags & kColliderOnlyVolume) != 0 && unlike.contains(collider.material))
            nodes.push_back(packed_.collider_nodes[i]);
    }
    return nodes;
}

bool ScenePacker::patch(const Scene& scene, const SceneEdits& edits, Warnings& warnings) {
    if (!std::exchange(is_whole_, false) || scene.materials.size() + 1 != packed_.materials.size()) return false;
    const RenderSettings& render = scene.render;
    if (render.shutter != packed_.constants.shutter || (render.shutter > 0 && render.frame != frame_)) return false;
    const std::optional<SceneEdits> affected = placements_.follow(scene, edits);
    if (!affected) return false;
    const std::vector<Placement>& placements = placements_.placements();
    std::vector<Index> nodes = indices_in(*affected, Section::node);
    if (are_many(nodes.size(), scene) || !diced_.follow(scene, placements, *affected)) return false;
    const auto has_new_profile = [&](Index light) {
        return scene.lights[light].profile != kNone && !packed_.profiles.contains(scene.lights[light].profile);
    };
    const auto has_profile = [](const SceneLight& light) { return light.profile != kNone; };
    const bool changes_textures = edits.touches(Section::texture) || scene.render.mipmaps != packed_.settings.mipmaps;
    if (std::ranges::any_of(indices_in(edits, Section::light), has_new_profile) ||
        (changes_textures && std::ranges::any_of(scene.lights, has_profile)))
        return false;
    pack_view(scene, nodes);
    for (const Index node : nodes) put_in_if(scene.nodes[node].shadow_catcher, catcher_nodes_, node);
    std::ranges::copy(patch_materials(scene, *affected, changes_textures), std::back_inserter(nodes));
    if (are_many(nodes.size(), scene)) return false;

    std::vector<ColliderEdit> colliders;
    for (const Index node : std::set(nodes.begin(), nodes.end())) {
        const Index index = geometry_.collider_of(node);
        if (index != kNone) colliders.push_back({index, packed_.colliders[index]});
        if (!geometry_.patch(scene, placements, diced_, node, packed_, changes_)) return false;
        if (index != kNone) features_.update_collider(packed_, index);
    }
    lights_.patch(scene, placements, indices_in(*affected, Section::light), colliders, packed_, changes_);
    finish(scene, warnings);
    return true;
}

void ScenePacker::update_frame(const Scene& scene, Warnings& warnings) {
    // A mesh that is diced for the view may be another in each frame.
    const auto motion_of = [](const Node& node) { return node.edge_pixels > 0 ? Motion::deforms : node.motion; };
    if (std::ranges::all_of(scene.nodes, [&](const Node& node) { return motion_of(node) == Motion::none; }))
        return update(scene, warnings);
    if (!is_playing_) {
        for (const Motion hidden : {Motion::moves, Motion::deforms}) {
            Scene steady = scene;
            for (Node& node : steady.nodes) node.visible &= motion_of(node) < hidden;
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
    next->diced_ = diced_;
    next->volumes_ = volumes_;
    return next;
}

PackedScene pack_scene(const Scene& scene, Warnings& warnings) {
    ScenePacker packer;
    packer.update(scene, warnings);
    return std::move(packer).release();
}

}  // namespace blitray
