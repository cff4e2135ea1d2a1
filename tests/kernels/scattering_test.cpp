#include <array>

#include "kernels/media/medium.h"
#include "kernels/shading/hair.h"
#include "tests/support/chi_square.h"

namespace blitray::testing {
namespace {

// A material on a surface that faces +Z, with its tangent along +X.
class Swatch {
public:
    explicit Swatch(std::string_view keys)
        : packed_(pack(Scratch().scene(fmt::format("environment = {{}}\nmaterial.m = {{ {} }}", keys)))),
          scene_(cpu(), packed_) {
        surface_.normal = surface_.shading_normal = vec3(0, 0, 1);
        surface_.tangent = surface_.dp_du = vec3(1, 0, 0);
        surface_.dp_dv = vec3(0, -1, 0);
        surface_.bitangent_sign = 1;
        surface_.color = vec4(1);
    }

    Material& material() { return packed_.materials[0]; }

    template <bool Layered = true>
    Bsdf<Layered> seen_from(vec3 wo) {
        const MaterialPoint point = material_point<Layered>({scene_.view(), material(), surface_, 0}, wo);
        return {shading_tables(), material(), point, wo, eta(wo)};
    }

    // The fibre runs along X. The view passes its axis at this share of its radius.
    HairBsdf hair_seen_from(float sine, float offset) {
        surface_.normal = surface_.shading_normal = vec3(0, offset, sqrtf(1 - square(offset)));
        return {{scene_.view(), material(), surface_, 0}, vec3(sine, 0, sqrtf(1 - square(sine))), 0};
    }

    // The share of power that is scattered, which unlike radiance does not change with the medium.
    vec3 albedo(vec3 wo, uint32_t samples) {
        const Bsdf<true> bsdf = seen_from(wo);
        const bool refracts = (material().flags & kMaterialSolid) != 0;
        glm::dvec3 sum(0);
        for (uint32_t i = 0; i < samples; ++i) {
            const Sampler sampler(0, 0, i, 0);
            const ScatterSample s = bsdf.sample(sampler.point(Draw::scatter), sampler.number(Draw::side));
            sum += s.weight * (refracts && s.direction.z * wo.z < 0 ? square(eta(wo)) : 1);
        }
        return sum / static_cast<double>(samples);
    }

private:
    float eta(vec3 wo) { return wo.z > 0 ? material().ior : 1 / material().ior; }

