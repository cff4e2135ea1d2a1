#include "scene/spectrum.h"

namespace blitray {

vec3 wavelength_to_rgb(float nanometres) {
    // The CIE 1931 observer from 380 nm, in steps of 10. Fits of it lack the far red, which is most of an ember's
    // light.
    constexpr vec3 kObserver[] = {
        {0.00137f, 0.00004f, 0.00645f}, {0.00424f, 0.00012f, 0.0201f}, {0.0143f, 0.0004f, 0.0679f},
        {0.0435f, 0.00121f, 0.2074f},   {0.1344f, 0.004f, 0.6456f},    {0.2839f, 0.0116f, 1.3856f},
        {0.3483f, 0.023f, 1.7471f},     {0.3362f, 0.038f, 1.7721f},    {0.2908f, 0.06f, 1.6692f},
        {0.1954f, 0.091f, 1.2876f},     {0.0956f, 0.139f, 0.813f},     {0.032f, 0.208f, 0.4652f},
        {0.0049f, 0.323f, 0.272f},      {0.0093f, 0.503f, 0.1582f},    {0.0633f, 0.71f, 0.0782f},
        {0.1655f, 0.862f, 0.0422f},     {0.2904f, 0.954f, 0.0203f},    {0.4334f, 0.995f, 0.00875f},
        {0.5945f, 0.995f, 0.0039f},     {0.7621f, 0.952f, 0.0021f},    {0.9163f, 0.87f, 0.00165f},
        {1.0263f, 0.757f, 0.0011f},     {1.0622f, 0.631f, 0.0008f},    {1.0026f, 0.503f, 0.00034f},
        {0.8544f, 0.381f, 0.00019f},    {0.6424f, 0.265f, 0.00005f},   {0.4479f, 0.175f, 0.00002f},
        {0.2835f, 0.107f, 0},           {0.1649f, 0.061f, 0},          {0.0874f, 0.032f, 0},
        {0.0468f, 0.017f, 0},           {0.0227f, 0.00821f, 0},        {0.0114f, 0.0041f, 0},
        {0.00579f, 0.00209f, 0},        {0.0029f, 0.00105f, 0},        {0.00144f, 0.00052f, 0},
        {0.00069f, 0.00025f, 0},        {0.00033f, 0.00012f, 0},       {0.00017f, 0.00006f, 0},
        {0.00008f, 0.00003f, 0},        {0.00004f, 0.00001f, 0}};
    const float place = clamp((nanometres - 380) / 10, 0, 39.999f);
    const auto below = static_cast<size_t>(place);
    return xyz_to_rgb(blend(kObserver[below], kObserver[below + 1], place - static_cast<float>(below)));
}

vec3 xyz_to_rgb(vec3 xyz) {
    return {dot(xyz, vec3(3.2406f, -1.5372f, -0.4986f)), dot(xyz, vec3(-0.9689f, 1.8758f, 0.0415f)),
            dot(xyz, vec3(0.0557f, -0.2040f, 1.0570f))};
}

float daylight(float nanometres) {
    // From 380 nm, in steps of 20.
    constexpr float kLevels[] = {0.500f, 0.828f, 0.934f, 1.049f, 1.178f, 1.159f, 1.094f, 1.048f, 1.044f, 1.000f, 0.958f,
                                 0.900f, 0.877f, 0.837f, 0.802f, 0.783f, 0.716f, 0.616f, 0.751f, 0.464f, 0.634f};
    const float place = clamp((nanometres - 380) / 20, 0, 19.999f);
    const auto below = static_cast<size_t>(place);
    return blend(kLevels[below], kLevels[below + 1], place - static_cast<float>(below));
}

vec3 spectrum_to_rgb(const std::function<float(float)>& spectrum) {
    vec3 sum(0);
    float white = 0;
    for (int nanometres = 380; nanometres <= 780; nanometres += 2) {
        const vec3 rgb = wavelength_to_rgb(static_cast<float>(nanometres));
        sum += rgb * spectrum(static_cast<float>(nanometres));
        white += luminance(rgb);
    }
    return glm::max(sum / white, 0.0f);
}

vec3 blackbody_color(float kelvin) {
    if (kelvin == 0) return vec3(1);
    constexpr double kSecondRadiationConstant = 1.438777e7;  // nm K
    const auto planck = [t = std::fmax(kelvin, 500.0)](double nm) {
        return 1 / (std::pow(nm, 5) * std::expm1(kSecondRadiationConstant / (nm * t)));
    };
    const vec3 rgb = spectrum_to_rgb([&](float nm) { return static_cast<float>(planck(nm) / planck(560)); });
    return rgb / luminance(rgb);
}

}  // namespace blitray
