// Maps from the unit square to other domains.
#pragma once

#include "kernels/trigonometry.h"

namespace blitray {

BLITRAY_FN vec2 on_circle(float turns) { return {cos_of(2 * kPi * (turns - 0.5f)), sin_of(2 * kPi * (turns - 0.5f))}; }

BLITRAY_FN vec2 sample_disk(vec2 u) { return on_circle(u.y) * sqrtf(u.x); }

// Density: 1 - |x|.
BLITRAY_FN float sample_tent(float u) { return u < 0.5f ? sqrtf(2 * u) - 1 : 1 - sqrtf(2 - 2 * u); }

// Density: z / pi.
BLITRAY_FN vec3 sample_cosine_hemisphere(vec2 u) { return {sample_disk(u), safe_sqrt(1 - u.x)}; }

// Evenly over the directions within an angle of +Z. Its versine, 1 - cos, keeps a narrow cone's precision;
// 1 gives the hemisphere and 2 the sphere.
BLITRAY_FN vec3 sample_cone(vec2 u, float versine) {
    const float drop = u.x * versine;
    return {on_circle(u.y) * safe_sqrt(drop * (2 - drop)), 1 - drop};
}

BLITRAY_FN float cone_pdf(float versine) { return 1 / (2 * kPi * versine); }

// 1 - cos of the angle between unit vectors.
BLITRAY_FN float versine_between(vec3 a, vec3 b) { return 0.5f * length_squared(a - b); }

// The weights of a triangle's second and third corners (Heitz 2019).
BLITRAY_FN vec2 sample_triangle(vec2 u) {
    return u.y > u.x ? vec2(0.5f * u.x, u.y - 0.5f * u.x) : vec2(u.x - 0.5f * u.y, 0.5f * u.y);
}

// Decides an event of the given probability, and stretches u so that it can be used again.
BLITRAY_FN bool choose(float& u, float probability) {
    const bool chosen = u < probability;
    u = min(chosen ? u / probability : (u - probability) / (1 - probability), kBelowOne);
    return chosen;
}

struct Frame;

// Draws the directions of diffuse lobes as they are. The guide has a type that may take its place.
struct Unguided {
    BLITRAY_FN static vec3 cosine_lobe(const Frame& /*frame*/, vec2 u) { return sample_cosine_hemisphere(u); }

    template <class Sample, class Pdf>
    BLITRAY_FN static vec3 any_lobe(vec2 u, float /*width*/, Sample sample, Pdf /*pdf*/) {
        return sample(u);
    }
};

}  // namespace blitray
