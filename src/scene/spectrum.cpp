#include "scene/spectrum.h"

namespace blitray {

// The CIE 1931 observer as fitted by Wyman, Sloan and Shirley 2013.
vec3 wavelength_to_rgb(float nanometres) {
    const auto lobe = [nanometres](float peak, float below, float above) {
        return expf(-0.5f * square((nanometres - peak) / (nanometres < peak ? below : above)));
    };
    const vec3 xyz(
        1.056f * lobe(599.8f, 37.9f, 31.0f) + 0.362f * lobe(442.0f, 16.0f, 26.7f) - 0.065f * lobe(501.1f, 20.4f, 26.2f),
        0.821f * lobe(568.8f, 46.9f, 40.5f) + 0.286f * lobe(530.9f, 16.3f, 31.1f),
        1.217f * lobe(437.0f, 11.8f, 36.0f) + 0.681f * lobe(459.0f, 26.0f, 13.8f));
    return xyz_to_rgb(xyz);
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
