// Light through panes and past what casts no shadow, against closed forms.
#include "formats/ply.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(LightThrough);

// The camera is under a pane, and sees a floor that reflects half.
constexpr const char* kUnderAPane = R"(
render = { size = [4, 4], spp = 512, bounces = 1, filter = "box" }
camera = { position = [0, 0.5, 0], target = [0, 0, 0], fov = 1 }
environment.type = "none"
material.floor = { color = 0.5, specular = 0 }
material.pane = { color = 1, roughness = 0, transmission = 1, thin = true }
collider = [{ shape = "plane", material = "floor" }, { name = "pane", shape = "plane", material = "pane", position = [0, 1, 0] }]
)";

TEST_P(LightThrough, APanePassesTheSunAndLampsLessWhatItsTwoFacesReflect) {
    const auto under = [&](const std::string& light, const std::vector<std::string>& settings = {}) {
        return mean(picture(kUnderAPane + ("light = { " + light + " }"), settings));
    };
    const std::string sun = "type = 'sun', angle = 0, intensity = 6.28319";
    const float head_on = 0.96f / 1.04f;
    EXPECT_TRUE(near(under(sun), vec3(head_on), 1e-3f));
    EXPECT_TRUE(near(under(sun, {"material.pane.color=[1, 0.5, 0.2]"}), head_on * vec3(1, 0.5f, 0.2f), 1e-3f));
    EXPECT_TRUE(near(under("position = [0, 2, 0], intensity = 25.1327"), vec3(head_on), 1e-3f));
    // One face reflects 0.0892 at 60 degrees.
    EXPECT_TRUE(near(under(sun + ", direction = [0.866025, -0.5, 0]"), vec3(0.5f * 0.9108f / 1.0892f), 1e-3f));
    EXPECT_EQ(under(sun, {"material.pane.roughness=0.3"}), vec3(0)) << "frosted glass turns light";
}

// Sheets above the floor, from the lowest on: p is a pane and w a wall. They take turns to be planes, quads, triangles
// of the flat tree, and instances.
std::string under_sheets(Scratch& files, std::string_view sheets) {
    std::string text = R"(
camera = { position = [0, 0.5, 0], target = [0, 0, 0], fov = 1 }
environment.type = "none"
light = { type = "sun", angle = 1, intensity = 6.28319 }
material.floor = { color = 0.5, specular = 0 }
material.w = { color = 0, specular = 0 }
material.p = { color = [1, 0.9, 0.5], roughness = 0, transmission = 1, thin = true }
collider = [{ shape = "plane", material = "floor" },
)";
    for (size_t i = 0; i < sheets.size(); ++i) {
        const std::string file = i % 4 == 2 ? fmt::format("{}.obj", i) : "shared.obj";
        files.write(file, "v -1 0 -1\nv -1 0 1\nv 1 0 1\nv 1 0 -1\nf 1 2 3 4\n");
        const std::string shape = i % 4 < 2 ? (i % 4 == 0 ? "'plane'" : "'quad'") : "'mesh', file = '" + file + "'";
        text += fmt::format("{{ shape = {}, material = '{}', position = [0, {}, 0] }},\n", shape, sheets[i], i + 1);
    }
    return text + "]\n";
}

// A GPU takes many rays from pane to pane in launches of their own, and few in a loop.
TEST_P(LightThrough, PanesMultiplyAndAWallAmongThemLeavesNothing) {
    const std::vector<std::string> settings = {GetParam() == "gpu" ? "render.size=256,128" : "render.size=4,4",
                                               "render.spp=32", "render.bounces=1", "render.guiding=off"};
    const vec3 one_pane = vec3(1, 0.9f, 0.5f) * (0.96f / 1.04f);
    for (const size_t count : {1, 2, 3, 4, 8}) {
        const Picture seen = picture(under_sheets(files, std::string(count, 'p')), settings);
        EXPECT_TRUE(near(mean(seen), glm::pow(one_pane, vec3(static_cast<float>(count))), 2e-3f)) << count;
    }
    for (size_t wall = 0; wall < 8; ++wall) {
        const std::string sheets = std::string(8, 'p').replace(wall, 1, "w");
        EXPECT_EQ(mean(picture(under_sheets(files, sheets), settings)), vec3(0)) << sheets;
    }

    const Scene scene = files.scene(under_sheets(files, "pppppppp"), settings);
    Renderer in_passes(device(), pack(scene));
    for (uint32_t sample = 0; sample < 32; ++sample) add_samples(in_passes, {sample, 1});
    EXPECT_TRUE(identical(in_passes.picture(), render(device(), scene)));
}

