// Media that vary, against even ones and closed forms.
#include "formats/convert.h"
#include "formats/files.h"
#include "scene/bricks.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(Volumes);

// A .vol file of the cube from -1 to 1.
std::string vol_file(int side, int channels, const std::function<vec3(vec3)>& value_at) {
    std::string bytes = "VOL\3";
    const auto put = [&](auto value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof value); };
    put(std::array{1, side, side, side, channels});
    put(std::array{vec3(-1), vec3(1)});
    for (int i = 0; i < side * side * side; ++i) {
        const vec3 value =
            value_at((vec3(i % side, i / side % side, i / side / side) + 0.5f) * 2.0f / vec3(glm::ivec3(side)) - 1.0f);
        for (int c = 0; c < channels; ++c) put(value[c]);
    }
    return bytes;
}

// One pixel, which looks along -Z through (x, y) at a white sky.
std::string looking_through(float x, float y, float from = 5) {
    return fmt::format(
        "render = {{ size = [1, 1], spp = 262144 }}\nenvironment.color = 1\n"
        "camera = {{ position = [{0}, {1}, {2}], target = [{0}, {1}, -9], fov = 0.01 }}\n",
        x, y, from);
}

constexpr const char* kLitCloud = R"(
render = { size = [8, 8], spp = 512, bounces = 40 }
camera = { position = [2, 3, 5], target = [0, 0, 0], fov = 35 }
environment.color = 0.2
light.sun = { type = "sun", direction = [1, -2, -0.5], intensity = 3 }
texture.twos = { file = "twos.vol" }
texture.tint = { file = "tint.vol" }
texture.noise = { node = "noise" }
texture.graph = { node = "math", operation = "less_than", a = "noise", b = 9 }
material.fog = { boundary = true, scattering = [1, 2, 3], absorption = 0.2, scattering_anisotropy = 0.4 }
collider = [{ shape = "plane", position = [0, -1.2, 0] }, { name = "cloud", shape = "box", size = 2, material = "fog" }]
)";

TEST_P(Volumes, AConstantFieldIsTheEvenMedium) {
    files.write("twos.vol", vol_file(20, 1, [](vec3) { return vec3(2); }));
    files.write("tint.vol", vol_file(9, 3, [](vec3) { return vec3(1, 0.5f, 0.8f); }));
    const std::vector<std::vector<std::string>> surrounds = {
        {},
        {"collider.cloud.shape=sphere", "camera.position=[0.2,0.3,0.5]"},
        {"material.fog.boundary=false", "material.fog.transmission=1", "material.fog.roughness=0.3"}};
    for (std::vector<std::string> settings : surrounds) {
        const auto with = [&](std::vector<std::string> more) {
            more.insert(more.end(), settings.begin(), settings.end());
            return picture(kLitCloud, more);
        };
        const Picture even = with({"render.seed=1", "material.fog.volume_color=[1,0.5,0.8]"});
        EXPECT_TRUE(equal_within_noise(
            even, with({"material.fog.density={texture='twos',factor=0.5}", "material.fog.volume_color=tint"})));
        EXPECT_TRUE(
            equal_within_noise(even, with({"material.fog.density=graph", "material.fog.volume_color=[1,0.5,0.8]"})));
    }
}

// Trilinear interpolation is exact for this field. Along Z, from -1 to 1, its integral is 2 + 1.6 x + 0.8 y.
vec3 tilted_field(vec3 p) { return vec3(1 + 0.8f * p.x + 0.4f * p.y + 0.1f * p.z * (1 + p.x)); }

TEST_P(Volumes, TransmitWhatTheIntegralOfTheirDensitySays) {
    files.write("field.vol", vol_file(70, 1, tilted_field));
    const std::string smoke =
        "texture.field.file = 'field.vol'\nmaterial.m = { boundary = true, absorption = [0.2, 0.4, 0.6], density = "
        "'field' }\n";
    const std::string box = "[[collider]]\nshape = 'box'\nsize = 2\nmaterial = 'm'\n";
    const auto left_after = [](float depth) { return glm::exp(-depth * vec3(0.2f, 0.4f, 0.6f)); };
    EXPECT_TRUE(near(mean(picture(looking_through(0.5f, -0.25f) + smoke + box)), left_after(2.6f), 0.005f));
    // From its middle on.
    EXPECT_TRUE(near(mean(picture(looking_through(0, 0, 0) + smoke + box)), left_after(0.95f), 0.005f));
    // Two that overlap, of which one is turned and squashed.
    EXPECT_TRUE(
        near(mean(picture(looking_through(0.5f, 0) + smoke + box + box + "rotate = [0, 0, 180]\nscale = [1, 1, 0.5]")),
             left_after(2.8f + 0.6f), 0.005f));
    // The same for shadow rays.
    const std::string lit =
        "environment.type = 'none'\nlight.sun = { type = 'sun', direction = [0, -1, 0], angle = 0, intensity = "
        "6.2831853 }\n";
    EXPECT_TRUE(near(mean(picture(looking_down_at(0.5f, 262144) + lit + smoke + kGreyFloor + "\n" + box +
                                  "position = [0, 3, 0]\nrotate = [90, 0, 0]")),
                     left_after(2.8f), 0.005f));
}

