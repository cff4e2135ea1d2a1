// The sRGB transfer function (IEC 61966-2-1).
#pragma once

#include "kernels/math.h"

namespace blitray {

BLITRAY_FN float srgb_to_linear(float x) { return x <= 0.04045f ? x / 12.92f : powf((x + 0.055f) / 1.055f, 2.4f); }

BLITRAY_FN float linear_to_srgb(float x) { return x <= 0.0031308f ? x * 12.92f : 1.055f * powf(x, 1 / 2.4f) - 0.055f; }

BLITRAY_FN vec3 srgb_to_linear(vec3 c) { return {srgb_to_linear(c.x), srgb_to_linear(c.y), srgb_to_linear(c.z)}; }

BLITRAY_FN vec3 linear_to_srgb(vec3 c) { return {linear_to_srgb(c.x), linear_to_srgb(c.y), linear_to_srgb(c.z)}; }

}  // namespace blitray
