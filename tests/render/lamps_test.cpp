// Lamps with a size, a spread or a profile, against closed forms.
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(Lamps);

// The grey floor shows its irradiance over 2 pi.
std::string floor_under(float x, const std::string& light, int spp = 4096) {
    return fmt::format("{}light.lamp = {{ position = [0, 2, 0], {} }}{}", looking_down_at(x, spp), light, kGreyFloor);
}

// Lambert's formula, for a rectangle whose corner is straight above.
float corner_form_factor(float a, float b, float height) {
    const auto term = [&](float p, float q) { return p / hypotf(p, height) * atanf(q / hypotf(p, height)); };
    return (term(a, b) + term(b, a)) / (2 * kPi);
}

TEST_P(Lamps, GiveTheIrradianceOfTheirShapeHoweverTheyAreFound) {
    const std::pair<std::string, float> cases[] = {
        {"type = 'area', size = [3, 1], watts = 10", 10.0f / 3 * 4 * corner_form_factor(1.5f, 0.5f, 2)},
        {"type = 'area', shape = 'disk', size = 3, lumens = 6830", 10 / (kPi * 2.25f) * 2.25f / (2.25f + 4)},
        {"radius = 1, watts = 100", 100 / (4 * kPi * 4)},
        {"radius = 1, soft_falloff = true, intensity = 5", 1},
        {"type = 'spot', radius = 0.5, cone = 60, inner_cone = 50, intensity = 8", 2},
        // It is as wide as its beam reaches, so all of a square metre's power lands on a square metre.
        {"type = 'area', size = 4, spread = 50, watts = 32", 2},
        {"type = 'area', shape = 'disk', size = 4, spread = 50, watts = 32", 8 / kPi}};
    for (const auto& [light, irradiance] : cases) {
        for (const std::string way : {"both", "lights", "bsdf"}) {
            EXPECT_TRUE(near(mean(picture(floor_under(0, light, 8192), {"render.light_sampling=" + way})),
                             vec3(irradiance / (2 * kPi)), 0.01f))
                << light << ", by " << way;
        }
    }
}

TEST_P(Lamps, FollowTheirTargetAndColour) {
    const vec3 seen = mean(
        picture(floor_under(2, "type = 'area', size = 0.01, target = [2, 0, 0], intensity = 8, color = [1, 0.5, 0]")));
    EXPECT_TRUE(near(seen, vec3(1, 0.5f, 0) * sqrtf(0.5f) / (2 * kPi), 0.005f));
}

TEST_P(Lamps, AreSeenThroughAndCanBeHiddenFromTheCamera) {
    constexpr const char* kFacing = R"(
render = { size = [1, 1], spp = 4 }
camera = { position = [0, -3, 0], target = [0, 0, 0], up = [1, 0, 0], fov = 1 }
environment.color = 0.25
light.near = { type = "area", position = [0, 0, 0], size = 2, intensity = 4 }
light.far = { position = [0, 5, 0], radius = 1, watts = 1 }
light.sun = { type = "sun", angle = 60, intensity = 1, camera_visible = false })";
    const float ball = 1 / square(2 * kPi);
    EXPECT_TRUE(near(mean(picture(kFacing)), vec3(1.25f + ball), 1e-4f));
    EXPECT_TRUE(near(mean(picture(kFacing, {"light.near.camera_visible=false"})), vec3(0.25f + ball), 1e-4f));
}

TEST_P(Lamps, ManyAreFoundThroughTheLightTree) {
    std::string text = looking_down_at(0, 8192);
    Random random(3);
    float irradiance = 0;
    for (int i = 0; i < 100; ++i) {
        const vec3 p = vec3(0, 3, 0) + 2.0f * random.in_cube();
        text +=
            fmt::format("light.l{} = {{ position = [{}, {}, {}], radius = 0.4, intensity = 1 }}\n", i, p.x, p.y, p.z);
        irradiance += p.y / powf(length(p), 3);
    }
    text += kGreyFloor;
    for (const std::string way : {"both", "bsdf"})
        EXPECT_TRUE(near(mean(picture(text, {"render.light_sampling=" + way})), vec3(irradiance / (2 * kPi)), 0.015f))
            << way;
}

constexpr const char* kFixture =
    "IESNA:LM-63-1995\r\n[MANUFAC] none\r\nTILT=INCLUDE\r\n1 2 0 90 1 1\r\n1 -1 2 3 3 1 2 0 0 0\r\n1.0 1 10\r\n"
    "0,45,90\r\n0 90 180\r\n683 683 0\r\n683 341.5 0\r\n683 170.75 0\r\n";

TEST_P(Lamps, AnIesFileGivesItsCandelas) {
    files.write("fixture.ies", kFixture);
    const auto seen = [&](float x, const std::string& keys) {
        return mean(picture(floor_under(x, "profile = 'ies', " + keys, 64) + "[texture.ies]\nfile = 'fixture.ies'\n"));
    };
    const float slanting = 2 * sqrtf(0.5f) / 8 / (2 * kPi);
    EXPECT_TRUE(near(seen(0, "intensity = 1"), vec3(2.0f / 4 / (2 * kPi)), 0.01f));
    EXPECT_TRUE(near(seen(2, "intensity = 1"), vec3(slanting), 0.01f));
    EXPECT_TRUE(near(seen(-2, "intensity = 1"), vec3(slanting / 4), 0.02f));
    for (const char* up : {"[1, 0, 0]", "[-1, 0, 0]"})
        EXPECT_TRUE(near(seen(2, fmt::format("intensity = 1, up = {}", up)), vec3(slanting / 2), 0.01f));
}

TEST(IesFiles, SayWhereTheyAreDamaged) {
    Scratch files;
    const auto warning_for = [&](const std::string& text) {
        files.write("bad.ies", text);
        files.warnings.clear();
        files.scene("light.lamp.profile = 'ies'\ntexture.ies.file = 'bad.ies'\n");
        return files.warnings.at(0);
    };
    EXPECT_TRUE(contains(warning_for(std::string(kFixture).substr(0, 120)), "cut short"));
    EXPECT_TRUE(contains(warning_for("TILT=NONE\n1 1 1 2 1 2 2 0 0 0\n"), "bad.ies:2:11"));
    EXPECT_TRUE(contains(warning_for("a letter\n"), "no line starts with 'TILT'"));
}

}  // namespace
}  // namespace blitray::testing
