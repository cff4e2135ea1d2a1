// Complex indices of refraction of common metals, for red, green and blue.
#pragma once

#include <array>
#include <string_view>

#include "kernels/math.h"

namespace blitray {

struct Conductor {
    std::string_view name;
    std::string_view symbol;
    std::array<float, 3> eta;
    std::array<float, 3> k;
};

// Measured spectra (Palik, "Handbook of Optical Constants of Solids") reduced to linear sRGB.
inline constexpr std::array<Conductor, 9> kConductors = {{
    {"aluminium", "Al", {1.657f, 0.880f, 0.521f}, {9.224f, 6.270f, 4.837f}},
    {"brass", "CuZn", {0.444f, 0.527f, 1.094f}, {3.695f, 2.765f, 1.829f}},
    {"chromium", "Cr", {4.370f, 2.917f, 1.655f}, {5.206f, 4.231f, 3.755f}},
    {"copper", "Cu", {0.200f, 0.924f, 1.102f}, {3.913f, 2.453f, 2.142f}},
    {"gold", "Au", {0.143f, 0.375f, 1.442f}, {3.983f, 2.386f, 1.603f}},
    {"iridium", "Ir", {3.086f, 2.082f, 1.618f}, {5.592f, 4.067f, 3.267f}},
    {"iron", "Fe", {2.911f, 2.950f, 2.585f}, {3.089f, 2.932f, 2.767f}},
    {"silver", "Ag", {0.155f, 0.117f, 0.138f}, {4.828f, 3.122f, 2.147f}},
    {"tungsten", "W", {4.371f, 3.300f, 2.998f}, {3.501f, 2.605f, 2.273f}},
}};

}  // namespace blitray
