// Lamps with a size or a profile. They are no colliders: rays pass through them, and take their light along.
#pragma once

#include "kernels/geometry/panorama.h"
#include "kernels/lights/flat.h"
#include "kernels/lights/punctual.h"
#include "kernels/shading/texture.h"

namespace blitray {

BLITRAY_FN bool is_area_lamp(const LampLight& lamp) {
    return lamp.type == LightKind::rectangle_lamp || lamp.type == LightKind::disk_lamp;
}

// Whether a ray can meet it.
BLITRAY_FN bool has_size(const LampLight& lamp) { return lamp.radius > 0; }

// Z is the way in which it shines.
BLITRAY_FN Frame frame_of(const LampLight& lamp) { return frame_around(to_vec3(lamp.direction), to_vec3(lamp.right)); }

// A profile's top is along the lamp's axis, and its middle towards its right.
BLITRAY_FN vec3 profile_towards(const SceneView& scene, const LampLight& lamp, vec3 local) {
    if ((lamp.flags & kLampHasProfile) == 0) return vec3(1);
    const TextureRef ref{lamp.profile, kSampleSrgb, 0, kWrapRepeat, kWrapClamp, {1, 0, 0, 0, 1, 0}};
    const vec2 uv =
        direction_to_panorama({(lamp.flags & kLampMirrorsProfile) != 0 ? local.y : -local.y, local.z, -local.x});
    return filter_texture(scene, scene.textures[lamp.profile], ref, uv, 0);
}

// What it sends along `outwards`: radiance if it has a size, and otherwise intensity. An area's light falls off towards
// the edge of its spread as it would behind a grid.
BLITRAY_FN vec3 lamp_emission(const SceneView& scene, const LampLight& lamp, vec3 outwards) {
    const vec3 local = frame_of(lamp).to_local(outwards);
    float scale = has_size(lamp) ? 1 / (kPi * square(lamp.radius)) : 1;
    if (is_area_lamp(lamp)) {
        scale = 1 / (lamp.half_size[0] * lamp.half_size[1] * (lamp.type == LightKind::disk_lamp ? kPi : 4));
        scale *= saturate(1 - length(vec2(local)) / (local.z * lamp.spread_tangent));
    } else if (lamp.type != LightKind::point) {
        scale *= spot_falloff(bit_cast<Light>(lamp), versine_between(outwards, to_vec3(lamp.direction)));
    }
    return to_vec3(lamp.intensity) * profile_towards(scene, lamp, local) * scale;
}

// The part of an area lamp whose spread can reach the viewer, or a little more, as a flat light. It may have no area.
BLITRAY_FN Light lit_window(const LampLight& lamp, vec3 viewer) {
    const Frame frame = frame_of(lamp);
    const vec3 local = frame.to_local(viewer - to_vec3(lamp.position));
    const vec2 half(lamp.half_size[0], lamp.half_size[1]);
    const float reach = max(local.z, 0) * lamp.spread_tangent;
    vec2 corner = glm::max(vec2(local) - reach, -half);
    vec2 size = glm::max(glm::min(vec2(local) + reach, half) - corner, 0.0f);
    Light window{};
    window.type = LightKind::rectangle;
    window.area = size.x * size.y;
    if (lamp.type == LightKind::disk_lamp && window.area > kPi * half.x * half.y &&
        length_squared(local) > 4 * square(lamp.radius)) {
        window.type = LightKind::ellipse;
        window.area = kPi * half.x * half.y;
        corner = vec2(0);
        size = half;
    }
    store(window.position, to_vec3(lamp.position) + frame.to_world({corner, 0}));
    store(window.direction, frame.z);
    store(window.edge_u, frame.x * size.x);
    store(window.edge_v, frame.y * size.y);
    window.error = 16 * kEpsilon * (max_component(absolute(to_vec3(lamp.position))) + lamp.radius);
    return window;
}

// Of the cone that a ball fills, or a disk that faces the viewer.
BLITRAY_FN float ball_versine(const LampLight& lamp, float distance2) {
    const float radius2 = square(lamp.radius);
    const float sine2 = radius2 / ((lamp.flags & kLampFacesViewer) != 0 ? distance2 + radius2 : distance2);
    return sine2 <= 1 ? sine2 / (1 + sqrtf(1 - sine2)) : 2;
}

// For a direction within that cone.
BLITRAY_FN float distance_to_ball(const LampLight& lamp, vec3 to_center, vec3 direction) {
    const float along = dot(to_center, direction);
    if ((lamp.flags & kLampFacesViewer) != 0) return length_squared(to_center) / along;
    const float half_chord = safe_sqrt(square(lamp.radius) - length_squared(to_center - direction * along));
    return length_squared(to_center) < square(lamp.radius) ? along + half_chord : along - half_chord;
}

BLITRAY_FN bool is_within_rim(const LampLight& lamp, vec3 point) {
    const vec2 p =
        vec2(frame_of(lamp).to_local(point - to_vec3(lamp.position))) / vec2(lamp.half_size[0], lamp.half_size[1]);
    return lamp.type == LightKind::disk_lamp ? dot(p, p) <= 1 : max(fabsf(p.x), fabsf(p.y)) <= 1;
}

BLITRAY_COLD_FN LightSample sample_lamp(const SceneView& scene, const Light& stored, vec3 viewer, vec2 u) {
    const auto lamp = bit_cast<LampLight>(stored);
    const vec3 to_center = to_vec3(lamp.position) - viewer;
    const float distance2 = length_squared(to_center);
    if (!(distance2 > 0)) return {};
    LightSample sample{unit(to_center), vec3(1 / distance2), 1, true, false, to_vec3(lamp.position)};
    if (is_area_lamp(lamp)) {
        const Light window = lit_window(lamp, viewer);
        sample = window.area > 0 ? sample_flat(window, viewer, u) : LightSample{};
        if (sample.pdf == 0 || (lamp.type == LightKind::disk_lamp && !is_within_rim(lamp, sample.target))) return {};
        sample.radiance = vec3(1);
    } else if (has_size(lamp)) {
        const float versine = ball_versine(lamp, distance2);
        const vec3 direction = unit(frame_around(sample.direction).to_world(sample_cone(u, versine)));
        const vec3 target = viewer + direction * distance_to_ball(lamp, to_center, direction);
        sample = {direction, vec3(1), cone_pdf(versine), false, false, target};
    }
    sample.radiance *= lamp_emission(scene, lamp, -sample.direction);
    return sample;
}

struct LampHit {
    float distance = kFar;
    float pdf = 0;  // with which sample_lamp gives that direction
};

BLITRAY_FN LampHit meet_lamp(const LampLight& lamp, vec3 origin, vec3 direction) {
    const vec3 to_center = to_vec3(lamp.position) - origin;
    if (is_area_lamp(lamp)) {
        const vec3 normal = to_vec3(lamp.direction);
        const float distance = dot(to_center, normal) / dot(direction, normal);
        const vec3 point = origin + direction * distance;
        if (!(dot(direction, normal) < 0 && distance > 0 && is_within_rim(lamp, point))) return {};
        return {distance, flat_pdf(lit_window(lamp, origin), origin, point)};
    }
    const float versine = ball_versine(lamp, length_squared(to_center));
    if (!(versine_between(direction, unit(to_center)) <= versine)) return {};
    return {distance_to_ball(lamp, to_center, direction), cone_pdf(versine)};
}

}  // namespace blitray
