// A real camera against the pinhole model, and exposure at the first try.
#include "formats/images/image_file.h"
#include "scene/cameras.h"
#include "tests/support/cli.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(RealCamera);

// A small glowing ball, 4 m ahead of a camera at the origin.
constexpr const char* kGlowingDot = R"(
render = { size = [96, 64], spp = 64, filter = "box" }
camera = { position = [0, 0, 0], target = [0, 0, -1] }
environment.type = "none"
material.glow = { color = 0, specular = 0, emission = 1 }
collider = [{ name = "dot", shape = "sphere", material = "glow", radius = 0.06, position = [0.5, 0.25, -4] }]
)";

TEST_P(RealCamera, PutsAPointWhereItsIntrinsicsSay) {
    const auto expect_at = [&](const std::vector<std::string>& keys, vec2 focal, vec2 centre) {
        EXPECT_LT(length(centre_of_light(picture(kGlowingDot, keys)) - centre - focal * vec2(0.5f, -0.25f) / 4.0f),
                  0.05f)
            << keys.back();
    };
    expect_at({"camera.focal_length=50"}, vec2(96 * 50 / 36.0f), {48, 32});
    expect_at({"camera.focal_length=12", "camera.sensor=8", "camera.fov_axis=vertical"}, vec2(96), {48, 32});
    expect_at({"camera.focal_length=50", "camera.fov=90"}, vec2(48), {48, 32});
    expect_at({"camera.fov=90", "camera.shift=0.25,-0.125"}, vec2(32), {24, 24});
    expect_at({"camera.fov=90", "camera.pixel_aspect=0.5"}, {64, 32}, {48, 32});
    expect_at({"camera.type=orthographic", "camera.view_size=4", "camera.shift=0.25,0"}, vec2(64), {24, 32});
}

TEST_P(RealCamera, SeesOnlyBetweenItsClippingPlanes) {
    const auto is_seen = [&](const std::vector<std::string>& keys) { return mean(picture(kGlowingDot, keys)).x > 0; };
    for (const char* type : {"camera.type=perspective", "camera.type=orthographic"}) {
        // From the side the dot is 5 m away, but along the axis still 4.
        const std::string aside =
            type == std::string("camera.type=perspective") ? "collider.dot.position=3,0,-4" : "render.seed=1";
        EXPECT_TRUE(is_seen({type, aside, "camera.fov=90", "camera.near_clip=3.9", "camera.far_clip=4.1"})) << type;
        EXPECT_FALSE(is_seen({type, aside, "camera.fov=90", "camera.near_clip=4.1"})) << type;
        EXPECT_FALSE(is_seen({type, aside, "camera.fov=90", "camera.far_clip=3.9"})) << type;
    }
    Renderer renderer(device(), pack(files.scene(kGlowingDot, {"collider.dot.radius=2", "collider.dot.position=0,0,-5",
                                                               "camera.near_clip=1"})));
    EXPECT_NEAR(device().read(renderer.auxiliary().identities(renderer.view()))[32 * 96 + 48].depth, 3, 0.01f);
    EXPECT_TRUE(
        contains(files.error_of("s.toml", kGlowingDot, {"camera.near_clip=2", "camera.far_clip=1"}), "far_clip"));
}

TEST(FStop, GivesTheLensItsRadius) {
    Scratch files;
    const auto radius = [&](const std::vector<std::string>& keys) {
        return pack(files.scene(kGlowingDot, keys)).camera.aperture;
    };
    EXPECT_FLOAT_EQ(radius({"camera.focal_length=50", "camera.f_stop=2"}), 0.0125f);
    EXPECT_FLOAT_EQ(radius({"camera.fov=90", "camera.sensor=24", "camera.f_stop=2"}), 0.003f);
    EXPECT_FLOAT_EQ(radius({"camera.f_stop=2", "camera.aperture=0.1"}), 0.1f);
}

class Exposure : public Cli {
protected:
    // A grey floor under a sun, which an animation turns away over one second.
    void write_lit_model(double lux) {
        const float numbers[] = {-9, 0, 9, 9, 0, 9, 0, 0, -9, 0, 1, -0.7071f, 0, 0, 0.7071f, -0.1f, 0, 0, 0.995f};
        files.write("lit.bin", {reinterpret_cast<const char*>(numbers), sizeof numbers});
        files.write("lit.gltf", fmt::format(R"({{"asset": {{"version": "2.0"}},
"extensions": {{"KHR_lights_punctual": {{"lights": [{{"type": "directional", "intensity": {}}}]}}}},
"buffers": [{{"uri": "lit.bin", "byteLength": 76}}], "bufferViews": [{{"buffer": 0, "byteLength": 76}}],
"accessors": [{{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}},
  {{"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 2, "type": "SCALAR"}},
  {{"bufferView": 0, "byteOffset": 44, "componentType": 5126, "count": 2, "type": "VEC4"}}],
"materials": [{{"pbrMetallicRoughness": {{"baseColorFactor": [0.5, 0.5, 0.5, 1], "metallicFactor": 0}}}}],
"meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}, "material": 0}}]}}],
"animations": [{{"samplers": [{{"input": 1, "output": 2}}], "channels": [{{"sampler": 0, "target": {{"node": 1, "path": "rotation"}}}}]}}],
"nodes": [{{"mesh": 0}}, {{"rotation": [-0.7071, 0, 0, 0.7071], "extensions": {{"KHR_lights_punctual": {{"light": 0}}}}}}]}})",
                                            lux));
    }

    float chosen(const std::string& arguments) {
        succeed("blitray render --size 12x8 --spp 4 --stats s.json " + arguments);
        return json("s.json")["exposure"];
    }
};

