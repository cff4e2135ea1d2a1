// Whole renders against what can be worked out on paper.
#include "kernels/shading/fresnel.h"
#include "pack/sky.h"
#include "scene/spectrum.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(ClosedForm);

constexpr float kOnePercent = 0.01f;

// The radiance of the grey floor under an irradiance.
vec3 floor_under(float irradiance) { return vec3(0.5f * kInvPi * irradiance); }

std::string lit_floor(float x, std::string_view lights, int spp = 1024) {
    return fmt::format("{}{}\n{}", looking_down_at(x, spp), lights, kGreyFloor);
}

std::string emitter(std::string_view keys) {
    return fmt::format(
        "[material.glow]\ncolor = 0\nspecular = 0\nemission = 5\n[[collider]]\nname = 'lamp'\nmaterial = 'glow'\n{}",
        keys);
}

TEST_P(ClosedForm, AConvexBodyInAFurnaceShowsItsAlbedo) {
    for (const char* shape : {"sphere", "box", "cylinder", "plane", "quad", "disk"}) {
        EXPECT_TRUE(near(mean(picture(R"(
render = { size = [8, 8], spp = 256 }
camera = { position = [1, 2, 3], target = [0, 0, 0], fov = 3 }
environment.color = 2
material.m = { color = [0.2, 0.5, 0.9], specular = 0 }
collider = [{ name = "it", shape = "sphere", material = "m" }])",
                                      {fmt::format("collider.it.shape={}", shape)})),
                         vec3(0.4f, 1, 1.8f), kOnePercent))
            << shape;
    }
}

TEST_P(ClosedForm, AGlowingEnclosureSumsAGeometricSeries) {
    constexpr const char* kEnclosure = R"(
render = { size = [8, 8], spp = 512 }
camera = { position = [0.1, 0.05, 0], target = [1, 0, 1], type = "equirectangular" }
material.m = { color = [0.3, 0.6, 0.8], specular = 0, emission = 1, emit_both_sides = true }
collider = [{ name = "it", shape = "sphere", material = "m", scale = [1, 1.3, 0.8], rotate = [10, 20, 30] }])";
    const vec3 albedo(0.3f, 0.6f, 0.8f);
    for (const char* shape : {"sphere", "box", "cylinder"}) {
        EXPECT_TRUE(near(mean(picture(kEnclosure, {fmt::format("collider.it.shape={}", shape), "render.bounces=200"})),
                         1.0f / (1.0f - albedo), kOnePercent))
            << shape;
    }
    EXPECT_TRUE(near(mean(picture(kEnclosure, {"render.bounces=0"})), vec3(1), 1e-6f));
    EXPECT_TRUE(
        near(mean(picture(kEnclosure, {"render.bounces=1", "collider.it.scale=1"})), 1.0f + albedo, kOnePercent));
    Scene meshed = files.scene(kEnclosure, {"render.bounces=2", "collider.it.visible=false"});
    add_mesh(meshed, std::make_shared<Mesh>(sphere_mesh(2)), 0);
    EXPECT_TRUE(near(mean(render(device(), meshed)), 1.0f + albedo + albedo * albedo, kOnePercent));
}

TEST_P(ClosedForm, WhiteMaterialsVanishInAFurnace) {
    for (const char* keys : {"roughness = 0.3", "metallic = 1, roughness = 1", "transmission = 1, roughness = 0",
                             "transmission = 1, roughness = 0.6", "transmission = 1, thin = true",
                             "transmission = 1, roughness = 0.1, dispersion = 2", "coat = 1, sheen = 1, metallic = 0.5",
                             "diffuse_transmission = 0.5", "subsurface = 1, subsurface_radius = [0.5, 0.3, 0.2]",
                             "alpha = 0.4", "boundary = true, scattering = [3, 1, 0.2], scattering_anisotropy = 0.6",
                             "transmission = 1, roughness = 0, scattering = 2"}) {
        const std::string scene = fmt::format(R"(
render = {{ size = [16, 16], spp = 512, bounces = 1000 }}
camera = {{ position = [0, 0, 5], target = [0, 0, 0], fov = 17 }}
environment.color = 1
material.m = {{ color = 1, {} }}
collider = [{{ shape = "sphere", material = "m" }}])",
                                              keys);
        EXPECT_TRUE(near(mean(picture(scene)), vec3(1), kOnePercent)) << keys;
    }
}

