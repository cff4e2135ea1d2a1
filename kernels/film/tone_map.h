// From linear light to what a screen shows.
#pragma once

#include "kernels/geometry/transform.h"
#include "kernels/options.h"
#include "kernels/shading/srgb.h"

namespace blitray {

// Khronos PBR Neutral: colours below the knee come through as they are, less the 4% that a dielectric reflects.
BLITRAY_FN vec3 neutral_tones(vec3 color) {
    constexpr float kFresnel = 0.04f;
    constexpr float kKnee = 0.8f - kFresnel;
    constexpr float kDesaturation = 0.15f;
    const float least = min(color.x, min(color.y, color.z));
    color -= least < 2 * kFresnel ? least - square(least) / (4 * kFresnel) : kFresnel;
    const float peak = max_component(color);
    if (peak <= kKnee) return color;
    const float compressed = 1 - square(1 - kKnee) / (peak + 1 - 2 * kKnee);
    return blend(vec3(compressed), color * (compressed / peak), 1 / (kDesaturation * (peak - compressed) + 1));
}

// Sobotka's AgX, with Wrensch's polynomial for its curve.
BLITRAY_FN vec3 agx_tones(vec3 color) {
    const Matrix3 inset({0.842479f, 0.078434f, 0.079224f}, {0.042328f, 0.878469f, 0.079166f},
                        {0.042376f, 0.078434f, 0.879143f});
    const Matrix3 outset({1.196879f, -0.098021f, -0.099030f}, {-0.052897f, 1.151903f, -0.098961f},
                         {-0.052972f, -0.098043f, 1.151074f});
    constexpr float kLowestStop = -12.47393f;
    constexpr float kHighestStop = 4.026069f;
    const vec3 x = glm::clamp((glm::log2(glm::max(inset * color, 1e-10f)) - kLowestStop) / (kHighestStop - kLowestStop),
                              0.0f, 1.0f);
    const vec3 curve =
        (((((15.5f * x - 40.14f) * x + 31.96f) * x - 6.868f) * x + 0.4298f) * x + 0.1191f) * x - 0.00232f;
    return glm::pow(glm::max(outset * curve, 0.0f), vec3(2.2f));
}

// Hill's fit of the ACES reference and sRGB output transforms.
BLITRAY_FN vec3 aces_tones(vec3 color) {
    const Matrix3 input({0.59719f, 0.35458f, 0.04823f}, {0.07600f, 0.90834f, 0.01566f}, {0.02840f, 0.13383f, 0.83777f});
    const Matrix3 output({1.60475f, -0.53108f, -0.07367f}, {-0.10208f, 1.10813f, -0.00605f},
                         {-0.00327f, -0.07276f, 1.07602f});
    const vec3 v = input * color;
    return output * ((v * (v + 0.0245786f) - 0.000090537f) / (v * (0.983729f * v + 0.4329510f) + 0.238081f));
}

// The result is linear, from 0 to 1.
BLITRAY_FN vec3 tone_map(ToneMap tonemap, vec3 radiance) {
    vec3 color = glm::clamp(radiance, 0.0f, 1e12f);
    if (tonemap == ToneMap::neutral) color = neutral_tones(color);
    if (tonemap == ToneMap::agx) color = agx_tones(color);
    if (tonemap == ToneMap::aces) color = aces_tones(color);
    return glm::clamp(color, 0.0f, 1.0f);
}

// sRGB with straight alpha, from a premultiplied colour that the exposure has scaled by `scale`.
BLITRAY_FN vec4 shown_color(ToneMap tonemap, float scale, vec4 color, uint32_t pixel, bool dithered) {
    const vec3 straight = color.w > 0 ? vec3(color) / color.w : vec3(0);
    // Just under half a step either way, so that black and white stay exact.
    const float dither = dithered ? (to_unit_float(hash(pixel)) - 0.5f) * (0.99f / 255) : 0;
    return {linear_to_srgb(tone_map(tonemap, straight * scale)) + dither, color.w};
}

}  // namespace blitray
