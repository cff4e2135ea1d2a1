// Hue, saturation and value (Smith 1978), and ramps of colours.
#pragma once

#include "kernels/graph/maths.h"
#include "kernels/span.h"

namespace blitray {

// The hue is in turns.
BLITRAY_FN vec3 rgb_to_hsv(vec3 rgb) {
    const float value = max_component(rgb);
    const float range = value + max_component(-rgb);
    if (value == 0 || range == 0) return {0, 0, value};
    float sixths = 4 + (rgb.x - rgb.y) / range;
    if (rgb.y == value) sixths = 2 + (rgb.z - rgb.x) / range;
    if (rgb.x == value) sixths = (rgb.y - rgb.z) / range;
    return {sixths / 6 + (sixths < 0 ? 1.0f : 0.0f), range / value, value};
}

BLITRAY_FN vec3 hsv_to_rgb(vec3 hsv) {
    const vec3 turns = glm::fract(hsv.x + vec3(0, 2, 1) / 3.0f);
    const vec3 pure = glm::clamp(absolute(6.0f * turns - 3.0f) - 1.0f, 0.0f, 1.0f);
    return blend(vec3(1), pure, hsv.y) * hsv.z;
}

enum class RampBlend : uint32_t { linear, constant, ease };

// Two words for each stop follow it, in the order of their places: the place, and the colour.
struct alignas(16) RampSettings {
    uint32_t stops;
    RampBlend blend;
    uint32_t padding[2];
};

BLITRAY_FN vec4 ramp_color(DeviceSpan<const Float4> words, uint32_t data, float place) {
    const auto settings = bit_cast<RampSettings>(words[data]);
    const auto place_of = [&](uint32_t stop) { return words[data + 1 + 2 * stop].x; };
    const auto color_of = [&](uint32_t stop) { return to_vec4(words[data + 2 + 2 * stop]); };
    uint32_t below = 0;
    for (uint32_t end = settings.stops; end - below > 1;) {
        const uint32_t middle = (below + end) / 2;
        if (place_of(middle) <= place) {
            below = middle;
        } else {
            end = middle;
        }
    }
    if (below + 1 == settings.stops || settings.blend == RampBlend::constant) return color_of(below);
    const float t = saturate((place - place_of(below)) / (place_of(below + 1) - place_of(below)));
    return blend(color_of(below), color_of(below + 1), settings.blend == RampBlend::ease ? t * t * (3 - 2 * t) : t);
}

}  // namespace blitray
