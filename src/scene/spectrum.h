// From spectra to linear sRGB.
#pragma once

#include <functional>

#include "kernels/math.h"

namespace blitray {

constexpr float kLumensPerWatt = 683;

// The colour of one wavelength. It lies outside the gamut, so some channel is negative.
vec3 wavelength_to_rgb(float nanometres);

// Scaled so that a spectrum that is 1 everywhere has a luminance of 1.
vec3 spectrum_to_rgb(const std::function<float(float nanometres)>& spectrum);

// CIE D65, which is 1 at 560 nm.
float daylight(float nanometres);

vec3 xyz_to_rgb(vec3 xyz);

// With a luminance of 1. Zero kelvin stands for no tint, and gives white.
vec3 blackbody_color(float kelvin);

}  // namespace blitray
