// sample_lights of kernels/lights, for each lane. Lights that are not flat are left to the kernels' own code.
#pragma once

#include "device/cpu/lanes/distant.h"
#include "device/cpu/lanes/spherical_rectangle.h"
#include "kernels/lights/lights.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

struct Angles {
    Floats cosine, sine;

    static Angles with_cosine(Floats c) { return {c, safe_sqrt(1 - c * c)}; }

    Angles reduced_by(const Angles& other) const {
        return select(at_most(other.cosine, cosine), Angles{floats(1), Floats{}},
                      Angles{cosine * other.cosine + sine * other.sine, sine * other.cosine - cosine * other.sine});
    }
};

struct LightNodes {
    Vec3 center;
    Floats radius;
    Vec3 axis;
    Floats intensity, cos_spread, cos_falloff;
    Words child, parent;
};

// The basic form's surfaces are lit from one side.
inline Floats importance(const LightNodes& node, const Vec3& position, const Vec3& side) {
    const Vec3 from_center = position - node.center;
    const Floats distance2 = max(length_squared(from_center), 1e-30f);
    const Floats nearness = 1 / sqrt(distance2);
    const Floats sine = node.radius * nearness;
    const Angles size{safe_sqrt(1 - sine * sine), sine};
    const Floats facing = Angles::with_cosine(dot(from_center, node.axis) * nearness)
                              .reduced_by(Angles::with_cosine(node.cos_spread))
                              .reduced_by(size)
                              .cosine;
    const Floats incidence = Angles::with_cosine(-dot(from_center, side) * nearness).reduced_by(size).cosine;
    return select(
        at_most(distance2, square(node.radius)), node.intensity / max(distance2, 0.25f * square(node.radius)),
        only(at_most(node.cos_falloff, facing), node.intensity * facing * max(incidence, 0) * square(nearness)));
}

inline Outcomes descend_light_tree(const SceneView& scene, Mask mask, const Vec3& position, const Vec3& side,
                                   Floats u) {
    Words child = words(scene.light_tree[0].child);
    Floats probability = floats(1);
    while (any(mask &= ~has_any(child, 0x80000000u))) {
        const Words first = select(mask, child, words(1));
        const auto left = load_lanes<LightNodes>(elements(scene.light_tree, first));
        const auto right = load_lanes<LightNodes>(elements(scene.light_tree, first + 1));
        const Floats left_importance = importance(left, position, side);
        const Floats right_importance = importance(right, position, side);
        const Floats total = left_importance + right_importance;
        probability = only(~mask | greater(total, 0), probability);
        mask &= greater(total, 0);
        const Mask go_left = choose(mask, u, left_importance / total);
        probability =
            select(mask, probability * (select(go_left, left_importance, right_importance) / total), probability);
        child = select(mask, select(go_left, left.child, right.child), child);
    }
    return {~child, probability, u};
}

struct Lights {
    Words type, collider, triangle, tree_leaf;
    Vec3 position;
    Floats inner_versine;
    Vec3 direction;
    Floats outer_versine;
    Vec3 intensity;
    Floats probability;
    Vec3 edge_u;
    Floats area;
    Vec3 edge_v;
    Floats error;
};