TEST_P(ClosedForm, APointLightFollowsTheInverseSquareLaw) {
    EXPECT_TRUE(near(mean(picture(lit_floor(4, "[[light]]\nposition = [0, 3, 0]\nintensity = 10"))),
                     floor_under(10.0f / 25 * 0.6f), kOnePercent));
    const char* two = "light = [{ position = [0, 3, 0], intensity = 10 }, { position = [4, 0.5, 0], intensity = 0.1 }]";
    EXPECT_TRUE(near(mean(picture(lit_floor(4, two))), floor_under(0.24f + 0.4f), kOnePercent));
}

TEST_P(ClosedForm, ASphereLightActsAsAPointAtItsCentre) {
    const std::string scene = lit_floor(4, emitter("shape = 'sphere'\nradius = 2\nposition = [0, 3, 0]"), 8192);
    for (const char* sampling : {"both", "lights", "bsdf"}) {
        EXPECT_TRUE(near(mean(picture(scene, {fmt::format("render.light_sampling={}", sampling)})),
                         floor_under(kPi * 5 * 4 / 25 * 0.6f), kOnePercent))
            << sampling;
    }
}

TEST_P(ClosedForm, FlatLightsHaveTheirFormFactorsAndOneSide) {
    const std::string disk =
        lit_floor(0, emitter("shape = 'disk'\nradius = 2\nposition = [0, 1, 0]\nrotate = [180, 0, 0]"));
    EXPECT_TRUE(near(mean(picture(disk)), floor_under(kPi * 5 * 4 / 5), kOnePercent));
    // A square of side 2 at height 1: four corners of atan(1 / sqrt 2) / (pi sqrt 2) each.
    EXPECT_TRUE(near(mean(picture(disk, {"collider.lamp.shape=quad", "collider.lamp.size=2"})),
                     floor_under(5 * 4 * atanf(M_SQRT1_2f) * M_SQRT1_2f), kOnePercent));
    EXPECT_TRUE(near(mean(picture(disk, {"collider.lamp.shape=plane"})), floor_under(kPi * 5), kOnePercent));
    EXPECT_EQ(mean(picture(disk, {"collider.lamp.rotate=0,0,0"})), vec3(0));
    EXPECT_TRUE(near(mean(picture(disk, {"collider.lamp.rotate=0,0,0", "material.glow.emit_both_sides=true"})),
                     floor_under(kPi * 4), kOnePercent));
    EXPECT_TRUE(near(mean(picture(disk, {"material.glow.alpha=0.25"})), floor_under(kPi), 2 * kOnePercent));
}

TEST_P(ClosedForm, ATexturedEmitterGivesItsMean) {
    const std::string scene =
        lit_floor(0, "texture.t = { pattern = 'checker', cells = 2, color1 = [1, 0, 0], color2 = [0, 0.5, 0] }\n" +
                         emitter("shape = 'disk'\nradius = 2\nposition = [0, 1, 0]\nrotate = [180, 0, 0]"));
    EXPECT_TRUE(near(mean(picture(scene, {"material.glow.emission.texture=t", "material.glow.emission_strength=5"})),
                     floor_under(kPi * 4) * vec3(0.5f, 0.25f, 0), kOnePercent));
}

TEST_P(ClosedForm, ASpotIsAPointInsideItsConeAndDarkOutside) {
    const char* spot = "light = [{ type = 'spot', position = [0, 3, 0], intensity = 9, inner_cone = 20, cone = 60 }]";
    EXPECT_TRUE(near(mean(picture(lit_floor(0, spot))), floor_under(1), kOnePercent));
    const float fade = (0.6f - 0.5f) / (cosf(kPi / 9) - 0.5f);
    EXPECT_TRUE(near(mean(picture(lit_floor(4, spot))), floor_under(9.0f / 25 * 0.6f * square(fade)), kOnePercent));
    EXPECT_EQ(mean(picture(lit_floor(6, spot))), vec3(0));
}

