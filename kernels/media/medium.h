// Homogeneous media: free flight and the Henyey-Greenstein phase function.
#pragma once

#include "kernels/shading/bsdf.h"

namespace blitray {

struct Coefficients {
    vec3 extinction = vec3(0);
    vec3 scattering = vec3(0);
    float anisotropy = 0;

    BLITRAY_FN vec3 transmittance(float distance) const { return glm::exp(extinction * -distance); }
};

BLITRAY_FN Coefficients coefficients_of(const Medium& medium) {
    return {to_vec3(medium.absorption) + to_vec3(medium.scattering), to_vec3(medium.scattering), medium.anisotropy};
}

// The medium that, when thick, reflects `color`: van de Hulst's relation as inverted by Kulla and Conty 2017.
BLITRAY_FN Coefficients subsurface_coefficients(vec3 color, vec3 mean_free_path) {
    const vec3 s = 4.09712f + 4.20863f * color - glm::sqrt(9.59217f + 41.6808f * color + 17.7126f * color * color);
    const vec3 extinction = 1.0f / mean_free_path;
    return {extinction, glm::max(1.0f - s * s, 0.0f) * extinction, 0};
}

struct Flight {
    bool scattered;
    float distance;
    vec3 weight;
};

// Samples by one colour channel, chosen by its throughput, and weights by all three (Chiang, Kutz and Burley 2016).
BLITRAY_FN Flight sample_flight(const Coefficients& medium, vec3 throughput, float limit, vec2 u) {
    if (max_component(medium.scattering) == 0) return {false, limit, medium.transmittance(limit)};
    const vec3 choice = throughput / (throughput.x + throughput.y + throughput.z);
    const uint32_t channel = u.y < choice.x ? 0 : (u.y < choice.x + choice.y || choice.z == 0 ? 1 : 2);
    const float extinction = component(medium.extinction, channel);
    const float distance = min(extinction > 0 ? max(-logf(1 - u.x), 0) / extinction : limit, limit);
    const vec3 transmittance = medium.transmittance(distance);
    const bool scattered = distance < limit;
    const float pdf = dot(choice, scattered ? transmittance * medium.extinction : transmittance);
    return {scattered, distance, (scattered ? transmittance * medium.scattering : transmittance) / max(pdf, 1e-30f)};
}

// Has the interface of Bsdf.
struct PhaseFunction {
    vec3 forward;  // the direction of travel
    float g;

    BLITRAY_FN static bool can_be_evaluated() { return true; }
    BLITRAY_FN static vec3 receiver_normal() { return vec3(0); }
    BLITRAY_FN static vec3 diffuse_share(vec3 /*direction*/) { return vec3(0); }

    BLITRAY_FN LobeValue evaluate(vec3 direction) const {
        const float base = length_squared(direction - forward * g);
        const float pdf = (1 - g * g) / (4 * kPi * base * sqrtf(base));
        return {vec3(pdf), pdf};
    }

    template <class Guide = Unguided>
    BLITRAY_FN ScatterSample sample(vec2 point, float /*u_side*/, Guide&& guide = {}) const {
        const auto draw = [&](vec2 u) {
            // The inverse of the distribution, arranged so that it has no pole at g = 0.
            const float versine = 2 * u.x * square((1 - g) / (1 + g - 2 * g * u.x)) * (1 + g - g * u.x);
            return unit(frame_around(forward).to_world(sample_cone({1, u.y}, min(versine, 2))));
        };
        const vec3 direction = guide.any_lobe(point, 1 - square(g), draw, [&](vec3 w) { return evaluate(w).pdf; });
        return {Scattering::rough, direction, vec3(1), evaluate(direction).pdf};
    }
};

}  // namespace blitray
