#include "pack/lamps.h"

#include <fmt/format.h>
#include <glm/trigonometric.hpp>

#include "kernels/lights/lamps.h"
#include "pack/environment.h"
#include "scene/spectrum.h"

namespace blitray {
namespace {

float versine_of(float degrees) { return 2 * square(sinf(0.5f * glm::radians(degrees))); }

LightKind kind_of(const SceneLight& light) {
    switch (light.type) {
        case LightType::sun: return LightKind::sun;
        case LightType::point: return LightKind::point;
        case LightType::area: return light.shape == AreaShape::disk ? LightKind::disk_lamp : LightKind::rectangle_lamp;
        case LightType::spot: break;
    }
    switch (light.falloff) {
        case Falloff::smooth: return LightKind::smooth_spot;
        case Falloff::linear: return LightKind::linear_spot;
        case Falloff::square: break;
    }
    return LightKind::spot;
}

// An area's power over its intensity: the integral of cos a (1 - tan a / tangent) over its spread.
float area_solid_angle(double tangent) { return static_cast<float>(M_PI * (1 - std::atan(tangent) / tangent)); }

vec3 intensity_of(const SceneLight& source, float solid_angle) {
    const float watts = source.watts > 0 ? source.watts : source.lumens / kLumensPerWatt;
    const vec3 white = watts > 0 ? vec3(watts / max(solid_angle, 1e-15f)) : source.intensity;
    return white * source.color * blackbody_color(source.temperature);
}

}  // namespace

Light make_sun(vec3 direction, vec3 irradiance, float diameter_degrees) {
    // A narrower disc is beyond the precision of a direction.
    constexpr float kLeastDiameter = 0.01f;
    Light sun{};
    sun.type = LightKind::sun;
    sun.collider = sun.tree_leaf = kNone;
    store(sun.direction, direction);
    store(sun.intensity, irradiance);
    sun.outer_versine = diameter_degrees < kLeastDiameter ? 0 : versine_of(0.5f * diameter_degrees);
    return sun;
}

LampProfiles pack_profiles(const Scene& scene, TexturePacker& textures) {
    LampProfiles profiles;
    for (const SceneLight& light : scene.lights) {
        if (light.profile == kNone || profiles.contains(light.profile)) continue;
        const SceneTexture& texture = scene.textures[light.profile];
        if (texture.pattern != Pattern::image || texture.image == nullptr) continue;
        profiles[light.profile] = {textures.add(texture.image, texture.name, true, false),
                                   mean_brightness(*texture.image), texture.scale.x < 0};
    }
    return profiles;
}

Light lamp_light(const SceneLight& source, const std::vector<Placement>& placements, const LampProfiles& profiles) {
    const glm::dmat4 to_world = parent_matrix(placements, source.parent);
    const auto in_world = [&](vec3 v) { return unit_or(glm::dmat3(to_world) * glm::dvec3(v), vec3(0, -1, 0)); };
    const vec3 direction = in_world(source.aimed ? source.target - source.position : source.direction);
    LampLight lamp{};
    if (source.type == LightType::sun)
        lamp = bit_cast<LampLight>(make_sun(direction, intensity_of(source, 1), source.angle));
    if (!source.camera_visible) lamp.flags |= kLampHidden;
    if (source.type == LightType::sun) return bit_cast<Light>(lamp);

    lamp.type = kind_of(source);
    lamp.collider = kNone;
    store(lamp.position, to_world * glm::dvec4(source.position, 1));
    store(lamp.direction, direction);
    const float cone = source.type == LightType::spot ? source.cone : 180;
    lamp.outer_versine = versine_of(cone);
    lamp.inner_versine = versine_of(min(source.inner_cone, cone));
    // A smaller one is beyond the precision of its place.
    lamp.radius = source.radius > 1e-6f * max_component(absolute(to_vec3(lamp.position))) + 1e-12f ? source.radius : 0;
    if (source.soft_falloff) lamp.flags |= kLampFacesViewer;
    float solid_angle = 4 * kPi;
    if (is_area_lamp(lamp)) {
        lamp.half_size[0] = 0.5f * source.size.x;
        lamp.half_size[1] = 0.5f * source.size.y;
        lamp.radius = 0.5f * length(source.size);
        lamp.spread_tangent = static_cast<float>(std::min(std::tan(glm::radians(0.5 * source.spread)), 1e12));
        solid_angle = area_solid_angle(lamp.spread_tangent);
    }
    if (const auto profile = profiles.find(source.profile); profile != profiles.end()) {
        lamp.flags |= kLampHasProfile | (profile->second.is_mirrored ? kLampMirrorsProfile : 0U);
        lamp.profile = profile->second.texture;
        solid_angle *= lamp.mean_profile = profile->second.mean;
    }
    store(lamp.intensity, intensity_of(source, solid_angle));
    if (lamp_features(bit_cast<Light>(lamp)) != 0)
        store(lamp.right, unit_or(cross(direction, in_world(source.up)), vec3(1, 0, 0)));
    return bit_cast<Light>(lamp);
}

LightBounds lamp_bounds(const Light& light) {
    const auto lamp = bit_cast<LampLight>(light);
    const float cone = 2 * asinf(saturate(sqrtf(0.5f * light.outer_versine)));
    const float mean = (lamp.flags & kLampHasProfile) != 0 ? lamp.mean_profile : 1;
    LightBounds bounds{{}, to_vec3(light.direction), cone, 0, average(to_vec3(light.intensity)) * mean};
    if (is_area_lamp(lamp))
        std::tie(bounds.spread, bounds.falloff) = std::pair(0.0f, min(atanf(lamp.spread_tangent) + 0.01f, kPi / 2));
    for (const float side : {-1.0f, 1.0f}) bounds.box.grow(to_vec3(light.position) + side * lamp.radius);
    return bounds;
}

float lamp_power(const Light& light) {
    const auto lamp = bit_cast<LampLight>(light);
    return (is_area_lamp(lamp) ? area_solid_angle(lamp.spread_tangent) : 2 * kPi * light.outer_versine) *
           lamp_bounds(light).intensity;
}

Features lamp_features(const Light& light) {
    const auto lamp = bit_cast<LampLight>(light);
    return has_size(lamp) || (lamp.flags & kLampHasProfile) != 0 ? kLamps : 0U;
}

}  // namespace blitray
