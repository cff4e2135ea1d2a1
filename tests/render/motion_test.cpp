// Motion blur, against the mean of still frames; and keyframes.
#include "edit/draft.h"
#include "formats/convert.h"
#include "formats/images/image_file.h"
#include "formats/ply.h"
#include "scene/animation.h"
#include "tests/support/cli.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(MotionBlur);

constexpr const char* kMovingStage = R"(
render = { size = [6, 6], bounces = 3, frame = 1, filter = "box" }
camera = { position = [0, 2, 5], target = [0, 0.7, 0], fov = 35 }
environment.color = 0.3
light.sun = { type = "sun", direction = [1, -2, -0.5], intensity = 2 }
texture.checks = { pattern = "checker", cells = 2 }
texture.cells = { node = "checker", scale = 1 }
material.paint = { color = "checks" }
material.carved = { color = "cells" }
material.lamp = { emission = 2 }
texture.cloud.file = "assets/cloud.vol"
material.smoke = { boundary = true, scattering = 9, density = "cloud" }
node.arm = {}
collider = [{ shape = "plane" }, { name = "it", shape = "box", position = [0.6, 0.7, 0], material = "paint", parent = "arm" }]
)";

// The largest difference of a pixel, over the picture's mean, between one blurred picture and 256 still ones.
double difference_from_stills(Device& device, Scene scene, const std::function<void(Scene&, float)>& pose_still = {}) {
    constexpr int kStills = 256;
    scene.render.shutter = 2;
    scene.render.spp = 128 * kStills;
    const Picture blurred = render(device, scene);
    std::vector<double> stills(blurred.pixels.size());
    for (int i = 0; i < kStills; ++i) {
        Scene still = scene;
        still.render.shutter = 0;
        still.render.frame = 2 * (static_cast<float>(i) + 0.5f) / kStills;
        pose_keyframes(still);
        if (pose_still) pose_still(still, still.render.frame - 1);
        Renderer renderer(device, pack(still));
        renderer.render_pass({128U * i, 128});
        const Picture picture = renderer.picture();
        for (size_t k = 0; k < stills.size(); ++k) stills[k] += luminance(picture.pixels[k].color) / kStills;
    }
    double worst = 0;
    for (size_t k = 0; k < stills.size(); ++k)
        worst = std::max(worst, std::abs(stills[k] - luminance(blurred.pixels[k].color)));
    return worst / luminance(mean(blurred));
}

TEST_P(MotionBlur, IsTheMeanOfStillFrames) {
    files.write("ball.ply", encode_ply(sphere_mesh(1)));
    files.write("line.obj", "v -0.5 0 0\nv 0.5 0.5 0\nv 0 1 0\nl 1 2 3");
    const std::string slides =
        "collider.it.keyframes=[{frame=0,position=[-1,0.6,0],scale=0.5},{frame=2,position=[1,1,0],scale=1}]";
    const std::string swings = "node.arm.keyframes=[{frame=0,rotate=[0,0,0]},{frame=2,rotate=[0,400,0]}]";
    const std::vector<std::vector<std::string>> cases = {
        {slides},
        {swings, "collider.it.shape=mesh", "collider.it.file=" + (files / "ball.ply").string(),
         "collider.it.material=carved"},
        {swings, "collider.it.shape=mesh", "collider.it.file=" + (files / "line.obj").string(),
         "collider.it.curve_radius=0.2"},
        {slides, "collider.it.material=lamp"},
        {swings, "collider.it.material=smoke"},
        {"camera.keyframes=[{frame=0,position=[-3,2,4],fov=25},{frame=2,position=[2,1,5],fov=40}]"}};
    for (const std::vector<std::string>& settings : cases)
        EXPECT_LT(difference_from_stills(device(), files.scene(kMovingStage, settings)), 0.01) << settings.back();
}

TEST_P(MotionBlur, FollowsTheVelocitiesOfVertices) {
    const auto mesh = std::make_shared<Mesh>(sphere_mesh(1));
    for (const vec3 p : mesh->positions) {
        mesh->named_attributes[kVelocity].emplace_back(0.7f * p.y, 0.3f, 0, 1);
        mesh->named_attributes[kAcceleration].emplace_back(0, p.x, 0, 1);
    }
    Scene scene = files.scene(kMovingStage);
    add_mesh(scene, mesh).position = {-0.5f, 1.2f, 0};
    const auto deform = [&](Scene& still, float t) {
        const auto then = std::make_shared<Mesh>(sphere_mesh(1));
        for (vec3& p : then->positions) p += vec3(0.7f * p.y, 0.3f, 0) * t + vec3(0, p.x, 0) * (t * t / 2);
        still.nodes.back().mesh = then;
    };
    EXPECT_LT(difference_from_stills(device(), scene, deform), 0.01);
}

constexpr const char* kKeyed = R"(
[material.m]
keyframes = [{ frame = 0, roughness = 0, color = 0 }, { frame = 10, color = [1, 0.5, 0] }, { frame = 20, roughness = 1 }]