TEST_P(LightThrough, APaneThatVersion01ConvertedKeepsItsReflectance) {
    const std::vector<std::string> from_above = {"camera.position=0,2,0", "material.floor.color=0",
                                                 "environment.color=1", "render.spp=4096"};
    std::vector<std::string> converted = from_above;
    converted.emplace_back("material.pane.specular_color=1.9230769");
    EXPECT_TRUE(near(mean(picture(kUnderAPane, from_above)), vec3(0.08f / 1.04f), 0.03f));
    EXPECT_TRUE(near(mean(picture(kUnderAPane, converted)), vec3(0.08f / 1.04f), 0.03f));
}

TEST_P(LightThrough, WhatLetsLightInAndCastsNoShadowDoesNotDoubleTheSky) {
    for (const char* kind : {"thin=true", "thin=false", "roughness=0.4", "boundary=true"}) {
        const Picture seen =
            picture(kUnderAPane, {"environment.color=1", "render.bounces=8", "collider.pane.casts_shadow=false",
                                  std::string("material.pane.") + kind});
        EXPECT_TRUE(near(mean(seen), vec3(0.5f), 0.005f)) << kind;
    }
}

TEST_P(LightThrough, AHiddenBackDoesNotDarkenWhatIsBehindIt) {
    const Picture seen = picture(R"(
render = { size = [4, 4], spp = 8192, bounces = 1 }
camera = { position = [0, 5, 30], target = [0, 0, 0], fov = 0.01 }
environment.type = "none"
material.floor = { color = 0.5, specular = 0 }
material.lamp = { color = 0, specular = 0, emission = 1 }
material.veil = { specular = 0, hide_back = true }
collider = [
  { shape = "plane", material = "floor" },
  { shape = "disk", material = "lamp", position = [0, 1, 0], rotate = [180, 0, 0] },
  { shape = "quad", material = "veil", size = 0.2, position = [0, 2.5, 15], rotate = [-90, 0, 0] },
])");
    EXPECT_TRUE(near(mean(seen), vec3(0.25f), 0.01f)) << "the disk fills half of the floor's projected sky";
}

TEST_P(LightThrough, ACoatDimsWhatGlowsBeneathIt) {
    const std::string lamp =
        "environment.type = 'none'\nmaterial.m = { emission = 1, coat = 1 }\ncollider = [{ shape = 'quad', material = "
        "'m' }]\n";
    EXPECT_TRUE(near(mean(picture(looking_down_at(0, 4) + lamp)), vec3(0.96f), 1e-3f));
}

TEST_P(LightThrough, ACoarseBallOfRoughMetalHasNoDarkRim) {
    files.write("ball.ply", encode_ply(sphere_mesh(1)));
    const Picture seen = picture(R"(
render = { size = [16, 16], spp = 1024 }
camera = { position = [0.5, 1, 3.3], target = [0, 0, 0] }
environment.color = 1
material.m = { color = 1, metallic = 1, roughness = 0.3 }
collider = [{ shape = "mesh", file = "ball.ply", material = "m", smooth = true }])");
    for (const DevelopedPixel& each : seen.pixels) ASSERT_NEAR(each.color.x, 1, 0.02f);
}

}  // namespace
}  // namespace blitray::testing
