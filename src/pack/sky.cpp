// Single scattering in a spherical atmosphere (Nishita et al. 1993), with the coefficients of Bruneton 2017 and an
// even glow for the later bounces (after Hillaire 2020). Lengths are in kilometres.
#include "pack/sky.h"

#include <tbb/parallel_for.h>
#include <glm/gtc/quaternion.hpp>
#include <glm/trigonometric.hpp>

#include "kernels/lights/distant.h"
#include "kernels/media/medium.h"

namespace blitray {
namespace {

constexpr float kEarthRadius = 6360;
constexpr float kAtmosphereRadius = 6440;
constexpr float kViewerHeight = 0.05f;
constexpr float kMieAnisotropy = 0.76f;
constexpr float kMiePerHaze = 0.021f;

struct Air {
    vec3 rayleigh;
    float mie;
    vec3 extinction;
};

Air air_at(vec3 point, float haze) {
    const float height = max(length(point) - kEarthRadius, 0);
    const vec3 rayleigh = vec3(5.802e-3f, 13.558e-3f, 33.1e-3f) * expf(-height / 8);
    const float mie = kMiePerHaze * haze * expf(-height / 1.2f);
    const vec3 ozone = vec3(0.650e-3f, 1.881e-3f, 0.085e-3f) * max(1 - fabsf(height - 25) / 15, 0);
    return {rayleigh, mie, rayleigh + 1.11f * mie + ozone};
}

// Visits the way to space in steps that are shortest at the start, where the air is thickest.
template <class Visit>
void march(vec3 origin, vec3 direction, int steps, Visit visit) {
    const float way = cross_sphere(origin, direction, kAtmosphereRadius).t_out;
    for (int i = 0; i < steps; ++i) {
        const float from = way * square(static_cast<float>(i) / static_cast<float>(steps));
        const float to = way * square(static_cast<float>(i + 1) / static_cast<float>(steps));
        visit(origin + direction * (0.5f * (from + to)), to - from);
    }
}

vec3 sunlight_at(vec3 point, vec3 sun, float haze, int steps) {
    if (cross_sphere(point, sun, kEarthRadius).t_in > 0) return vec3(0);
    vec3 depth(0);
    march(point, sun, steps, [&](vec3 at, float step) { depth += air_at(at, haze).extinction * step; });
    return kSolarIrradiance * glm::exp(-depth);
}

vec3 viewer() { return {0, kEarthRadius + kViewerHeight, 0}; }

struct SkySample {
    vec3 single{0};     // sunlight scattered once
    vec3 scattered{0};  // the share of an even glow that would be scattered towards the viewer
};

SkySample look_towards(vec3 direction, vec3 sun, float haze) {
    const float rayleigh_phase = 3 * (1 + square(dot(direction, sun))) / (16 * kPi);
    const float mie_phase = PhaseFunction{direction, kMieAnisotropy}.evaluate(sun).pdf;
    SkySample sample;
    vec3 transmittance(1);
    march(viewer(), direction, 24, [&](vec3 at, float step) {
        const Air air = air_at(at, haze);
        const vec3 through = glm::exp(-air.extinction * step);
        const vec3 length_seen = transmittance * (1.0f - through) / air.extinction;
        sample.single +=
            length_seen * (air.rayleigh * rayleigh_phase + air.mie * mie_phase) * sunlight_at(at, sun, haze, 8);
        sample.scattered += length_seen * (air.rayleigh + air.mie);
        transmittance *= through;
    });
    return sample;
}

vec3 sun_direction(float elevation, float azimuth) {
    const float level = cosf(glm::radians(elevation));
    return {level * sinf(glm::radians(azimuth)), sinf(glm::radians(elevation)), -level * cosf(glm::radians(azimuth))};
}

Image with_z_up(const Image& y_up) {
    Image image(y_up.width, y_up.height, y_up.format);
    const glm::uvec2 size(image.width, image.height);
    for (size_t i = 0; i < image.texel_count(); ++i) {
        const vec3 d = panorama_to_direction((vec2(i % size.x, i / size.x) + 0.5f) / vec2(size));
        const glm::uvec2 at = glm::min(glm::uvec2(direction_to_panorama({d.x, d.z, -d.y}) * vec2(size)), size - 1U);
        image.set(i, y_up.get(size_t{at.y} * size.x + at.x));
    }
    return image;
}

}  // namespace

vec3 towards_sun(const Environment& environment) {
    if (!environment.z_up)
        return sun_direction(environment.sun_elevation, environment.sun_azimuth - environment.rotate);
    const vec3 sun = sun_direction(environment.sun_elevation, environment.sun_azimuth);
    return glm::angleAxis(glm::radians(environment.rotate), vec3(0, 1, 0)) * vec3(sun.x, -sun.z, sun.y);
}

vec3 sun_irradiance(const Environment& environment) {
    return sunlight_at(viewer(), sun_direction(environment.sun_elevation, environment.sun_azimuth), environment.haze,
                       128);
}

Image sky_image(const Environment& environment) {
    Image image(384, 192, kTexelsRgba32f);
    const vec3 sun = sun_direction(environment.sun_elevation, environment.sun_azimuth);
    const auto direction_of = [&](size_t i) {
        return panorama_to_direction((vec2(i % image.width, i / image.width) + 0.5f) / vec2(image.width, image.height));
    };
    std::vector<SkySample> sky(image.texel_count() / 2);
    tbb::parallel_for(size_t{0}, sky.size(),
                      [&](size_t i) { sky[i] = look_towards(direction_of(i), sun, environment.haze); });

    // Means over the upper hemisphere, plain and weighted by the cosine.
    SkySample mean;
    SkySample on_ground;
    for (size_t i = 0; i < sky.size(); ++i) {
        const float height = direction_of(i).y;
        const float share = sqrtf(1 - square(height)) * kPi / static_cast<float>(image.texel_count());
        mean = {mean.single + sky[i].single * share, mean.scattered + sky[i].scattered * share};
        on_ground = {on_ground.single + sky[i].single * (2 * height * share),
                     on_ground.scattered + sky[i].scattered * (2 * height * share)};
    }
    // The glow is the mean of sky and ground, each of which it adds to in turn: a geometric series.
    const vec3 albedo = environment.ground_color;
    const vec3 direct = albedo * (sun_irradiance(environment) * (max(sun.y, 0) * kInvPi) + on_ground.single);
    const vec3 glow = 0.5f * (mean.single + direct) / (1.0f - 0.5f * (mean.scattered + albedo * on_ground.scattered));
    const vec3 ground = direct + albedo * on_ground.scattered * glow;
    for (size_t i = 0; i < image.texel_count(); ++i)
        image.set(i, vec4(i < sky.size() ? sky[i].single + sky[i].scattered * glow : ground, 1));
    return environment.z_up ? with_z_up(image) : image;
}

}  // namespace blitray
