// One light sample from all the lights of a scene, and the density of a ray's own find.
#pragma once

#include "kernels/lights/distant.h"
#include "kernels/lights/emitters.h"
#include "kernels/lights/lamps.h"
#include "kernels/lights/light_tree.h"
#include "kernels/options.h"

namespace blitray {

// Stretches u for reuse.
template <Features Mask>
BLITRAY_FN LightChoice choose_local_light(const SceneView& scene, LightSelection selection, const Receiver& receiver,
                                          float& u) {
    if (selection == LightSelection::tree) return descend_light_tree<Mask>(scene, receiver, u);
    const Outcome outcome = sample_outcome(scene.light_power, u);
    u = outcome.remainder;
    return {static_cast<int32_t>(outcome.index), outcome.probability};
}

BLITRAY_FN LightSample chosen_with(LightSample sample, float probability) {
    sample.pdf *= probability;
    return sample;
}

// Of a mesh's light: whether it stands for the next triangle too.
BLITRAY_FN bool is_pair(const Light& light) {
    return light.type == LightKind::parallelogram || light.type == LightKind::rectangle;
}

// The Light of a mesh that has moved is out of date, so its triangles are sampled through their collider.
template <bool HasGraphs>
BLITRAY_COLD_FN LightSample sample_moved_light(const SceneView& scene, const Light& light, vec3 viewer, vec2 u) {
    const uint32_t triangle = light.triangle + (is_pair(light) && choose(u.y, 0.5f) ? 1 : 0);
    return chosen_with(sample_emitter<HasGraphs>(scene, light.collider, triangle, viewer, u),
                       is_pair(light) ? 0.5f : 1);
}

template <Features Mask>
BLITRAY_FN LightSample sample_local_light(const SceneView& scene, const Light& light, vec3 viewer, vec2 u, float time) {
    if (has_any(Mask, kMovingLight) && light.collider != kNone && is_in_motion(scene.colliders[light.collider]))
        return sample_moving_emitter(scene, light.collider, light.triangle, viewer, u, time);
    if (has_any(Mask, kMovedLights) && scene.has(kMovedLights) && light.collider != kNone &&
        scene.colliders[light.collider].moved_lights != kNone)
        return sample_moved_light<has_any(Mask, kGraphs)>(scene, light, viewer, u);
    if (has_any(Mask, kLamps) && scene.has(kLamps) && light.collider == kNone)
        return sample_lamp(scene, light, viewer, u);
    if (is_flat(light)) return sample_flat(fetch(light), viewer, u);
    switch (light.type) {
        case LightKind::point:
        case LightKind::spot:
        case LightKind::smooth_spot:
        case LightKind::linear_spot: return sample_punctual(light, viewer);
        case LightKind::surface:
            return has_any(Mask, kSurfaceLights)
                       ? sample_emitter<has_any(Mask, kGraphs)>(scene, light.collider, light.triangle, viewer, u)
                       : LightSample{};
        case LightKind::sun:
        case LightKind::rectangle_lamp:
        case LightKind::disk_lamp:
        case LightKind::triangle:
        case LightKind::parallelogram:
        case LightKind::rectangle:
        case LightKind::ellipse: break;
    }
    return {};
}

// A light that has been chosen is named by its index; the environment by none, and the suns from this downwards.
constexpr int32_t kFirstSun = -2;

template <Features Mask>
BLITRAY_FN LightSample sample_distant_lights(const SceneView& scene, vec2 u, int32_t& chosen) {
    float left = 1 - scene.local_light_probability;
    for (size_t i = 0; i < scene.suns.size(); ++i) {
        const Light& sun = scene.suns[i];
        chosen = kFirstSun - static_cast<int32_t>(i);
        if (choose(u.x, sun.probability / left)) return chosen_with(sample_sun(sun, u), sun.probability);
        left -= sun.probability;
    }
    chosen = kNone;
    if (scene.environment.probability == 0) return {};
    return chosen_with(sample_environment<Mask>(scene, u), scene.environment.probability);
}

// One point chooses both the light and the place on it, which stratifies the two together. Where the choice leaves
// too few of its bits, `fresh_number` is called for more.
template <Features Mask = kFullShading, class Random>
BLITRAY_FN LightSample sample_lights(const SceneView& scene, LightSelection selection, const Receiver& receiver, vec2 u,
                                     Random fresh_number, float time = 0.5f, int32_t* chosen = nullptr) {
    int32_t unused = kNone;
    int32_t& name = has_any(Mask, kSortedLight) && chosen != nullptr ? *chosen : unused;
    if (!choose(u.x, scene.local_light_probability)) return sample_distant_lights<Mask>(scene, u, name);
    const LightChoice choice = choose_local_light<Mask>(scene, selection, receiver, u.x);
    if (!(choice.probability > 0)) return {};
    name = choice.light;
    if (choice.probability < 0x1p-8f) u.x = fresh_number();
    return chosen_with(sample_local_light<Mask>(scene, scene.lights[choice.light], receiver.position, u, time),
                       scene.local_light_probability * choice.probability);
}

// Local and distant lights get half of the samples each. Distant ones share theirs by the root of their irradiance,
// so that a sky is not starved beside its sun: in the shade it is all there is. An even sky gets few, since bounces
// find it about as well; but a shadow catcher has only light samples.
template <class Suns>
BLITRAY_FN void share_light_samples(SceneConstants& scene, bool has_local_lights, float sky_irradiance, Suns suns) {
    const auto weight_of = [](const Light& sun) { return sqrtf(average(to_vec3(sun.intensity))); };
    const bool is_even =
        scene.environment.texture == kNone && scene.environment.graph == kNone && !scene.has(kShadowCatchers);
    const float sky = sqrtf(sky_irradiance) * (is_even ? 0.125f : 1);
    float total = sky;
    for (size_t i = 0; i < suns.size(); ++i) total += weight_of(suns[i]);
    const float local = has_local_lights ? (total == 0 ? 1 : (is_even && total == sky ? 0.875f : 0.5f)) : 0;
    scene.local_light_probability = local;
    scene.environment.probability = total > 0 ? (1 - local) * sky / total : 0;
    for (size_t i = 0; i < suns.size(); ++i)
        suns[i].probability = total > 0 ? (1 - local) * weight_of(suns[i]) / total : 0;
}

// With selection by power.
BLITRAY_FN float power_probability(const SceneView& scene, const Collider& collider, const Light& light) {
    return outcome_probability(scene.light_power, collider.first_light + light.triangle - collider.first_triangle);
}

BLITRAY_COLD_FN float moved_light_pdf(const SceneView& scene, LightSelection selection, Receiver receiver,
                                      const Collider& collider, const Light& light, uint32_t triangle, vec3 point,
                                      vec3 normal) {
    const float choice =
        selection == LightSelection::tree
            ? moved_leaf_probability(scene, receiver, light.tree_leaf, scene.moved_lights[collider.moved_lights])
            : power_probability(scene, collider, light);
    return scene.local_light_probability * choice * (is_pair(light) ? 0.5f : 1) *
           emitter_pdf(scene, collider, triangle, receiver.position, point, normal);
}

// The density with which sample_lights gives a point on an emitter. It never gives one on an unbounded plane or a
// curve. The last two arguments are for a collider that is in motion.
template <Features Mask = kFullShading>
BLITRAY_FN float emitter_sample_pdf(const SceneView& scene, LightSelection selection, const Receiver& receiver,
                                    const Collider& collider, uint32_t primitive, vec3 point, vec3 normal,
                                    int32_t collider_index = kNone, float time = 0.5f) {
    if (collider.first_light == kNone) return 0;
    const uint32_t index =
        collider.first_light + (collider.shape == ShapeKind::mesh ? primitive - collider.first_triangle : 0);
    const Light& light = scene.lights[index];
    if (light.tree_leaf == kNone) return 0;
    if (has_any(Mask, kMovedLights) && collider.moved_lights != kNone)
        return moved_light_pdf(scene, selection, receiver, collider, light, primitive, point, normal);
    const float choice = selection == LightSelection::tree ? light_tree_probability(scene, receiver, light.tree_leaf)
                                                           : power_probability(scene, collider, light);
    if (has_any(Mask, kMovingLight) && is_in_motion(collider))
        return scene.local_light_probability * choice *
               moving_emitter_pdf(scene, collider_index, primitive, receiver.position, point, normal, time);
    return scene.local_light_probability * choice *
           (!has_any(Mask, kSurfaceLights) || is_flat(light)
                ? flat_pdf(light, receiver.position, point)
                : emitter_pdf(scene, collider, primitive, receiver.position, point, normal));
}

}  // namespace blitray
