// Photons bring what closed forms say, and what paths from the camera find where they can.
#include <fmt/format.h>

#include "formats/ply.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(Photons);

// The camera sees a grey floor from close above, around the origin.
std::string over_floor(const std::string& rest) {
    return R"(
render = { size = [48, 48], spp = 128, caustics = true, filter = "box" }
camera = { type = "orthographic", view_size = 1, position = [0, 0.1, 0], target = [0, 0, 0], up = [0, 0, -1] }
environment.color = 0
material.grey = { color = 0.5, specular = 0 }
material.mirror = { color = 1, metallic = 1, roughness = 0 }
)" + rest + "\n[[collider]]\nshape = 'quad'\nsize = 1.2\nmaterial = 'grey'\n";
}

// It shines upwards alone, so the floor has only its mirror image, 3 m above.
TEST_P(Photons, OfASpotComeFromItsMirrorImage) {
    const std::string text = over_floor(R"(
light.spot = { type = "spot", position = [0, 1, 0], direction = [0, 1, 0], inner_cone = 60, outer_cone = 70, intensity = 9 }
[[collider]]
shape = "quad"
size = 1
position = [0, 2, 0]
material = "mirror")");
    // A square of 1 m, 3 m from the apex, fills this solid angle.
    const float solid_angle = 4 * std::asin(0.25f / 9.25f);
    EXPECT_TRUE(near(mean(picture(text, {"render.bounces=2"})), vec3(0.5f * kInvPi * 9 * solid_angle), 0.01f));
    EXPECT_EQ(mean(picture(text, {"render.bounces=1"})), vec3(0));
    EXPECT_EQ(mean(picture(text, {"render.caustics=false"})), vec3(0));
}

// The floor and the camera are under water, which absorbs on the way down to the floor and back up to the camera.
TEST_P(Photons, OfASunAreRefractedAndAbsorbed) {
    const std::string text = over_floor(R"(
light.sun = { type = "sun", direction = [0.6, -0.8, 0], angle = 0, intensity = 2 }
material.water = { color = 1, transmission = 1, roughness = 0, ior = 1.5, absorption = [0, 0.5, 1] }
[[collider]]
shape = "box"
size = [3, 0.6, 1.4]
position = [0, 0.2, 0]
material = "water")");
    const float cosine = std::sqrt(1 - square(0.6f / 1.5f));
    const float reflected = 0.5f * (square((0.8f - 1.5f * cosine) / (0.8f + 1.5f * cosine)) +
                                    square((cosine - 1.5f * 0.8f) / (cosine + 1.5f * 0.8f)));
    const vec3 left = glm::exp(-vec3(0, 0.5f, 1) * (0.5f / cosine + 0.1f));
    EXPECT_TRUE(
        near(mean(picture(text, {"render.bounces=2"})), left * (0.5f * kInvPi * 2 * 0.8f * (1 - reflected)), 0.015f));
}

// The sun of 40 degrees and the larger lamp are too wide for photons.
TEST_P(Photons, AgreeWithPathsFromTheCamera) {
    files.write("ball.ply", encode_ply(sphere_mesh(3)));
    const std::string sun = "light.sun = { type = 'sun', direction = [0.2, -1, 0], intensity = 2, angle = ";
    const std::string lamp =
        "light.lamp = { type = 'area', position = [0, 3, 0], target = [0, 0, 0], power = 50, size = ";
    const std::string ball = "[[collider]]\nposition = [0, 0.6, 0]\nscale = 0.4\nmaterial = 'glass'\n";
    const std::string glass = "material.glass = { color = [1, 0.8, 0.6], transmission = 1, roughness = 0 }\n";
    const std::string pane =
        "material.pane = { color = 0.7, transmission = 1, thin = true, roughness = 0 }\n"
        "[[collider]]\nshape = 'quad'\nsize = 2\nmaterial = 'pane'\nposition = ";
    const std::vector<std::string> scenes = {
        sun + "12 }\n" + glass + ball + "shape = 'sphere'",
        sun + "40 }\n" + glass + ball + "shape = 'sphere'",
        lamp + "0.4 }\n" + glass + ball + "shape = 'mesh'\nfile = 'ball.ply'",
        lamp + "1.5 }\n" + glass + ball + "shape = 'box'\nrotate = [30, 0, 20]",
        sun + "12 }\n" + glass + pane + "[0, 1.2, 0]\n" + ball + "shape = 'sphere'",
        sun + "12 }\n" + glass + pane + "[0, 0.15, 0]\n" + ball + "shape = 'sphere'",
    };
    for (const std::string& rest : scenes) {
        const std::string text = over_floor(rest);
        const Picture paths =
            picture(text, {"render.caustics=false", "render.guiding=off", "render.size=24,24", "render.spp=1024"});
        EXPECT_TRUE(near(mean(picture(text)), mean(paths), 0.025f)) << rest;
    }
}

TEST_P(Photons, GiveTheSameBitsInAnyPassesAndSumToTheirGroups) {
    const PackedScene packed = pack(files.scene(over_floor(R"(
light.red = { type = "point", position = [0.5, 2, 0], color = [1, 0, 0], group = "red" }
light.blue = { type = "point", position = [-0.5, 2, 0], color = [0, 0, 1], group = "blue" }
material.glass = { color = 1, transmission = 1, roughness = 0 }
[[collider]]
shape = "sphere"
radius = 0.4
position = [0, 0.6, 0]
material = "glass")"),
                                                {"render.layers=light_groups"}));
    Renderer whole(device(), packed);
    whole.render_pass({0, 11});
    Renderer pieces(device(), packed);
    for (const SampleRange range : {SampleRange{6, 5}, {0, 1}, {1, 5}}) pieces.render_pass(range);
    EXPECT_TRUE(identical(whole.picture(), pieces.picture()));

    vec3 sum(0);
    for (const vec3 each : device().read(whole.develop_sorted())) sum += each;
    EXPECT_TRUE(near(sum / (48.0f * 48), mean(whole.picture()), 1e-4f));
}

TEST(PhotonFiles, AnIntegratorThatTracesFromLightsTurnsThemOn) {
    Scratch files;
    for (const auto& [pbrt, mitsuba, wanted] :
         {std::tuple("sppm", "ptracer", true), {"bdpt", "photonmapper", true}, {"volpath", "path", false}}) {
        EXPECT_EQ(files.load(files.write("a.pbrt", fmt::format("Integrator \"{}\"\nWorldBegin", pbrt))).render.caustics,
                  wanted);
        const std::string xml = fmt::format("<scene version='3.0.0'><integrator type='{}'/></scene>", mitsuba);
        EXPECT_EQ(files.load(files.write("a.xml", xml)).render.caustics, wanted);
    }
}

}  // namespace
}  // namespace blitray::testing