TEST_P(Volumes, GlowByTheirEmissionAndTemperature) {
    const std::string box = "collider = [{ shape = 'box', size = 2, material = 'm' }]\n";
    const auto glow = [&](const std::string& keys) {
        return mean(picture(looking_through(0, 0) + box + "material.m = { boundary = true, " + keys + " }",
                            {"environment.color=0", "render.spp=65536"}));
    };
    const vec3 absorption(0.5f, 1, 3);
    EXPECT_TRUE(near(glow("volume_emission = 2, absorption = [0.5, 1, 3]"),
                     2.0f * (1.0f - glm::exp(-2.0f * absorption)) / absorption, 0.01f));
    const vec3 fire = glow("volume_temperature = 2000");
    EXPECT_NEAR(luminance(fire), 2 * 5.670373e-14 * 16e12 / kPi, 0.01);
    EXPECT_GT(fire.x, 2 * fire.y);
}

TEST(VolumeFiles, ASparseGridTakesMemoryForItsActiveVoxelsAlone) {
    const auto bytes_for = [](uint32_t count) {
        Random random(count);
        Bytes file(sizeof(BricksHeader) + count * brick_bytes(1));
        const BricksHeader header{.to_space = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}, .brick_count = count};
        memcpy(file.data(), &header, sizeof header);
        for (uint32_t i = 0; i < count; ++i) {
            // Puffs of 8 x 8 x 8 bricks, along the diagonal of 1024 x 1024 x 1024 voxels.
            const glm::ivec3 place =
                glm::ivec3(i % 8, i / 8 % 8, i / 64 % 8) + static_cast<int>(i / 512 * 120 / (count / 512 - 1));
            BrickChannel voxels;
            for (float& voxel : voxels) voxel = random.number();
            memcpy(&file[sizeof header + i * brick_bytes(1)], &place, sizeof place);
            memcpy(&file[sizeof header + i * brick_bytes(1) + sizeof place], &voxels, sizeof voxels);
        }
        Budget budget;
        return static_cast<double>(make_grid(file, {}, budget).bytes->size()) / (512.0 * count);
    };
    EXPECT_LT(bytes_for(1024), 9);
    EXPECT_LT(bytes_for(8192), 9);
}

TEST(VolumeFiles, VersionOneOfTheBricksFileStillOpens) {
    // Two bricks of colours, a tenth of a metre a voxel: (0, 0, 0) has [1, 2, 3], and (1, 0, -1) has [0.5, 0, 0].
    Scratch files;
    files.write("old.bricks", read_text("tests/formats/version-1.bricks"));
    const std::string smoke =
        "texture.t.file = 'old.bricks'\nmaterial.m = { boundary = true, absorption = 1, density = 't' }\ncollider = [{ "
        "shape = 'box', size = 4, material = 'm' }]";
    EXPECT_TRUE(near(mean(render(cpu(), files.scene(looking_through(0.35f, 0.35f) + smoke))),
                     glm::exp(-0.8f * vec3(1, 2, 3)), 0.01f));
    EXPECT_TRUE(near(mean(render(cpu(), files.scene(looking_through(1.15f, 0.35f) + smoke))),
                     glm::exp(vec3(-0.4f, 0, 0)), 0.01f));
}

TEST(VolumeFiles, ConvertKeepsThem) {
    Scratch files;
    files.write("twos.vol", vol_file(20, 1, tilted_field));
    files.write("tint.vol", vol_file(9, 3, [](vec3 p) { return absolute(p); }));
    const Scene scene = files.scene(kLitCloud, {"material.fog.density=twos", "material.fog.volume_color=tint",
                                                "render.spp=4", "texture.twos.fade_edges=true"});
    convert_scene(scene, files / "converted.toml");
    EXPECT_TRUE(identical(render(cpu(), files.load(files / "converted.toml")), render(cpu(), scene)));
}