TEST_P(ClosedForm, ASunGivesItsIrradianceWhateverItsSize) {
    for (const float angle : {0.0f, 0.53f, 40.0f}) {
        const std::string sun =
            fmt::format("light = [{{ type = 'sun', direction = [4, -3, 0], intensity = 2, angle = {} }}]", angle);
        EXPECT_TRUE(near(mean(picture(lit_floor(0, sun))), floor_under(1.2f), kOnePercent)) << angle;
    }
}

TEST_P(ClosedForm, AllKindsOfLightAddUp) {
    const std::string lights =
        "environment.color = 0.3\nlight = [{ position = [0, 3, 0] }, { type = 'sun', intensity = 2 }, { type = 'sun', "
        "intensity = 0.5, angle = 0 }]\n";
    EXPECT_TRUE(near(mean(picture(lit_floor(4, lights, 4096))), floor_under(0.3f * kPi + 0.24f + 2.5f), kOnePercent));
}

TEST_P(ClosedForm, TheSkysGroundIsAsBrightAsAFloorUnderIt) {
    const std::string sky = "environment = { sun_elevation = 30, ground_color = 0.5, rotate = 70 }";
    EXPECT_TRUE(near(mean(picture(lit_floor(0, sky))),
                     mean(picture(lit_floor(0, sky), {"collider.floor.visible=false"})), kOnePercent));
}

TEST(Sky, FollowsRayleighAndTheAirMass) {
    Environment sky;
    sky.haze = 0;
    sky.sun_elevation = 90;
    // Optical depths straight up: 8 km of Rayleigh scattering, and 15 km of ozone at its peak density.
    const vec3 depth = vec3(5.802e-3f, 13.558e-3f, 33.1e-3f) * 8.0f + vec3(0.650e-3f, 1.881e-3f, 0.085e-3f) * 15.0f;
    EXPECT_TRUE(near(sun_irradiance(sky), kSolarIrradiance * glm::exp(-depth), 0.005f));
    sky.sun_elevation = 30;
    EXPECT_TRUE(near(sun_irradiance(sky), kSolarIrradiance * glm::exp(-2.0f * depth), 0.005f));
    const vec3 zenith = sky_image(sky).get(0);
    EXPECT_GT(zenith.z, 3 * zenith.x);
    sky.haze = 5;
    const vec3 hazy = sky_image(sky).get(0);
    EXPECT_LT(hazy.z / hazy.x, 0.7f * zenith.z / zenith.x);
    sky.sun_elevation = -3;
    EXPECT_EQ(sun_irradiance(sky), vec3(0));
    sky.sun_elevation = 0;
    sky.sun_azimuth = 90;
    EXPECT_TRUE(near(towards_sun(sky), vec3(1, 0, 0), 1e-6f));
}

TEST(Temperature, FollowsThePlanckianLocus) {
    // Illuminant A, at x = 0.4476 and y = 0.4074, in linear sRGB.
    EXPECT_TRUE(near(blackbody_color(2856), vec3(1.845f, 0.826f, 0.233f), 0.015f));
    EXPECT_TRUE(near(blackbody_color(6500), vec3(1), 0.05f));
    EXPECT_NEAR(luminance(blackbody_color(1000)), 1, 1e-5f);
    // An ember is at x = 0.6528 and y = 0.3445.
    EXPECT_NEAR(blackbody_color(1000).x, xyz_to_rgb(vec3(0.6528f, 0.3445f, 0.0027f) / 0.3445f).x, 0.05f);
}

// The camera looks down through slabs between heights 1 and 2 at a white environment.
std::string through_slabs(std::string_view rest) {
    return fmt::format(R"(
render = {{ size = [4, 4], spp = 4096, bounces = 64 }}
camera = {{ type = "orthographic", view_size = 0.01, position = [0, 5, 0], target = [0, 0, 0] }}
material.sky = {{ color = 0, specular = 0, emission = 1 }}
{}
[[collider]]
name = "below"
shape = "plane"
material = "sky"
[[collider]]
name = "slab"
shape = "box"
size = [1000, 1, 1000]
position = [0, 1.5, 0]
material = "slab"
)",
                       rest);
}

