// From the states that the caller has set to a RenderView for each camera of each world. A view points to its world's
// own colliders, materials, lights and object tree, and to the meshes and textures of all. So the stages need not know
// of worlds, and no light can pass between them.
#pragma once

#include "kernels/batch/inputs.h"
#include "kernels/bvh/object_box.h"
#include "kernels/bvh/world_tree.h"
#include "kernels/integrator/walk_jobs.h"
#include "kernels/lights/lights.h"

namespace blitray {

struct PlacedNode {
    glm::dmat4 to_world;
    bool is_visible;
    int32_t material;
};

// The poses of all nodes and cameras.
struct Poses {
    WorldValues<NodeState> nodes;
    WorldValues<CameraState> cameras;
    DeviceSpan<const NodeLink> links;

    // `node` may be none.
    BLITRAY_FN PlacedNode place(int32_t node, uint32_t world) const {
        PlacedNode placed{glm::dmat4(1), true, kNone};
        for (; node != kNone; node = links[node].parent) {
            const NodeState& state = nodes.at(node, world);
            placed.to_world = from_rows(state.local) * placed.to_world;
            placed.is_visible &= state.is_visible != 0 && state.has_bad_pose == 0;
            if (placed.material == kNone) placed.material = state.material;
        }
        if (!is_usable(placed.to_world)) placed = {glm::dmat4(1), false, placed.material};
        return placed;
    }
};

// A collider that may differ between worlds.
struct Mover {
    ObjectLeaf leaf;
    int32_t instance;               // a node
    int32_t material;               // unless it or an ancestor is given one
    uint32_t first_box, box_count;  // of a mesh's outline
};

// A light of the scene.
struct Lamp {
    Light packed;
    int32_t light, parent;
};

struct CameraLink {
    Camera packed;
    int32_t parent;
};

struct Sky {
    Light sun;  // dark if it has none
    EnvironmentLight light;
    float irradiance;
    uint32_t first_cdf, cdf_count;
};

struct alignas(16) BatchView {
    RenderView render;
    Past past;
    int32_t first_collider;  // of its world, among those of all
};

struct Worlds {
    uint32_t count;
    RenderView common;
    bool has_emitters;

    Poses poses;
    WorldValues<MaterialState> material_states;
    WorldValues<LightState> light_states;
    WorldValues<SkyState> sky_states;

    DeviceSpan<const Mover> movers;
    DeviceSpan<const CenteredBox> outlines;
    DeviceSpan<const int32_t> varied_materials;
    DeviceSpan<const Lamp> lamps;  // the first of the scene's lights; none if no world has its own
    DeviceSpan<const Lamp> suns;
    DeviceSpan<const CameraLink> cameras;
    DeviceSpan<const Sky> skies;

    // One world's after another. Each of these four is empty if all worlds share the common one.
    DeviceSpan<Collider> colliders;
    DeviceSpan<ColliderLabel> labels;
    DeviceSpan<Material> materials;
    DeviceSpan<Light> lights;