TEST(VolumeFiles, DamagedOrEnormousOnesAreRefusedByName) {
    Scratch files;
    std::string vol = vol_file(4, 1, tilted_field);
    EXPECT_TRUE(
        contains(files.error_of("cut.vol", vol.substr(0, 100)), "cut.vol: the file is too short for its 4 x 4 x 4"));
    vol.replace(8, 12, std::string(12, '\x7f'));
    EXPECT_TRUE(contains(files.error_of("huge.vol", vol), "huge.vol: the file is too short"));
    std::string bricks = read_text("tests/formats/version-1.bricks");
    EXPECT_TRUE(contains(files.error_of("cut.bricks", bricks.substr(0, 999)),
                         "cut.bricks: the file is not as long as its 2 bricks"));
    bricks[sizeof(BricksHeader) + 2] = 1;
    EXPECT_TRUE(contains(files.error_of("wide.bricks", bricks), "past the limit of 1 to 16,384 a side"));
    EXPECT_TRUE(contains(files.error_of("junk.vdb", "no grid"), "junk.vdb: "));
}

// Both hold the first brick of version-1.bricks as 'color', and its red part as 'density'.
TEST(VolumeFiles, OpenVdbAndNanoVdbGiveTheirVoxels) {
    if (!exists(fs::read_symlink("/proc/self/exe").parent_path() / "blitray-vdb"))
        GTEST_SKIP() << "OpenVDB is not installed";
    for (const std::string name : {"cube.vdb", "cube.nvdb"}) {
        Scratch files;
        const std::string bytes = read_text("tests/formats/" + name);
        files.write(name, bytes);
        const std::string smoke = looking_through(0.35f, 0.35f) + "texture.t.file = '" + name +
                                  "'\nmaterial.m = { boundary = true, absorption = 1, density = 't' }\ncollider = [{ "
                                  "shape = 'box', size = 4, material = 'm' }]";
        EXPECT_TRUE(near(mean(render(cpu(), files.scene(smoke))), vec3(expf(-0.8f)), 0.01f)) << name;
        EXPECT_TRUE(near(mean(render(cpu(), files.scene(smoke, {"texture.t.grid=color"}))),
                         glm::exp(-0.8f * vec3(1, 2, 3)), 0.01f))
            << name;
        EXPECT_TRUE(contains(files.error_of("a.toml", smoke, {"texture.t.grid=colour"}), "no grid is named 'colour'"));
        EXPECT_TRUE(contains(files.error_of("cut" + name, bytes.substr(0, bytes.size() / 3)), "cut" + name));
    }
}

TEST(VolumeFiles, PbrtsGridsFadeAtTheirEdgesAndGlowAsTheyAbsorb) {
    const auto seen = [](const std::string& medium) {
        Scratch files;
        const std::string text = fmt::format(R"(LookAt 0.5 0.5 -5  0.5 0.5 0  0 1 0
Camera "perspective" "float fov" 0.01
WorldBegin
LightSource "infinite" "rgb L" [1 1 1]
MakeNamedMedium "m" "integer nx" 1 "integer ny" 1 "integer nz" 2 {}
MediumInterface "m" ""
Material "interface"
Shape "sphere" "float radius" 3)",
                                             medium);
        return mean(render(cpu(), files.load(files.write("a.pbrt", text), {"render.size=1,1", "render.spp=65536"})));
    };
    // Each voxel is half a unit deep, and an eighth of it lies outside the box.
    const vec3 left = glm::exp(-0.5f * 0.875f * 4 * vec3(0.2f, 0.4f, 0.8f));
    const std::string uniform =
        R"("string type" "uniformgrid" "float density" [1 3] "rgb sigma_s" [0 0 0] "rgb sigma_a" [0.2 0.4 0.8])";
    EXPECT_TRUE(near(seen(uniform), left, 0.01f));
    EXPECT_TRUE(near(seen(uniform + R"( "rgb Le" [2 2 2])"), left + 2.0f * (1.0f - left), 0.01f));
    EXPECT_TRUE(
        near(seen(R"("string type" "rgbgrid" "rgb sigma_s" [0 0 0 0 0 0] "rgb sigma_a" [0.2 0.4 0.8 0.6 1.2 2.4])"),
             left, 0.01f));
}

}  // namespace
}  // namespace blitray::testing