[[collider]]
shape = "box"
keyframes = [
  { frame = 0, matrix = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]] },
  { frame = 10, matrix = [[0, -1, 0, 4], [1, 0, 0, 0], [0, 0, 1, 0]] },
]
)";

TEST(KeyedItems, GoStraightBetweenKeysAndTurnOnArcs) {
    Scratch files;
    const Scene scene = files.scene(kKeyed, {"render.frame=5"});
    EXPECT_EQ(scene.materials[0].roughness.factor, 0.25f);
    EXPECT_EQ(scene.materials[0].color.factor, vec3(0.5f, 0.25f, 0));
    EXPECT_TRUE(near(scene.nodes[0].matrix * vec4(1, 0, 0, 1), {2 + sqrtf(0.5f), sqrtf(0.5f), 0}, 1e-5f));
    EXPECT_EQ(files.scene(kKeyed, {"render.frame=99"}).materials[0].color.factor, vec3(1, 0.5f, 0));
    convert_scene(scene, files / "converted.toml");
    EXPECT_EQ(files.load(files / "converted.toml").nodes[0].keyframes, scene.nodes[0].keyframes);
    EXPECT_TRUE(contains(files.error_of("a.toml", "[light.a]\nkeyframes = [{ frame = 0, postion = 1 }]"), "a.toml:2"));
    EXPECT_TRUE(contains(files.error_of("a.toml", "[light.a]\nkeyframes = [{ position = [0, 0, 0] }]"), "frame"));
}

TEST(KeyedItems, AnEditSetsAKeyAtTheFrameThatIsShown) {
    Scratch files;
    for (const std::string text : {kKeyed, "material.m = { keyframes = [{ frame = 0, roughness = 0 }] }"}) {
        const Scene scene = files.scene(text, {"render.frame=4"});
        Draft draft(text, scene, files / "");
        draft.set({{Section::material, 0}, find_field(fields_in(Section::material), "roughness"), ScalarInput{0.8f}});
        EXPECT_EQ(files.scene(draft.finish(), {"render.frame=2"}).materials[0].roughness.factor, 0.4f);
    }
}

// Something black hides a white sky for a known share of the time.
TEST_F(Cli, BlursTheMotionOfPbrtGltfAndTurntables) {
    files.write("a.pbrt", R"(LookAt 0 0 -9 0 0 0 0 1 0
Camera "perspective" "float fov" 30
WorldBegin
LightSource "infinite" "rgb L" [1 1 1]
ActiveTransform EndTime
Translate 2 0 0
ActiveTransform All
Material "diffuse" "rgb reflectance" [0 0 0]
Shape "sphere" "float radius" 0.5)");
    const Picture pbrt = render(cpu(), files.load(files / "a.pbrt", {"render.size=33,33", "render.spp=256"}));
    EXPECT_NEAR(pixel(pbrt, 23, 16).x, 0.5, 0.05);

    const std::array<float, 17> numbers = {-0.5f, -9, 0, 0.5f, -9, 0, 0, 900, 0, 0, 1, -2, 0, 0, 2, 0, 0};
    files.write("a.bin", {reinterpret_cast<const char*>(numbers.data()), sizeof numbers});
    files.write("a.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "buffers": [{"uri": "a.bin", "byteLength": 68}],
"bufferViews": [{"buffer": 0, "byteLength": 68}],
"accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
  {"bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 2, "type": "SCALAR"},
  {"bufferView": 0, "byteOffset": 44, "componentType": 5126, "count": 2, "type": "VEC3"}],
"animations": [{"samplers": [{"input": 1, "output": 2}], "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}]})");
    files.write("a.toml", R"(render = { size = [1, 1], spp = 4096 }
camera = { position = [0, 0, 5], target = [0, 0, 0], fov = 0.1 }
environment.color = 1
material.black = { color = 0, specular = 0 }
collider = [{ name = "it", shape = "mesh", file = "a.gltf", material = "black" }])");
    const auto light_with = [&](const std::string& flags) {
        succeed("blitray render a.toml -o out#.pfm " + flags);
        return read_image(files / (flags.find("turntable") == std::string::npos ? "out5.pfm" : "out0.pfm")).get(0).x;
    };
    // The bar is 0.99 wide, and goes 4 in a second.
    EXPECT_EQ(light_with("--frames 5:5 --fps 10"), 0);
    EXPECT_NEAR(light_with("--frames 5:5 --fps 10 --shutter 5"), 0.505, 0.01);
    // From the camera's circle, a ball of radius 0.5 at 1 from the axis is in the way for a third of each half turn.
    EXPECT_NEAR(light_with("--turntable 4 --frames 0:0 --shutter 2 --set collider.it.shape=sphere --set "
                           "collider.it.radius=0.5 --set collider.it.position=[0,0,1]"),
                2.0 / 3, 0.01);
}

}  // namespace
}  // namespace blitray::testing
