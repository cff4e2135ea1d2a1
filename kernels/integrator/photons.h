// The life of a photon. It starts on a caster, with a light sample from there, so that none is spent on light that
// meets no mirror, and every kind of light has photons. From there on it goes through the stages of a path.
#pragma once

#include "kernels/integrator/shade.h"

namespace blitray {

struct CasterPoint {
    int32_t collider;
    Surface surface;
    float area;  // one over the density of this point
};

BLITRAY_FN CasterPoint sample_caster(const RenderView& view, const Sampler& sampler) {
    const Casters& casters = view.caustics.casters;
    const vec2 u = sampler.point(Draw::pixel);
    const Outcome chosen = sample_outcome(casters.colliders, u.x);
    const Collider& collider = view.scene.colliders[chosen.index];
    CasterPoint point{static_cast<int32_t>(chosen.index), {}, 1 / chosen.probability};
    Corners corners{};
    if (collider.shape == ShapeKind::mesh) {
        const Outcome triangle = sample_outcome(
            casters.triangles.subspan(casters.first_triangles[collider.mesh], collider.triangle_count + 1), u.y);
        corners = fetch_corners(view.scene, collider.first_triangle + triangle.index);
        point.surface = triangle_surface(view.scene, collider, corners,
                                         triangle_point(corners, sample_triangle(sampler.point(Draw::lens))));
        point.area /= triangle.probability;
    } else {
        const ShapePoint on_shape = sample_shape_area(collider, {chosen.remainder, u.y});
        point.surface = shape_surface(collider, on_shape.point, on_shape.face);
    }
    point.area *= sampled_area(
        collider, [&] { return corners; }, point.surface.normal);
    return point;
}

struct Photon {
    Path path;
    vec3 power{0};  // for a throughput of 1
    int32_t caster = kNone;
    uint32_t light_group = 0;
};

// Its ray is just long enough to meet the caster.
template <class Tracer>
BLITRAY_FN Photon start_photon(const PhotonJob& job, uint32_t index, const Tracer& tracer) {
    const SceneView& scene = job.view.scene;
    Photon photon;
    Path& path = photon.path;
    path.light = {vec3(0), ~job.number};  // no pixel has these random numbers
    path.history = {index, 0, 0, kNoDirection, 0};
    const Sampler sampler = path.sampler(job.view.settings);
    const auto key_for = [&](Draw draw, uint32_t kind) {
        return at_time_of(sampler.bits(Draw::time), ray_key(sampler.bits(draw), kind), scene.time_bits);
    };
    const auto [caster, surface, area] = sample_caster(job.view, sampler);
    int32_t chosen = kNone;
    const LightSample light = sample_lights(
        scene, job.view.settings.light_selection, {surface.position, vec3(0)}, sampler.point(Draw::light),
        [&] { return sampler.number(Draw::light_choice); }, time_of(key_for(Draw::light, kRayShadow)), &chosen);
    const float cosine = dot(light.direction, surface.normal);
    if (!(light.pdf > 0 && fabsf(cosine) > 1e-4f) || light.radiance == vec3(0) ||
        !(light.singular || is_small_light(light.pdf)))
        return photon;

    const int32_t material = scene.colliders[caster].material;
    SolidStack& solids = path.interior.solids;
    if (cosine < 0 && (scene.materials[material].flags & kMaterialSolid) != 0) solids = solids.crossed(material, true);
    const Ray shadow = ray_to_light(leave_surface(surface, light.direction), light, key_for(Draw::light, kRayShadow));
    const auto closest_hit = [&](const Ray& ray) { return tracer.closest_hit(scene, ray); };
    const vec3 arriving = light.radiance * transmittance_through_boundaries<kPhotonShading>(
                                               scene, shadow, closest_hit(shadow), solids, closest_hit);
    const float gap = 4 * surface.error / fabsf(cosine);
    path.ray = {surface.position + light.direction * gap, 2 * gap, -light.direction, key_for(Draw::pixel, kRayBounce)};
    photon.power = arriving * (fabsf(cosine) * area / (light.pdf * static_cast<float>(job.photons)));
    photon.caster = caster;
    photon.light_group = group_of(scene, source_of_light(scene, chosen));
    return photon;
}

// How likely it is that a path gathers photons there. Any guess above zero is without bias.
BLITRAY_FN float use_of_photons(const Material& material) {
    const bool is_mirror = make_ggx(material.roughness).smooth() &&
                           (material.metallic == 1 || material.layers.transmission == 1) &&
                           (material.flags & (kMaterialDriven | kMaterialMix)) == 0;
    return is_mirror || (material.flags & kMaterialBoundary) != 0 ? 1.0f / 64 : 1;
}

// Of all the surfaces that it meets, it lands on one, which stands for them all. So the map never fills up.
template <class Tracer>
BLITRAY_FN void trace_photon(const PhotonJob& job, uint32_t index, const Tracer& tracer) {
    const SceneView& scene = job.view.scene;
    auto [path, power, caster, light_group] = start_photon(job, index, tracer);
    Landing landing;
    float own_use = 0;
    float all_uses = 0;
    for (bool goes_on = power != vec3(0); goes_on && path.history.steps < kMaxFreeSteps; ++path.history.steps) {
        const Hit hit = tracer.closest_hit(scene, path.ray);
        if (!hit.found() || (path.history.steps == 0 && collider_of(scene, hit) != caster)) break;
        const Collider& collider = scene.colliders[collider_of(scene, hit)];
        const Lookahead ahead{hit_surface(scene, collider, path.ray, hit),
                              CommonDraws::of(path.sampler(job.view.settings))};
        path.weight.pdf = kFoundByPhotons;  // so that it passes what the camera's rays pass on their way back
        Step<kPhotonShading> step(job.view, path, &ahead, nullptr);
        if (shade_volume(step, hit.t)) break;
        const float use = average(path.weight.throughput) * use_of_photons(scene.materials[collider.material]);
        if (path.history.bounces > 0 && use > 0 &&
            to_unit_float(step.sampler.bits(Draw::landing)) * (all_uses += use) < use) {
            const vec3 from = -path.ray.direction;
            const Surface& surface = ahead.surface;
            landing = {surface.position,
                       dot(from, surface.normal) > 0 ? surface.normal : -surface.normal,
                       power * path.weight.throughput,
                       {from, path.history.bounces, light_group}};
            own_use = use;
        }
        shade_hit(step, hit);
        goes_on = step.result.continues && !path.has(kShadowLike) && path.history.bounces > 0 &&
                  path.history.bounces <= ChosenPhoton::kMostBounces;
    }
    landing.power *= own_use > 0 ? all_uses / own_use : 0;
    if (landing.power != vec3(0) && is_finite(landing.power))
        add_photon(job.view.caustics.map, landing, to_unit_float(path.sampler(job.view.settings).bits(Draw::photon)));
}

}  // namespace blitray