    DeviceSpan<Light> world_suns;  // the sky's, and then the scene's
    DeviceSpan<WorldObject> objects;
    DeviceSpan<BvhNode> nodes;  // the common ones, and then each world's
    DeviceSpan<ObjectLeaf> leaves;
    DeviceSpan<BatchView> views;
};

template <class T>
BLITRAY_FN DeviceSpan<T> part_of(DeviceSpan<T> all, size_t index, size_t length) {
    return all.subspan(index * length, length);
}

template <class T>
BLITRAY_FN DeviceSpan<const T> own_or_common(DeviceSpan<T> all, uint32_t world, DeviceSpan<const T> common) {
    return all.empty() ? common : DeviceSpan<const T>(part_of(all, world, common.size()));
}

// An item for each word of `to`, which gets `from` again and again.
struct RepeatJob {
    DeviceSpan<const uint32_t> from;
    DeviceSpan<uint32_t> to;
};

BLITRAY_FN void run_item(const RepeatJob& job, size_t i) { job.to[i] = job.from[i % job.from.size()]; }

// ---- Colliders: an item for each mover of each world ----

struct MoverJob : Worlds {};

BLITRAY_FN WorldObject object_of(const Worlds& w, const Mover& mover, const Collider& collider) {
    const CenteredBox shape = shape_box(collider);
    WorldObject object{shape.center - shape.half, shape.center + shape.half, mover.leaf};
    if (mover.box_count > 0) object = {vec3(kFar), vec3(-kFar), mover.leaf};
    const Matrix3 magnitudes = linear_to_world(collider).magnitudes();
    for (uint32_t i = 0; i < mover.box_count; ++i) {
        const CenteredBox& box = w.outlines[mover.first_box + i];
        const vec3 reach = magnitudes * (box.half + 8 * kEpsilon * absolute(box.center));
        object.low = glm::min(object.low, point_to_world(collider, box.center) - reach);
        object.high = glm::max(object.high, point_to_world(collider, box.center) + reach);
    }
    const vec3 pad = object_padding(collider, object.low, object.high);
    return {object.low - pad, object.high + pad, mover.leaf};
}

BLITRAY_FN void run_item(const MoverJob& w, size_t i) {
    const SceneView& scene = w.common.scene;
    const auto world = static_cast<uint32_t>(i / w.movers.size());
    const Mover& mover = w.movers[i % w.movers.size()];
    const int32_t index = mover.leaf.collider;
    const int32_t node = scene.collider_names[index].node;
    const PlacedNode placed = w.poses.place(node, world);

    Collider collider = scene.colliders[index];
    place_collider(collider, placed.to_world);
    if (const int32_t material = placed.material != kNone ? placed.material : mover.material;
        material != collider.material) {
        collider.material = material;
        collider.flags &= ~kColliderCutOut;
        if ((scene.materials[material].flags & (kMaterialAlphaMask | kMaterialAlphaBlend)) != 0)
            collider.flags |= kColliderCutOut;
    }
    WorldObject object = object_of(w, mover, collider);
    const bool is_shown =
        placed.is_visible && max_component(glm::max(-object.low, object.high)) <= 2 * kLargestCoordinate;
    if (!is_shown) {
        collider.flags |= kRayKinds;
        collider.material = static_cast<int32_t>(scene.materials.size()) - 1;  // the default, which does not glow
    }
    const bool has_tree =
        collider.shape < ShapeKind::mesh ? (collider.flags & kColliderOnlyVolume) == 0 : mover.leaf.root != kNone;
    if (!is_shown || !has_tree || collider.shape == ShapeKind::plane) object.leaf.collider = kNone;
    w.objects[i] = object;
    part_of(w.colliders, world, scene.colliders.size())[index] = collider;
    if (mover.instance == node) return;
    store_rows(part_of(w.labels, world, scene.colliders.size())[index].to_instance,
               inverse(w.poses.place(mover.instance, world).to_world) * placed.to_world);
}

// ---- Materials and lamps: likewise ----

struct MaterialJob : Worlds {};

BLITRAY_FN void run_item(const MaterialJob& w, size_t i) {
    const auto world = static_cast<uint32_t>(i / w.varied_materials.size());
    const int32_t index = w.varied_materials[i % w.varied_materials.size()];
    const MaterialState& state = w.material_states.at(index, world);
    Material& material = part_of(w.materials, world, w.common.scene.materials.size())[index];
    store(material.color, state.color);
    material.roughness = state.roughness;
    material.metallic = state.metallic;
    material.specular = state.specular;
    store(material.emission, state.emission);
    material.flags = (material.flags & ~kMaterialEmits) | (state.emission != vec3(0) ? kMaterialEmits : 0U);
}

struct LampJob : Worlds {};

BLITRAY_FN Light light_in_world(const Worlds& w, const Lamp& lamp, uint32_t world) {
    const LightState& state = w.light_states.at(lamp.light, world);
    const PlacedNode parent = w.poses.place(lamp.parent, world);
    Light light = lamp.packed;
    store(light.position, parent.to_world * glm::dvec4(state.position, 1));
    store(light.direction, unit_or(parent.to_world * glm::dvec4(state.direction, 0), vec3(0, -1, 0)));
    store(light.intensity, parent.is_visible ? state.intensity : vec3(0));
    return light;
}

BLITRAY_FN void run_item(const LampJob& w, size_t i) {
    const auto world = static_cast<uint32_t>(i / w.lamps.size());
    part_of(w.lights, world, w.common.scene.lights.size())[i % w.lamps.size()] =
        light_in_world(w, w.lamps[i % w.lamps.size()], world);
}

// ---- Trees, skies and views: an item for each world, after those above ----

struct ViewJob : Worlds {
    uint32_t seed;
};

BLITRAY_FN Camera camera_in_world(const Worlds& w, const Poses& poses, size_t index, uint32_t world) {
    const CameraLink& link = w.cameras[index];
    Camera camera = link.packed;
    if (link.parent == kNone && poses.cameras.slots[index] == kNone) return camera;
    const CameraState& state = poses.cameras.at(index, world);
    const glm::dmat4 to_world =
        poses.place(state.is_in_world != 0 ? kNone : link.parent, world).to_world * from_rows(state.local);
    const bool is_mirrored = dot(cross(camera.frame.x, camera.frame.y), camera.frame.z) < 0;
    const glm::dvec3 back = normalize(glm::dvec3(to_world[2]));
    const glm::dvec3 right = normalize(cross(glm::dvec3(to_world[1]), back));
    camera.position = to_world[3];
    camera.frame = {is_mirrored ? -right : right, cross(back, right), back};
    camera.aperture = state.aperture;
    camera.focus = state.focus;
    if (state.intrinsics.x > 0) {
        set_intrinsics(camera, state.intrinsics, vec2(w.common.film.width, w.common.film.height));
        camera.skew = state.skew;
        camera.is_distorted |= state.skew != 0;
    }
    return camera;
}

// Returns whether a ray can meet any of its light.
BLITRAY_FN bool set_distant_lights(const Worlds& w, uint32_t world, SceneView& scene) {
    const SkyState& state = w.sky_states.at(0, world);
    const Sky& sky = w.skies[state.index];
    const float turns = state.rotate / 360 - floorf(state.rotate / 360);
    scene.environment = sky.light;
    scene.environment.rotation += turns;
    store(scene.environment.color, to_vec3(sky.light.color) * state.strength);
    scene.environment_cdf = scene.environment_cdf.subspan(sky.first_cdf, sky.cdf_count);

    const DeviceSpan<Light> suns = part_of(w.world_suns, world, w.suns.size() + 1);
    Light own = sky.sun;
    store(own.intensity, to_vec3(own.intensity) * state.strength);
    if (turns != 0)
        store(own.direction, panorama_to_direction(direction_to_panorama(to_vec3(own.direction)) - vec2(turns, 0)));
    size_t count = 0;
    bool can_be_met = to_vec3(scene.environment.color) != vec3(0);
    for (size_t i = 0; i < suns.size(); ++i) {
        const Light sun = i == 0 ? own : light_in_world(w, w.suns[i - 1], world);
        if (to_vec3(sun.intensity) == vec3(0)) continue;
        suns[count++] = sun;
        can_be_met |= sun.outer_versine > 0;
    }
    scene.suns = suns.subspan(0, count);
    share_light_samples(scene, !scene.light_tree.empty(), sky.irradiance * state.strength, suns.subspan(0, count));
    return can_be_met;
}

BLITRAY_FN void run_item(const ViewJob& w, size_t i) {
    const auto world = static_cast<uint32_t>(i);
    BatchView view{
        w.common, {}, static_cast<int32_t>(w.colliders.empty() ? 0 : world * w.common.scene.colliders.size())};
    SceneView& scene = view.render.scene;
    scene.colliders = own_or_common(w.colliders, world, scene.colliders);
    scene.collider_labels = own_or_common(w.labels, world, scene.collider_labels);
    scene.materials = own_or_common(w.materials, world, scene.materials);
    scene.lights = own_or_common(w.lights, world, scene.lights);
    view.render.rays_find_light = set_distant_lights(w, world, scene) || w.has_emitters || scene.has(kLamps);
    if (const size_t movers = w.movers.size(); movers > 0) {
        WorldTreeBuilder tree(part_of(w.objects, world, movers), w.nodes,
                              scene.nodes.size() + world * world_tree_nodes(movers), w.leaves,
                              scene.object_leaves.size() + world * movers);
        scene.trees.object_root = tree.build(scene.trees.object_root);
        scene.nodes = w.nodes;
        scene.object_leaves = w.leaves;
    }
    for (size_t camera = 0; camera < w.cameras.size(); ++camera) {
        const size_t index = world * w.cameras.size() + camera;
        view.past.camera = view.render.camera = camera_in_world(w, w.poses, camera, world);
        view.render.settings.seed = w.seed + static_cast<uint32_t>(index) * 0x9e3779b9u;
        w.views[index] = view;
    }
}

// ---- For optical flow: an item for each collider and then each camera of each world, after the views ----

struct PastJob : Worlds {
    Poses before;
    DeviceSpan<ColliderPast> pasts;
};

BLITRAY_FN void run_item(const PastJob& w, size_t i) {
    const size_t colliders = w.common.scene.colliders.size();
    const auto world = static_cast<uint32_t>(i / (colliders + w.cameras.size()));
    const size_t item = i % (colliders + w.cameras.size());
    const DeviceSpan<ColliderPast> pasts = part_of(w.pasts, world, colliders);
    if (item >= colliders) {
        w.views[world * w.cameras.size() + item - colliders].past = {
            camera_in_world(w, w.before, item - colliders, world), pasts, {}};
        return;
    }
    const int32_t node = w.common.scene.collider_names[item].node;
    const glm::dmat4 is = w.poses.place(node, world).to_world;
    const glm::dmat4 was = w.before.place(node, world).to_world;
    pasts[item] = {{}, kNone, {}};
    store_rows(pasts[item].from_now, was == is ? glm::dmat4(1) : was * inverse(is));
}

}  // namespace blitray