inline LightSamples sample_flat(const Lights& light, Mask mask, const Vec3& viewer, const Vec2& u) {
    const Floats height = dot(viewer - light.position, light.direction);
    mask &= greater(height, 0) | ~less(light.outer_versine, 2);

    const Vec2 in_triangle =
        select(greater(u.y, u.x), Vec2{0.5f * u.x, u.y - 0.5f * u.x}, Vec2{u.x - 0.5f * u.y, 0.5f * u.y});
    Vec2 place = select(equal(light.type, BLITRAY_LIGHT_TRIANGLE), in_triangle, u);
    if (const Mask round = mask & equal(light.type, BLITRAY_LIGHT_ELLIPSE); any(round))
        place = select(round, sample_disk(u), place);
    Vec3 sampled(place.x, place.y, Floats{});
    const Vec3 diagonal = light.edge_u + light.edge_v;
    const Mask is_near =
        less(length_squared(light.position + 0.5f * diagonal - viewer), 0.6f * length_squared(diagonal));
    if (const Mask near = mask & is_near & equal(light.type, BLITRAY_LIGHT_RECTANGLE); any(near))
        sampled = select(near, sample_near_rectangle(light.position - viewer, light.edge_u, light.edge_v, u), sampled);

    const Vec3 point = light.position + (light.edge_u * sampled.x + light.edge_v * sampled.y);
    const Floats distance2 = length_squared(point - viewer);
    const Vec3 direction = unit(point - viewer);
    const Floats seen_area = light.area * abs(dot(direction, light.direction));
    const Floats pdf =
        select(greater(sampled.z, 0), sampled.z, only(greater(seen_area, 1e-30f * distance2), distance2 / seen_area));
    const Floats error = light.error + kAimError * sqrt(distance2);
    return {direction, light.intensity, only(mask & greater(distance2, 0), pdf),
            Words{},   Words{},         point + light.direction * copy_sign(error, height)};
}

inline LightSamples sample_local_lights(const SceneView& scene, LightSelection selection, Mask mask,
                                        const Vec3& position, const Vec3& side, Vec2 u, const Samplers& sampler) {
    const Distributions by_power{scene.light_power, Words{}, static_cast<uint32_t>(scene.light_power.size() - 1)};
    const Outcomes choice =
        selection == LightSelection::tree ? descend_light_tree(scene, mask, position, side, u.x) : by_power.sample(u.x);
    mask &= greater(choice.probability, 0);
    if (none(mask)) return LightSamples::none();
    u.x = choice.remainder;
    if (const Mask spent = mask & less(choice.probability, 0x1p-8f); any(spent))
        u.x = select(spent, sampler.number(Draw::light_choice), u.x);

    const Pointers<const Light> stored = elements(scene.lights, filled(mask, choice.index));
    const auto light = load_lanes<Lights>(stored);
    const Mask others = mask & below(light.type, BLITRAY_LIGHT_TRIANGLE);
    LightSamples samples =
        none(mask & ~others) ? LightSamples::none() : sample_flat(light, mask & ~others, position, u);
    for_lanes(others, [&](uint32_t lane) {
        const LightSample one = sample_local_light<false>(scene, *stored[lane], position[lane], u[lane]);
        set_lane(samples.direction, lane, one.direction);
        set_lane(samples.radiance, lane, one.radiance);
        set_lane(samples.target, lane, one.target);
        samples.pdf[lane] = one.pdf;
        samples.singular[lane] = one.singular;
        samples.distant[lane] = one.distant;
    });
    samples.pdf *= scene.local_light_probability * choice.probability;
    return samples;
}

inline LightSamples sample_lights(const SceneView& scene, LightSelection selection, const Vec3& position,
                                  const Vec3& side, const Samplers& sampler) {
    Vec2 u = sampler.paired_point(Draw::light);
    const Mask local = choose(all_lanes(), u.x, floats(scene.local_light_probability));
    LightSamples samples =
        none(local) ? LightSamples::none() : sample_local_lights(scene, selection, local, position, side, u, sampler);
    Mask distant = ~local;
    const auto take = [&](Mask mask, LightSamples chosen, float probability) {
        chosen.pdf *= probability;
        samples = select(mask, chosen, samples);
        distant &= ~mask;
    };
    float left = 1 - scene.local_light_probability;
    for (size_t i = 0; i < scene.suns.size(); ++i) {
        const Light& sun = scene.suns[i];
        if (const Mask chosen = choose(distant, u.x, floats(sun.probability / left)); any(chosen))
            take(chosen, sample_sun(sun, u), sun.probability);
        left -= sun.probability;
    }
    if (any(distant) && scene.environment.probability != 0)
        take(distant, sample_environment(scene, distant, u), scene.environment.probability);
    samples.pdf = only(~distant, samples.pdf);
    return samples;
}

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