TEST_F(Exposure, IsChosenForAModelWithLightsAndLeavesLinearFilesAlone) {
    write_lit_model(3);
    EXPECT_EQ(chosen("lit.gltf -o unitless.png"), 0);
    write_lit_model(3 * 683);
    EXPECT_FLOAT_EQ(chosen("lit.gltf -o lux.png -o auto.pfm"), -9.42f);
    EXPECT_TRUE(contains(err, "chose an exposure of -9.42"));
    const Image unitless = read_image(files / "unitless.png");
    for (size_t i = 0; i < unitless.texel_count(); ++i)
        EXPECT_NEAR(read_image(files / "lux.png").get(i).x, unitless.get(i).x, 0.005f);
    EXPECT_EQ(chosen("lit.gltf --set render.exposure=-3 -o manual.pfm"), -3);
    EXPECT_EQ(chosen("lit.gltf --set render.exposure=0 -o none.png"), 0);
    EXPECT_TRUE(contains(err, "all white, since its light is too strong; try --set render.exposure=-9"));
    EXPECT_TRUE(same("auto.pfm", "manual.pfm"));
    write_lit_model(1e6);
    EXPECT_NEAR(chosen("lit.gltf -o sun.png"), std::log2(0.18 * M_PI / 0.5e6), 0.15);
}

TEST_F(Exposure, MakesMiddleGreyWhateverTheSeedOrCrop) {
    const std::string metered = "grey.toml --set render.auto_exposure=on --set environment.color=46.08 ";
    EXPECT_EQ(chosen(metered), -8);
    EXPECT_NEAR(read_image(files / "grey.png").get(0).x, 0.461f, 0.005f);
    write_lit_model(1e6);
    EXPECT_EQ(chosen("lit.gltf --seed 5 --crop 0,0,2x2"), chosen("lit.gltf"));
}

TEST_F(Exposure, IsHeldThroughAnAnimationHoweverItIsSplit) {
    write_lit_model(1e6);
    const float at_start = chosen("lit.gltf");
    EXPECT_EQ(chosen("lit.gltf --fps 2 --frames 0:2 -o all_#.png"), at_start);
    EXPECT_EQ(chosen("lit.gltf --fps 2 --frames 2:2 -o last_#.png"), at_start);
    EXPECT_TRUE(same("all_2.png", "last_2.png"));
    EXPECT_FALSE(same("all_0.png", "all_2.png"));
}

TEST_F(Exposure, ABlackPictureGetsItsLikelyCause) {
    succeed("blitray render grey.toml --env none");
    EXPECT_TRUE(contains(err, "all black, since the scene has no light"));
    succeed("blitray render grey.toml --set environment.color=0.0001");
    EXPECT_TRUE(contains(err, "all black, since its light is too weak; try --set render.exposure=12"));
    files.write(
        "shut.toml",
        "render.size = [4, 4]\nenvironment.color = 1\ncamera.fov = 30\ncollider = [{ shape = 'sphere', radius = 9 }]");
    succeed("blitray render shut.toml --spp 2 --set camera.position=0,0,1 -o shut.exr");
    EXPECT_TRUE(contains(err, "all black, since no light reaches what the camera sees"));
    succeed("blitray render grey.toml");
    EXPECT_FALSE(contains(err, "warning"));
}

TEST_F(Cli, TheListOfCamerasHasTheirShiftAndFocalLengths) {
    succeed(
        "blitray render grey.toml --size 40x20 --camera all --set camera.fov=90 --set camera.shift=0.25,0.1 --set "
        "camera.pixel_aspect=2");
    const nlohmann::json camera = json("grey_cameras.json")["pictures"][0];
    EXPECT_TRUE(near({camera["fx"], camera["fy"], 0}, {5, 10, 0}, 1e-5f));
    EXPECT_TRUE(near({camera["cx"], camera["cy"], 0}, {10, 12, 0}, 1e-5f));
}

TEST_F(Cli, ACheckpointOfASceneThatIsNowReadDifferentlyCanBeTrusted) {
    succeed("blitray render grey.toml --checkpoint c");
    const std::string other = "blitray render grey.toml --checkpoint c --spp 4 --set environment.color=0.26";
    expect_refusal(other, "--trust-checkpoint carries on");
    expect_refusal(other + " --trust-checkpoint --seed 1", "differs in seed;");
    succeed(other + " --trust-checkpoint");
    EXPECT_TRUE(contains(err, "carrying on from 2 samples"));
}

}  // namespace
}  // namespace blitray::testing
