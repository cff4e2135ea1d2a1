#include "formats/foreign/measured.h"

#include <algorithm>

#include "scene/conductors.h"

namespace blitray {
namespace {

struct ComplexIndex {
    std::string_view formula;
    vec3 eta, k;
};

// Beside those that a scene file can name. Measured spectra from the Luxpop database, reduced to linear sRGB as
// Mitsuba 3 does.
const ComplexIndex kFurtherConductors[] = {
    {"AlAs", {3.605f, 3.233f, 2.216f}, {0.001f, 0.000f, 0.008f}},
    {"Be", {4.185f, 3.185f, 2.784f}, {3.835f, 3.010f, 2.869f}},
    {"CsI", {2.145f, 1.702f, 1.662f}, {0.000f, 0.000f, 0.000f}},
    {"Cu2O", {3.552f, 2.950f, 2.752f}, {0.114f, 0.194f, 0.606f}},
    {"CuO", {3.248f, 2.448f, 2.210f}, {0.521f, 0.570f, 0.722f}},
    {"Hg", {2.399f, 1.440f, 0.910f}, {6.328f, 4.372f, 3.422f}},
    {"HgTe", {4.779f, 3.231f, 2.660f}, {1.632f, 1.581f, 1.729f}},
    {"K", {0.064f, 0.046f, 0.038f}, {2.104f, 1.349f, 0.913f}},
    {"Li", {0.266f, 0.196f, 0.221f}, {3.540f, 2.311f, 1.669f}},
    {"MgO", {2.090f, 1.651f, 1.595f}, {0.000f, 0.000f, 0.000f}},
    {"Mo", {4.484f, 3.525f, 2.776f}, {4.111f, 3.421f, 3.151f}},
    {"Na", {0.060f, 0.056f, 0.062f}, {3.179f, 2.112f, 1.579f}},
    {"Nb", {3.420f, 2.790f, 2.396f}, {3.441f, 2.738f, 2.580f}},
    {"Ni", {2.367f, 1.663f, 1.467f}, {4.499f, 3.050f, 2.345f}},
    {"Rh", {2.586f, 1.860f, 1.554f}, {6.782f, 4.703f, 3.976f}},
    {"Se-e", {5.723f, 4.166f, 4.081f}, {0.871f, 1.105f, 1.565f}},
    {"Se", {4.058f, 2.843f, 2.821f}, {0.754f, 0.638f, 0.522f}},
    {"SiC", {3.172f, 2.526f, 2.479f}, {0.000f, 0.000f, 0.000f}},
    {"SnTe", {4.524f, 1.982f, 1.282f}, {0.000f, 0.000f, 0.000f}},
    {"Ta", {2.063f, 2.393f, 2.628f}, {2.408f, 1.741f, 1.947f}},
    {"Te-e", {7.509f, 4.296f, 2.370f}, {5.584f, 4.947f, 3.998f}},
    {"Te", {7.390f, 4.482f, 2.637f}, {3.256f, 3.527f, 3.292f}},
    {"ThF4", {1.831f, 1.442f, 1.388f}, {0.000f, 0.000f, 0.000f}},
    {"TiC", {3.701f, 2.837f, 2.582f}, {3.266f, 2.352f, 2.173f}},
    {"TiN", {1.648f, 1.151f, 1.380f}, {3.368f, 1.943f, 1.102f}},
    {"TiO2-e", {3.107f, 2.513f, 2.582f}, {0.000f, 0.000f, 0.000f}},
    {"TiO2", {3.457f, 2.802f, 2.905f}, {0.000f, 0.000f, 0.001f}},
    {"VC", {3.658f, 2.753f, 2.533f}, {3.068f, 2.199f, 1.963f}},
    {"VN", {2.866f, 2.119f, 1.940f}, {3.032f, 2.056f, 1.616f}},
    {"V", {4.278f, 3.513f, 2.761f}, {3.491f, 2.889f, 3.112f}},
    {"a-C", {2.944f, 2.227f, 1.968f}, {0.887f, 0.799f, 0.815f}},
    {"d-C", {2.709f, 2.319f, 2.229f}, {0.000f, 0.000f, 0.000f}},
};

struct MeasuredMedium {
    std::string_view name;
    vec3 scattering, absorption;
};

// Jensen et al. 2001, "A Practical Model for Subsurface Light Transport".
const MeasuredMedium kMeasuredMedia[] = {
    {"apple", {2.29f, 2.39f, 1.97f}, {0.0030f, 0.0034f, 0.046f}},
    {"chicken1", {0.15f, 0.21f, 0.38f}, {0.015f, 0.077f, 0.19f}},
    {"chicken2", {0.19f, 0.25f, 0.32f}, {0.018f, 0.088f, 0.20f}},
    {"cream", {7.38f, 5.47f, 3.15f}, {0.0002f, 0.0028f, 0.0163f}},
    {"ketchup", {0.18f, 0.07f, 0.03f}, {0.061f, 0.97f, 1.45f}},
    {"marble", {2.19f, 2.62f, 3.00f}, {0.0021f, 0.0041f, 0.0071f}},
    {"potato", {0.68f, 0.70f, 0.55f}, {0.0024f, 0.0090f, 0.12f}},
    {"skimmilk", {0.70f, 1.22f, 1.90f}, {0.0014f, 0.0025f, 0.0142f}},
    {"skin1", {0.74f, 0.88f, 1.01f}, {0.032f, 0.17f, 0.48f}},
    {"skin2", {1.09f, 1.59f, 1.79f}, {0.013f, 0.070f, 0.145f}},
    {"spectralon", {11.6f, 20.4f, 14.9f}, {0.0f, 0.0f, 0.0f}},
    {"wholemilk", {2.55f, 3.21f, 3.77f}, {0.0011f, 0.0024f, 0.014f}},
};

}  // namespace

bool set_named_conductor(SceneMaterial& material, std::string_view formula) {
    formula = formula.substr(0, formula.find("_palik"));
    if (const auto* own = std::ranges::find(kConductors, formula, &Conductor::symbol); own != kConductors.end()) {
        material.conductor_eta.factor = to_vec3(own->eta.data());
        material.conductor_k.factor = to_vec3(own->k.data());
        return true;
    }
    const auto* further = std::ranges::find(kFurtherConductors, formula, &ComplexIndex::formula);
    if (further == std::end(kFurtherConductors)) return false;
    material.conductor_eta.factor = further->eta;
    material.conductor_k.factor = further->k;
    return true;
}

std::optional<SceneFog> named_medium(std::string_view name) {
    const auto* found = std::ranges::find(kMeasuredMedia, lower_case(name), &MeasuredMedium::name);
    if (found == std::end(kMeasuredMedia)) return std::nullopt;
    return SceneFog{found->absorption, found->scattering};
}

}  // namespace blitray
