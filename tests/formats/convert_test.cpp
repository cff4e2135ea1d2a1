#include "formats/convert.h"

#include "formats/files.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

void expect_same_picture_after_converting(const fs::path& source) {
    SCOPED_TRACE(source);
    const Scratch first;
    Scratch moved;
    const Scene scene = moved.load(source, {"render.size=32,24", "render.spp=8"});
    convert_scene(scene, first / "out.toml");
    // It needs nothing but its own folder.
    fs::rename(first / "", moved / "elsewhere");
    const Scene converted = moved.load(moved / "elsewhere/out.toml");
    EXPECT_EQ(moved.warnings, std::vector<std::string>{});
    // Alpha is decided by the colliders' order, which may change, and then so does the noise.
    const Picture before = render(cpu(), scene);
    const Picture after = render(cpu(), converted);
    EXPECT_TRUE(relative_difference(before, after) < 0.002 || equal_within_noise(before, after));
    EXPECT_EQ(pack(converted).triangles.size(), pack(scene).triangles.size());
}

TEST(Convert, GivesTheSamePictureForEveryFormat) {
    for (const char* source :
         {"tests/render/all_features.toml", "tests/formats/version-1.toml", "scenes/showcase.toml",
          "tests/fuzz/seeds/pbrt/scene.pbrt", "tests/fuzz/seeds/xml/scene.xml", "tests/fuzz/seeds/gltf/model.gltf",
          "tests/fuzz/seeds/obj/model.obj", "assets/knot.ply"}) {
        expect_same_picture_after_converting(source);
    }
}

TEST(Convert, GivesTheSamePictureForPublicScenes) {
    SKIP_WITHOUT_DATA();
    for (const char* source :
         {"gltf/NormalTangentMirrorTest/NormalTangentMirrorTest.glb", "gltf/MultiUVTest/MultiUVTest.glb",
          "gltf/SpecularTest/SpecularTest.glb", "scenes/staircase2/scene_v3.xml", "scenes/veach-bidir/scene-v4.pbrt",
          "scenes/ignis-evaluation/env.xml"}) {
        expect_same_picture_after_converting(data_folder() / source);
    }
}

TEST(Convert, WritesOnlyWhatDiffersFromTheDefaults) {
    Scratch files;
    convert_scene(files.scene("[camera]\n[material.gold]\nconductor_k = 2\nmetallic = 0\n[[collider]]\nshape = "
                              "'box'\nposition = [0.1, 0, 0]\nmaterial = 'gold'"),
                  files / "out.toml");
    EXPECT_EQ(read_text(files / "out.toml"), R"(version = 1

[camera.camera]

[environment]
type = "studio"

[material.gold]
color = 1
metallic = 0
conductor_k = 2

[[collider]]
name = "box"
shape = "box"
material = "gold"
position = [0.1, 0, 0]
)");
}

TEST(Convert, NamesStayText) {
    Scratch files;
    Scene scene = files.load("assets/knot.ply");
    scene.nodes[0].name = "../../\"]\n[[light]]\\ \xff\x1b";
    scene.materials[0].name = "caf\xc3\xa9 'x' = \"\"\"";
    convert_scene(scene, files / "out.toml");
    const Scene converted = files.load(files / "out.toml");
    EXPECT_TRUE(converted.lights.empty());
    EXPECT_EQ(converted.nodes[0].name, "......\"]\n[[light]]\\ \xc3\xbf\x1b");
    EXPECT_EQ(converted.materials.back().name, scene.materials[0].name);
    EXPECT_EQ(converted.nodes[0].file, files / "out_files/___________light____\u00ff_.ply");
}

}  // namespace
}  // namespace blitray::testing