TEST_P(ClosedForm, AGlassSlabPassesWhatFresnelAndBeerLeave) {
    const std::string scene = through_slabs(
        "material.slab = { color = 1, roughness = 0, transmission = 1, attenuation_color = [1, 0.25, 0.04], "
        "attenuation_distance = 2 }");
    const vec3 once(1, 0.5f, 0.2f);
    EXPECT_TRUE(near(mean(picture(scene)), square(0.96f) * once / (1.0f - square(0.04f) * once * once), kOnePercent));
    // From inside, radiance is higher by the square of the index, and the camera knows what it is in.
    const vec3 half = glm::sqrt(once);
    EXPECT_TRUE(near(mean(picture(scene, {"camera.position=0,1.5,0"})),
                     2.25f * 0.96f * half / (1.0f - square(0.04f) * once * once), kOnePercent));
}

TEST_P(ClosedForm, NestedDielectricsMeetWithTheirRelativeIndex) {
    // The water overlaps the lower half of the glass, which outranks it. Only the water absorbs.
    const std::string scene = through_slabs(R"(
material.slab = { color = 1, roughness = 0, transmission = 1, ior = 2, priority = 2 }
material.water = { color = 1, roughness = 0, transmission = 1, ior = 1.33, priority = 1, absorption = [0, 1, 0] }
[[collider]]
shape = "box"
size = [900, 1, 900]
position = [0, 1, 0]
material = "water")");
    // A lossless pile of plates: the ratios of reflected to passed light add.
    float ratios = 0;
    for (const float eta : {2.0f, 1.33f / 2, 1.33f}) ratios += normal_reflectance(eta) / (1 - normal_reflectance(eta));
    EXPECT_TRUE(near(mean(picture(scene)), vec3(1, expf(-0.5f), 1) / (1 + ratios), kOnePercent));
}

TEST_P(ClosedForm, MediaDimLightSamplesThroughTheirBoundaries) {
    const std::string scene = lit_floor(4, R"(light = [{ position = [0, 3, 0] }]
material.smoke = { boundary = true, absorption = [0.1, 0.3, 0.6], scattering = 0.2 }
[[collider]]
shape = "box"
size = [100, 1.2, 100]
position = [0, 1.5, 0]
material = "smoke")");
    EXPECT_TRUE(near(mean(picture(scene, {"render.bounces=1"})),
                     floor_under(0.24f) * glm::exp(-2.0f * vec3(0.3f, 0.5f, 0.8f)), kOnePercent));
    const std::string fog =
        lit_floor(4, "light = [{ position = [0, 3, 0] }]\nfog = { absorption = [0.1, 0.2, 0], radius = 50 }");
    EXPECT_TRUE(near(mean(picture(fog)), floor_under(0.24f) * glm::exp(-5.01f * vec3(0.1f, 0.2f, 0)), kOnePercent));
}

TEST_P(ClosedForm, ASunlitSlabScattersOnceAsChandrasekharSays) {
    const std::string scene =
        through_slabs(R"(light = [{ type = "sun", direction = [4, -3, 0], intensity = 1, angle = 0 }]
material.slab = { boundary = true, scattering = [0.5, 1, 2], absorption = 0.5, scattering_anisotropy = -0.3 })");
    const vec3 scattering(0.5f, 1, 2);
    const vec3 extinction = scattering + 0.5f;
    const float phase = (1 - 0.09f) / (4 * kPi * powf(1 + 0.09f - 2 * 0.3f * 0.6f, 1.5f));
    const float slant = 1 + 1 / 0.6f;
    const vec3 expected = scattering / extinction * phase / slant * (1.0f - glm::exp(-extinction * slant));
    EXPECT_TRUE(
        near(mean(picture(scene, {"render.bounces=1", "collider.below.visible=false"})), expected, kOnePercent));
}

TEST_P(ClosedForm, AThickSubsurfaceMaterialHasItsColour) {
    const std::string scene = through_slabs(
        "environment.color = 1\nmaterial.slab = { color = [0.2, 0.5, 0.8], specular = 0, subsurface = 1, "
        "subsurface_radius = [0.01, 0.012, 0.008] }");
    EXPECT_TRUE(near(mean(picture(scene)), vec3(0.2f, 0.5f, 0.8f), 0.025f));
}

}  // namespace
}  // namespace blitray::testing
