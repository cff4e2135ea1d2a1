#include "formats/pbrt/lights.h"

#include <fmt/format.h>
#include <glm/matrix.hpp>
#include <glm/trigonometric.hpp>

#include "formats/images/image_file.h"

namespace blitray {
namespace {

// Clarberg 2008, "Fast Equal-Area Mapping of the (Hemi)Sphere using SIMD". +Z is the square's centre.
vec2 direction_to_equal_area(vec3 d) {
    const float radius = safe_sqrt(1 - fabsf(d.z));
    const float along = radius * atan2f(fabsf(d.y), fabsf(d.x)) * 2 * kInvPi;
    const vec2 quadrant = d.z < 0 ? 1.0f - vec2(along, radius - along) : vec2(radius - along, along);
    return 0.5f + 0.5f * vec2(copysignf(quadrant.x, d.x), copysignf(quadrant.y, d.y));
}

// On a surface that faces +Z, as pbrt works it out. That gives each texel half of its solid angle.
float illuminance_of(const Image& map) {
    double sum = 0;
    for (size_t i = 0; i < map.texel_count(); ++i) {
        const vec2 texel(i % map.width, i / map.width);
        const vec2 from_centre = glm::abs((texel + 0.5f) * 2.0f / static_cast<float>(map.width) - 1.0f);
        sum += luminance(filter_image(map, texel, false)) * max(1 - square(from_centre.x + from_centre.y), 0);
    }
    return static_cast<float>(2 * kPi * sum / static_cast<double>(map.texel_count()));
}

void add_infinite_light(const PbrtLight& light, const PbrtTextures& spectra, Assembly& assembly) {
    const Parameters& p = light.parameters;
    if (!assembly.claim_environment(light.where)) return p.pass_over_all();
    Environment& environment = assembly.scene.environment;
    environment.strength = p.number("scale", 1, 0, 1e15f);
    const Parameter* name = p.find("filename");
    const float illuminance = p.number("illuminance", 0);
    if (name == nullptr) {
        environment.color = spectra.radiance(p, "L");
        if (illuminance > 0) environment.strength = min(environment.strength * illuminance * kInvPi, 1e15f);
        return;
    }
    const Image image =
        read_image(assembly.loading.require_asset(light.folder, p.text("filename"), name->location), assembly.loading);
    if (image.width != image.height) {
        throw Error(
            name->location,
            fmt::format("pbrt-v4's maps are square, and this is {} x {}; pass an equirectangular one with --env",
                        image.width, image.height));
    }
    if (illuminance > 0)
        environment.strength = min(environment.strength * illuminance / max(illuminance_of(image), 1e-15f), 1e15f);
    const glm::mat3 to_light = inverse(glm::dmat3(light.to_world));
    assembly.resample_environment(2 * image.width, [&](vec3 direction) {
        const vec2 uv = direction_to_equal_area(unit_or(to_light * direction, vec3(0, 0, 1)));
        return filter_image(image, uv * static_cast<float>(image.width) - 0.5f, false);
    });
}

}  // namespace

void add_pbrt_light(const PbrtLight& source, const PbrtTextures& spectra, Assembly& assembly) {
    const Parameters& p = source.parameters;
    const std::string& type = source.type;
    if (type == "infinite") return add_infinite_light(source, spectra, assembly);
    if (type != "point" && type != "spot" && type != "distant" && type != "goniometric" && type != "projection") {
        throw Error(
            source.where,
            fmt::format("unknown light '{}'{}", type,
                        suggestion(type, {"point", "spot", "distant", "infinite", "goniometric", "projection"})));
    }
    SceneLight light{{type, source.where}};
    const glm::dvec3 from = p.point("from", vec3(0));
    light.position = source.to_world * glm::dvec4(from, 1);
    // One that shines all around has no use for a direction.
    const glm::dvec3 to = type == "spot" || type == "distant" ? p.point("to", vec3(0, 0, 1)) : vec3(0, 0, 1);
    light.direction = unit_or(glm::dmat3(source.to_world) * (to - from), vec3(0, 0, 1));
    float scale = p.number("scale", 1, 0, 1e15f);
    float solid_angle = 4 * kPi;
    if (type == "spot" || type == "projection") {
        light.type = LightType::spot;
        light.falloff = Falloff::smooth;
        light.cone = clamp(type == "spot" ? p.number("coneangle", 30) : p.number("fov", 90) / 2, 1e-3f, 180);
        light.inner_cone = clamp(light.cone - (type == "spot" ? p.number("conedeltaangle", 5) : 5), 0, light.cone);
        solid_angle = max(kPi * (2 - cosf(glm::radians(light.cone)) - cosf(glm::radians(light.inner_cone))), 1e-9f);
    }
    if (type == "distant") {
        light.type = LightType::sun;
        light.angle = 0;
        if (p.number("illuminance", 0) > 0) scale *= p.number("illuminance", 0);
    } else if (p.number("power", 0) > 0) {
        scale *= p.number("power", 0) / solid_angle;
    }
    light.intensity = limited({spectra.radiance(p, type == "distant" ? "L" : "I") * scale}, 1e15f).factor;
    assembly.loading.budget.count(Cost::of_nodes(1), source.where);
    assembly.scene.lights.push_back(std::move(light));
}

}  // namespace blitray
