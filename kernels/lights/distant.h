// Light from beyond the scene: the environment and suns.
#pragma once

#include "kernels/geometry/panorama.h"
#include "kernels/graph/interpreter.h"
#include "kernels/lights/light_sample.h"
#include "kernels/sampling/distribution.h"
#include "kernels/sampling/warp.h"

namespace blitray {

// A graph sees the environment as the inside of a ball of radius 1.
BLITRAY_COLD_FN vec3 environment_graph(const SceneView& scene, int32_t program, vec3 direction, RayFacts ray) {
    Surface surface{};
    surface.position = direction;
    surface.normal = surface.shading_normal = -direction;
    return graph_radiance({scene, surface, kNone, 0, -direction, ray}, program);
}

// `uv` is in its own image, which may be turned.
template <Features Mask>
BLITRAY_FN vec3 environment_radiance(const SceneView& scene, vec2 uv, vec3 direction, const RayFacts& ray) {
    if (has_any(Mask, kGraphs) && scene.environment.graph != kNone) {
        if (scene.environment.rotation != 0) direction = panorama_to_direction(uv);
        return to_vec3(scene.environment.color) * environment_graph(scene, scene.environment.graph, direction, ray);
    }
    const TextureRef ref{scene.environment.texture, kSampleSrgb, 0, kWrapRepeat, kWrapClamp, {}};
    return to_vec3(scene.environment.color) *
           vec3(filter_texture(scene, fetch(scene.textures[ref.texture]), ref, uv, 0));
}

BLITRAY_FN DeviceSpan<const CdfEntry> environment_rows(const SceneView& scene) {
    return scene.environment_cdf.subspan(0, scene.environment.rows + 1);
}

BLITRAY_FN DeviceSpan<const CdfEntry> environment_columns(const SceneView& scene, uint32_t row) {
    const uint32_t entries = scene.environment.columns + 1;
    return scene.environment_cdf.subspan(scene.environment.rows + 1 + row * entries, entries);
}

// A texel is chosen, and then a point of its tent. So the density is filtered as the image is, and follows it exactly.
BLITRAY_FN float environment_pdf(const SceneView& scene, vec2 uv, vec3 direction) {
    const EnvironmentLight& environment = scene.environment;
    const Taps x = filter_taps(uv.x, environment.columns, kWrapRepeat, false);
    const Taps y = filter_taps(uv.y, environment.rows, kWrapClamp, false);
    const auto in_row = [&](uint32_t row) {
        const DeviceSpan<const CdfEntry> columns = environment_columns(scene, row);
        return outcome_probability(environment_rows(scene), row) *
               blend(outcome_probability(columns, x.first), outcome_probability(columns, x.second), x.weight);
    };
    const float sine = max(sqrtf(square(direction.x) + square(direction.z)), 1e-10f);
    return blend(in_row(y.first), in_row(y.second), y.weight) *
           static_cast<float>(environment.columns * environment.rows) / (2 * kPi * kPi * sine);
}

// The environment as a ray meets it, with the density of sample_environment.
template <Features Mask = kFullShading>
BLITRAY_FN LightSample environment_towards(const SceneView& scene, vec3 direction, const RayFacts& ray = {}) {
    const EnvironmentLight& environment = scene.environment;
    if (environment.columns == 0) return {direction, to_vec3(environment.color), cone_pdf(2)};
    const vec2 uv = direction_to_panorama(direction) + vec2(environment.rotation, 0);
    return {direction, environment_radiance<Mask>(scene, uv, direction, ray), environment_pdf(scene, uv, direction)};
}

template <Features Mask = kFullShading>
BLITRAY_FN LightSample sample_environment(const SceneView& scene, vec2 u) {
    const EnvironmentLight& environment = scene.environment;
    if (environment.columns == 0) return {sample_cone(u, 2), to_vec3(environment.color), cone_pdf(2)};
    const Outcome row = sample_outcome(environment_rows(scene), u.y);
    const Outcome column = sample_outcome(environment_columns(scene, row.index), u.x);
    vec2 uv = (vec2(column.index, row.index) + 0.5f + vec2(sample_tent(column.remainder), sample_tent(row.remainder))) /
              vec2(environment.columns, environment.rows);
    uv.y = 1 - fabsf(1 - fabsf(uv.y));  // what reaches beyond a pole is folded back
    const vec3 direction = panorama_to_direction({uv.x - environment.rotation, uv.y});
    return {direction, environment_radiance<Mask>(scene, uv, direction, RayFacts{}),
            environment_pdf(scene, uv, direction)};
}

// A disc of even radiance, whose irradiance on a surface that faces it is the light's intensity.
BLITRAY_FN vec3 sun_radiance(const Light& sun) {
    return to_vec3(sun.intensity) / (kPi * sun.outer_versine * (2 - sun.outer_versine));
}

BLITRAY_FN bool within_sun(const Light& sun, vec3 direction) {
    return versine_between(direction, -to_vec3(sun.direction)) < sun.outer_versine;
}

BLITRAY_FN LightSample sample_sun(const Light& sun, vec2 u) {
    const vec3 center = -to_vec3(sun.direction);
    if (sun.outer_versine == 0) return {center, to_vec3(sun.intensity), 1, true};
    return {frame_around(center).to_world(sample_cone(u, sun.outer_versine)), sun_radiance(sun),
            cone_pdf(sun.outer_versine)};
}

}  // namespace blitray