    PackedScene packed_;
    DeviceScene scene_;
    Surface surface_{};
};

vec3 view_at(float cosine, float turns = 0.6f) { return {on_circle(turns) * sqrtf(1 - square(cosine)), cosine}; }

template <class Scatterer>
::testing::AssertionResult samples_follow(const Scatterer& sampled, const Scatterer& evaluated) {
    const auto sample = [&](Random& random) -> std::optional<vec3> {
        const vec2 u = random.point();
        const ScatterSample s = sampled.sample(u, random.number());
        if (s.kind != Scattering::rough) return std::nullopt;
        const LobeValue value = sampled.evaluate(s.direction);
        EXPECT_TRUE(near(s.weight, value.value / value.pdf, 1e-4f));
        EXPECT_NEAR(s.pdf, value.pdf, 1e-4f * value.pdf);
        return s.direction;
    };
    return chi_square_test(sample, [&](vec3 w) { return evaluated.evaluate(w).pdf; });
}

TEST(Hair, SamplesFollowItsDensity) {
    for (const char* keys : {"roughness = 0.3, color = [0.6, 0.3, 0.1]", "roughness = 0.8, hair_radial_roughness = 0.9",
                             "roughness = 0.4, eumelanin = 1, hair_tilt = 10, hair_coat = 0.4"}) {
        Swatch swatch(std::string("hair = true, ") + keys);
        for (const vec2 view : {vec2(0, 0), vec2(0.5f, -0.6f), vec2(-0.9f, 0.95f)}) {
            const HairBsdf hair = swatch.hair_seen_from(view.x, view.y);
            EXPECT_TRUE(samples_follow(hair, hair)) << keys << ", " << view.x;
        }
    }
}

// The integral is over even directions, so that it owes nothing to the sampling.
TEST(Hair, WhiteHairLosesNoLight) {
    for (const vec2 roughness : {vec2(0.2f, 0.2f), vec2(0.3f, 0.9f), vec2(0.6f, 0.4f), vec2(1, 1)}) {
        Swatch swatch(fmt::format("hair = true, color = 1, roughness = {}, hair_radial_roughness = {}", roughness.x,
                                  roughness.y));
        for (const vec2 view : {vec2(0, 0), vec2(0.5f, -0.6f), vec2(-0.9f, 0.95f)}) {
            const HairBsdf hair = swatch.hair_seen_from(view.x, view.y);
            constexpr uint32_t kSteps = 300;
            double sum = 0;
            for (uint32_t i = 0; i < kSteps * kSteps; ++i) {
                const vec3 w = sample_cone((vec2(i % kSteps, i / kSteps) + 0.5f) / float{kSteps}, 2);
                sum += hair.evaluate({w.z, w.x, w.y}).value.x;
            }
            EXPECT_NEAR(sum * 4 * kPi / (kSteps * kSteps), 1, 0.005) << roughness.x << ", " << view.x;
        }
    }
}

struct Lobe {
    const char* name;
    const char* keys;
};

std::ostream& operator<<(std::ostream& out, const Lobe& lobe) { return out << lobe.name; }

using Lobes = ::testing::TestWithParam<Lobe>;
INSTANTIATE_TEST_SUITE_P(
    Each, Lobes,
    ::testing::Values(Lobe{"Lambertian", "specular = 0"}, Lobe{"Plastic", "roughness = 0.4"},
                      Lobe{"SmoothPlastic", "roughness = 0"}, Lobe{"Metal", "metallic = 1, roughness = 0.5"},
                      Lobe{"RoughestMetal", "metallic = 1, roughness = 1"},
                      Lobe{"Conductor", "conductor = 'gold', roughness = 0.4"},
                      Lobe{"Anisotropic", "metallic = 1, roughness = 0.4, anisotropy = 0.7, anisotropy_rotation = 25"},
                      Lobe{"Glass", "transmission = 1, roughness = 0.6"},
                      Lobe{"ThinGlass", "transmission = 1, thin = true, roughness = 0.5"},
                      Lobe{"Coat", "color = 0, specular = 0, coat = 1, coat_roughness = 0.4"},
                      Lobe{"Sheen", "color = 0.1, specular = 0, sheen = 1"},
                      Lobe{"Translucent", "specular = 0, diffuse_transmission = 0.6"},
                      Lobe{"Subsurface", "subsurface = 0.5"},
                      Lobe{"Iridescent", "iridescence = 1, metallic = 0.5, transmission = 0.5, thin = true"},
                      Lobe{"Everything",
                           "metallic = 0.3, transmission = 0.5, coat = 0.5, coat_roughness = 0.4, sheen = 0.4, "
                           "roughness = 0.6, diffuse_transmission = 0.3"}),
    [](const auto& test) { return test.param.name; });

TEST_P(Lobes, SamplesFollowThePdfAndWeighValueOverPdf) {
    Swatch swatch(GetParam().keys);
    for (const float cosine : {0.95f, 0.4f, -0.85f}) {
        const Bsdf<true> bsdf = swatch.seen_from(view_at(cosine));
        EXPECT_TRUE(samples_follow(bsdf, bsdf)) << "at cosine " << cosine;
    }
}

TEST(PhaseFunction, SamplesFollowThePdfAndHaveTheMeanCosineG) {
    for (const float g : {-0.7f, 0.0f, 1e-4f, 0.3f, 0.85f}) {
        const PhaseFunction phase{view_at(0.7f), g};
        EXPECT_TRUE(samples_follow(phase, phase)) << g;
        double sum = 0;
        for (uint32_t i = 0; i < 4096; ++i)
            sum += dot(phase.forward, phase.sample(Sampler(0, 0, i, 0).point(Draw::scatter), 0).direction);
        EXPECT_NEAR(sum / 4096, g, 1e-3);
    }
}

TEST(ChiSquare, FailsADeliberatelyWrongPdf) {
    EXPECT_FALSE(samples_follow(Swatch("metallic = 1, roughness = 0.5").seen_from(view_at(0.8f)),
                                Swatch("metallic = 1, roughness = 0.52").seen_from(view_at(0.8f))));
    EXPECT_FALSE(samples_follow(PhaseFunction{view_at(0.7f), 0.3f}, PhaseFunction{view_at(0.7f), 0.33f}));
    EXPECT_FALSE(
        chi_square_test([](Random& random) { return random.direction(); }, [](vec3) { return 0.95f * cone_pdf(2); }));
}

TEST(WhiteFurnace, WhiteStaysWhiteOverRoughnessMetallicTransmissionCoatAndSheen) {
    float worst = 0;
    for (const char* kind : {"", ", thin = true"}) {
        Swatch swatch(fmt::format("color = 1, transmission = 1, coat_roughness = 0.25{}", kind));
        Material& m = swatch.material();
        for (int combination = 0; combination < 5 * 81; ++combination) {
            m.roughness = std::array{0.0f, 0.1f, 0.35f, 0.7f, 1.0f}.at(combination / 81);
            m.metallic = 0.5f * static_cast<float>(combination % 3);
            m.layers.transmission = 0.5f * static_cast<float>(combination / 3 % 3);
            m.layers.coat = 0.5f * static_cast<float>(combination / 9 % 3);
            m.layers.sheen = vec3(0.5f * static_cast<float>(combination / 27 % 3));
            m.layers.sheen_roughness = m.roughness;
            for (const float cosine : {1.0f, 0.5f, 0.12f, -0.9f, -0.4f}) {
                const vec3 albedo = swatch.albedo(view_at(cosine), 4096);
                worst = max(worst, fabsf(albedo.x - 1));
                ASSERT_TRUE(near(albedo, vec3(1), 0.02f))
                    << fmt::format("roughness {} metallic {} transmission {}{} coat {} sheen {} cosine {}", m.roughness,
                                   m.metallic, m.layers.transmission, kind, m.layers.coat, m.layers.sheen[0], cosine);
            }
        }
    }
    std::cout << "largest deviation from 1: " << worst << "\n";
}

TEST(WhiteFurnace, NoRandomMaterialGainsEnergy) {
    Random random(1);
    for (int i = 0; i < 200; ++i) {
        std::string keys = fmt::format("color = 1, ior = {}, thin = {}, iridescence_thickness = {}",
                                       1 + 2 * random.number(), i % 2 == 0, i * 5);
        // Light that is not refracted would be counted as if it were.
        if (i % 2 == 0) keys += fmt::format(", diffuse_transmission = {}", random.number());
        if (i % 5 == 0) keys += ", conductor = 'silver'";
        for (const char* key : {"roughness", "metallic", "specular", "specular_color", "transmission", "anisotropy",
                                "coat", "coat_roughness", "sheen", "sheen_roughness", "iridescence"}) {
            if (random.number() < 0.6f) keys += fmt::format(", {} = {}", key, min(1.2f * random.number(), 1));
        }
        Swatch swatch(keys);
        for (const float cosine : {0.9f, 0.3f, 0.1f, -0.6f}) {
            ASSERT_LT(max_component(swatch.albedo(view_at(cosine, random.number()), 4096)), 1.02f)
                << keys << " at " << cosine;
        }
    }
}

TEST(WhiteFurnace, AnisotropicMetalStaysWhiteFromEverySide) {
    for (const char* keys :
         {"roughness = 0, anisotropy = 1", "roughness = 0.2, anisotropy = 0.6", "roughness = 0.6, anisotropy = 0.9"}) {
        Swatch swatch(fmt::format("color = 1, metallic = 1, {}", keys));
        for (const float turns : {0.0f, 0.1f, 0.22f, 0.25f})
            EXPECT_TRUE(near(swatch.albedo(view_at(0.3f, turns), 4096), vec3(1), 0.02f)) << keys << turns;
    }
}

TEST(Materials, TheBasicStageAgreesWithTheExtendedOne) {
    Swatch swatch("color = [0.8, 0.3, 0.1], metallic = 0.4, roughness = 0.3, specular = 0.7, ior = 1.8");
    Random random(2);
    for (int i = 0; i < 200; ++i) {
        const vec3 wo = random.direction();
        const vec3 wi = random.direction();
        EXPECT_TRUE(
            near(swatch.seen_from<false>(wo).evaluate(wi).value, swatch.seen_from<true>(wo).evaluate(wi).value, 1e-5f));
    }
}

TEST(Materials, SmoothSurfacesReflectWhatFresnelSays) {
    const auto reflectance = [](const char* keys, float cosine) { return Swatch(keys).albedo(view_at(cosine), 256); };
    EXPECT_TRUE(near(reflectance("color = 0, roughness = 0", 1), vec3(0.04f), 1e-3f));
    // At Brewster's angle only one polarisation is left: ((n^2 - 1) / (n^2 + 1))^2 / 2.
    EXPECT_TRUE(
        near(reflectance("color = 0, roughness = 0", cosf(atanf(1.5f))), vec3(0.5f * square(1.25f / 3.25f)), 1e-3f));
    EXPECT_TRUE(near(reflectance("color = 0, specular = 0, coat = 1, coat_ior = 2", 1), vec3(1.0f / 9), 1e-3f));
    EXPECT_TRUE(near(reflectance("color = 0, roughness = 0, specular = 0.5, specular_color = [1, 0.5, 0]", 1),
                     vec3(0.02f, 0.01f, 0), 1e-3f));
    // ((n - 1)^2 + k^2) / ((n + 1)^2 + k^2)
    EXPECT_TRUE(near(reflectance("conductor_eta = [0.2, 1, 3], conductor_k = [3, 2, 0.5], roughness = 0", 1),
                     vec3(9.64f / 10.44f, 0.5f, 4.25f / 16.25f), 1e-3f));
    EXPECT_TRUE(near(reflectance("conductor_eta = 1.5, conductor_k = 0, roughness = 0", 0.3f),
                     reflectance("color = 0, roughness = 0", 0.3f), 1e-3f));
    EXPECT_TRUE(near(reflectance("conductor = 'gold', roughness = 0", 1), vec3(0.97f, 0.80f, 0.32f), 0.02f));
}

TEST(Materials, AQuarterWaveFilmCancelsTheReflectionAndAHalfWaveOneDoesNot) {
    const auto green = [](float thickness) {
        return fresnel_thin_film(shading_tables(), 1, sqrtf(1.5f), thickness, vec3(0.04f)).y;
    };
    EXPECT_LT(green(540 / (4 * sqrtf(1.5f))), 0.001f);
    EXPECT_NEAR(green(540 / (2 * sqrtf(1.5f))), 0.04f, 0.002f);
    EXPECT_NEAR(green(0), 0.04f, 1e-4f);
}

TEST(Materials, DispersionHasItsAbbeNumber) {
    const auto ior = [](float nanometres) { return dispersed_ior(1.6f, 20.0f / 35, nanometres); };
    EXPECT_NEAR(ior(587.56f), 1.6f, 1e-4f);
    EXPECT_NEAR(0.6f / (ior(486.13f) - ior(656.27f)), 35, 0.05f);
}

TEST(Materials, AnisotropyStretchesTheHighlightAlongTheTurnedTangent) {
    const Bsdf<true> bsdf =
        Swatch("metallic = 1, roughness = 0.2, anisotropy = 0.8, anisotropy_rotation = 45").seen_from(vec3(0, 0, 1));
    EXPECT_GT(bsdf.evaluate(unit(vec3(1, 1, 3))).value.x, 100 * bsdf.evaluate(unit(vec3(1, -1, 3))).value.x);
}

}  // namespace
}  // namespace blitray::testing
