// Passes as colours that can be looked at.
#pragma once

#include "kernels/film/extract.h"
#include "kernels/shading/srgb.h"

namespace blitray {

enum class Look : int32_t {
    none,
    light,  // with alpha; the only one that is tone mapped afterwards
    reflectance,
    direction,
    distance,   // mid grey at `scale`
    label,      // a colour for each whole number
    heat,       // hottest at `scale`
    count,      // as heat, of a whole number
    deviation,  // as heat, of a variance's root
};

struct DisplayJob {
    PassWords source;
    Look look;
    float scale;
    DeviceSpan<Float4> colors;
};

// From black through purple and orange to pale yellow, in sRGB. It gets lighter all the way.
BLITRAY_FN vec3 heat_color(float heat) {
    const float t = saturate(heat);
    return {saturate(1.5f * t), square(t),
            saturate(2.2f * t * square(saturate(1 - 1.4f * t)) * 2 + 0.7f * square(square(t)) * t)};
}

// Linear, with premultiplied alpha.
BLITRAY_FN vec4 display_color(const DisplayJob& job, uint32_t pixel) {
    const PassWords& source = job.source;
    const auto shown_as = [](vec3 srgb) { return vec4(srgb_to_linear(srgb), 1); };
    switch (job.look) {
        case Look::light: return {source.triple(pixel), source.count == 4 ? source.number(pixel, 3) : 1};
        case Look::reflectance: return {source.triple(pixel), 1};
        case Look::direction: return shown_as(0.5f * source.triple(pixel) + 0.5f);
        case Look::distance: return shown_as(vec3(1 / (1 + source.number(pixel) / job.scale)));
        case Look::label: {
            const uint32_t label = source.word(pixel, 0);
            const uint32_t bits = hash(label + 1);
            const vec3 random = vec3(bits & 0xffu, bits >> 8 & 0xffu, bits >> 16 & 0xffu) / 255.0f;
            return shown_as(static_cast<int32_t>(label) == kNone ? vec3(0) : 0.25f + 0.7f * random);
        }
        case Look::heat: return shown_as(heat_color(source.number(pixel) / job.scale));
        case Look::count: return shown_as(heat_color(static_cast<float>(source.word(pixel, 0)) / job.scale));
        case Look::deviation: return shown_as(heat_color(sqrtf(source.number(pixel)) / job.scale));
        case Look::none: break;
    }
    return {0, 0, 0, 1};
}

BLITRAY_FN void run_pixel(const DisplayJob& job, uint32_t pixel) {
    const vec4 color = display_color(job, pixel);
    job.colors[pixel] = {color.x, color.y, color.z, color.w};
}

}  // namespace blitray
