// Run while the project is built: integrates the lobes of kernels/shading, and writes ShadingTables as C++.
#include <fstream>
#include <iostream>
#include <memory>

#include <tbb/parallel_for.h>

#include "kernels/shading/fresnel.h"
#include "kernels/shading/ggx.h"
#include "kernels/shading/sheen.h"
#include "kernels/shading/srgb.h"
#include "scene/spectrum.h"

namespace blitray {
namespace {

constexpr uint32_t kSamples = 2048;

float step(int index, int count) { return static_cast<float>(index) / static_cast<float>(count - 1); }

// The Hammersley set.
vec2 point(uint32_t i, uint32_t count) {
    const float half = 0.5f / static_cast<float>(count);
    return {static_cast<float>(i) / static_cast<float>(count) + half, to_unit_float(reverse_bits(i)) + half};
}

// The inverse of ior_axis.
float ior_at(int index) {
    const float z = square(step(index, kIorSteps) * kLargestIorAxis);
    return max((1 + z) / (1 - z), 1.001f);
}

vec3 view_at(float cosine, float azimuth_cosine = 1) {
    const float sine = safe_sqrt(1 - square(cosine));
    return {sine * azimuth_cosine, sine * safe_sqrt(1 - square(azimuth_cosine)), cosine};
}

float reflected_share(const Ggx& ggx, vec3 wo, vec3 h) {
    const vec3 wi = mirror(wo, h);
    return wi.z > 0 ? ggx.unshadowed(wo, wi) : 0;
}

vec3 glass_shares(const Ggx& ggx, vec3 wo, vec3 h, float reflected, float eta) {
    if (refracted_cosine(dot(wo, h), eta) == 0) return {reflected, 0, 0};
    const vec3 wi = refract_through(wo, h, eta);
    const float refracted = wi.z < 0 ? ggx.unshadowed(wo, wi) : 0;
    const float edge = dielectric_edge_weight(dot(wo, h), eta);
    return {refracted, (reflected - refracted) * vec2(1 - edge, edge)};
}

void integrate_isotropic(ShadingTables& tables, int row, int column, float cosine) {
    const Ggx ggx = make_ggx(max(step(row, kTableSize), 0.023f));
    const vec3 wo = view_at(cosine);
    vec2& total = tables.ggx[row][column];
    for (uint32_t i = 0; i < kSamples; ++i) {
        const vec3 h = ggx.sample_visible(wo, point(i, kSamples));
        const float share = reflected_share(ggx, wo, h);
        total += vec2(1, schlick_weight(dot(wo, h))) * share;
        for (int n = 0; n < kIorSteps; ++n) {
            tables.dielectric[n][row][column] += share * dielectric_edge_weight(dot(wo, h), ior_at(n));
            tables.glass[0][n][row][column] += glass_shares(ggx, wo, h, share, ior_at(n)) / float{kSamples};
            tables.glass[1][n][row][column] += glass_shares(ggx, wo, h, share, 1 / ior_at(n)) / float{kSamples};
        }
    }
    for (auto& plane : tables.dielectric) plane[row][column] /= total.x;
    total = vec2(total.x / kSamples, total.y / total.x);
    if (row > 0) return;
    // A perfect mirror loses nothing, even where the narrowest lobe that can be sampled does.
    total.x = 1;
    for (auto& side : tables.glass) {
        for (auto& plane : side) plane[row][column] = vec3(1, 0, 0);
    }
}

void integrate_anisotropic(ShadingTables& tables, int row, int column, float cosine) {
    constexpr uint32_t kFewer = kSamples / 4;
    for (int strength = 0; strength < kAnisotropySteps; ++strength) {
        const Ggx ggx = make_ggx(max(step(row, kTableSize), 0.023f), step(strength, kAnisotropySteps));
        for (int azimuth = 0; azimuth < kAzimuthSteps; ++azimuth) {
            const vec3 wo = view_at(cosine, square(step(azimuth, kAzimuthSteps)));
            float sum = 0;
            for (uint32_t i = 0; i < kFewer; ++i)
                sum += reflected_share(ggx, wo, ggx.sample_visible(wo, point(i, kFewer)));
            tables.anisotropic[strength][azimuth][row][column] = sum / kFewer;
        }
    }
}

// The lobe hugs the horizon, so the samples are drawn towards it.
float integrate_sheen(float roughness, float cosine) {
    float sum = 0;
    for (uint32_t i = 0; i < kSamples; ++i) {
        const vec2 u = point(i, kSamples);
        sum += sheen_lobe(roughness, view_at(cosine), sample_cone({1 - square(u.x), u.y}, 1)) * 4 * kPi * u.x;
    }
    return sum / kSamples;
}

void set_wavelength_colors(ShadingTables& tables) {
    vec3 sum(0);
    for (int i = 0; i < kWavelengths; ++i) {
        const float nanometres = wavelength_at((static_cast<float>(i) + 0.5f) / kWavelengths);
        // A band of even frequency is wider in wavelength by its square.
        sum += tables.wavelength_color[i] = glm::max(wavelength_to_rgb(nanometres), 0.0f) * square(nanometres);
    }
    for (vec3& color : tables.wavelength_color) color *= float{kWavelengths} / sum;
}

std::unique_ptr<ShadingTables> compute_tables() {
    auto tables = std::make_unique<ShadingTables>();
    for (int i = 0; i < 256; ++i) tables->srgb_to_linear[i] = srgb_to_linear(step(i, 256));
    set_wavelength_colors(*tables);
    tbb::parallel_for(0, kTableSize, [&](int row) {
        for (int column = 0; column < kTableSize; ++column) {
            const float cosine = max(square(step(column, kTableSize)), 1e-4f);
            integrate_isotropic(*tables, row, column, cosine);
            integrate_anisotropic(*tables, row, column, cosine);
            tables->sheen[row][column] = integrate_sheen(step(row, kTableSize), cosine);
        }
    });
    return tables;
}

}  // namespace
}  // namespace blitray

int main(int argc, char** argv) {
    if (argc != 2) {
        std::cerr << "usage: generate_tables OUTPUT.cpp\n";
        return 2;
    }
    const auto tables = blitray::compute_tables();
    std::vector<uint32_t> words(sizeof *tables / sizeof(uint32_t));
    memcpy(words.data(), tables.get(), sizeof *tables);
    std::ofstream file(argv[1]);
    file << "// Written by generate_tables.\n#include \"kernels/tables.h\"\n\nnamespace blitray {\n"
         << "static const uint32_t kWords[] = {\n";
    for (const uint32_t word : words) file << word << "u,\n";
    file << "};\nconst ShadingTables& shading_tables() {\nstatic ShadingTables tables;\n"
         << "static const void* const filled = memcpy(&tables, kWords, sizeof tables);\n"
         << "return *static_cast<const ShadingTables*>(filled);\n}\n}\n";
    file.close();
    return file ? 0 : 1;
}
