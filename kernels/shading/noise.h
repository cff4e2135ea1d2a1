// Gradient noise (Perlin 2002) that tiles the unit square, so it has no seam around a sphere or cylinder.
#pragma once

#include "kernels/math.h"

namespace blitray {

// Roughly in [-1, 1]. `uv` is in [0, 1].
BLITRAY_FN float gradient_noise(vec2 uv, uint32_t cells) {
    const vec2 scaled = uv * static_cast<float>(cells);
    const vec2 corner = glm::floor(scaled);
    const vec2 inside = scaled - corner;
    const auto wrapped = [&](uint32_t place) { return place < cells ? place : 0; };
    const auto ramp = [&](uint32_t dx, uint32_t dy) {
        const uint32_t x = wrapped(wrapped(static_cast<uint32_t>(corner.x)) + dx);
        const uint32_t y = wrapped(wrapped(static_cast<uint32_t>(corner.y)) + dy);
        const uint32_t bits = hash(hash(cells, x), y);
        const vec2 gradient = vec2(to_unit_float(bits), to_unit_float(bits << 16)) * 4.0f - 2.0f;
        return dot(gradient, inside - vec2(dx, dy));
    };
    const vec2 fade = inside * inside * inside * (inside * (inside * 6.0f - 15.0f) + 10.0f);
    return blend(blend(ramp(0, 0), ramp(1, 0), fade.x), blend(ramp(0, 1), ramp(1, 1), fade.x), fade.y);
}

// In [0, 1], with a mean of one half.
BLITRAY_COLD_FN float fractal_noise(vec2 uv, uint32_t cells, uint32_t octaves) {
    float sum = 0;
    float amplitude = 0.5f;
    for (uint32_t octave = 0; octave < octaves; ++octave) {
        sum += amplitude * gradient_noise(uv, cells << octave);
        amplitude *= 0.5f;
    }
    return saturate(0.5f + sum);
}

}  // namespace blitray
