#include <algorithm>
#include <regex>

#include "formats/files.h"
#include "scene/hierarchy.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

template <class T>
const T& named(const std::vector<T>& items, const std::string& name) {
    const auto found = std::find_if(items.begin(), items.end(), [&](const T& item) { return item.name == name; });
    if (found == items.end()) throw Error("the scene has no " + name);
    return *found;
}

// Files of format version 1 have to open, and mean the same, in every later release. Do not edit that one.
TEST(SceneFile, VersionOneOpensWhole) {
    Scratch files;
    const Scene scene = files.load("tests/formats/version-1.toml");
    EXPECT_EQ(files.warnings, std::vector<std::string>{});
    EXPECT_EQ(scene.render.size, glm::ivec2(32, 18));
    EXPECT_EQ(scene.render.tonemap, ToneMap::agx);
    EXPECT_EQ(scene.render.camera, "side");
    EXPECT_EQ(scene.environment.type, EnvironmentType::sky);
    const SceneMaterial& floor = named(scene.materials, "floor");
    EXPECT_EQ(scene.textures[floor.color.texture].name, "oak");
    EXPECT_EQ(floor.color.factor, vec3(1));
    EXPECT_NEAR(floor.roughness.factor, 0.3154f, 1e-4f);
    EXPECT_TRUE(near(named(scene.materials, "paint").color.factor, vec3(1, 0.2159f, 0), 1e-3f));
    EXPECT_EQ(named(scene.materials, "paint").metallic.channel, Channel::blue);
    EXPECT_EQ(named(scene.materials, "knot/knot").roughness.factor, 0.25f);
    EXPECT_EQ(named(scene.nodes, "panel").size, vec3(2, 1, 3));
    EXPECT_EQ(named(scene.nodes, "first/knot").mesh, named(scene.nodes, "second/knot").mesh);
    EXPECT_GT(average(mean(render(cpu(), scene))), 0.05f);
}

TEST(SceneFile, EveryKeyButShapeAndFileHasADefault) {
    Scratch files;
    const Scene scene =
        files.scene("[render]\n[camera]\n[environment]\n[material.m]\n[[collider]]\nshape = 'box'\n[[light]]");
    EXPECT_EQ(scene.render.size, glm::ivec2(1280, 720));
    EXPECT_EQ(scene.render.spp, 256);
    EXPECT_EQ(scene.render.bounces, 16);
    EXPECT_EQ(scene.cameras[0].position, vec3(0, 1.5f, 5));
    EXPECT_EQ(scene.environment.type, EnvironmentType::color);
    EXPECT_EQ(scene.lights[0].intensity, vec3(10));
    EXPECT_EQ(files.error_of("scene.toml", ""), "");
}

TEST(SceneFile, ErrorsNameFileLineColumnAndCause) {
    const std::pair<const char*, const char*> cases[] = {
        {"[render\nspp = 1", "s.toml:1:8: "},
        {"[render]\nspp = 'many'", "s.toml:2:7: 'spp' must be a number, not the text \"many\""},
        {"[render]\nspp = 1.5", "s.toml:2:7: 'spp' must be a whole number"},
        {"[render]\nspp = 0", "s.toml:2:7: 'spp' must be between 1 and 16777216, not 0"},
        {"[render]\nsize = [64]", "s.toml:2:8: 'size' must be [width, height]"},
        {"[render]\ntonemap = 'nuetral'", "s.toml:2:11: unknown tonemap 'nuetral'; did you mean 'neutral'?"},
        {"[render]\ncamera = 'sied'\n[camera.side]", "s.toml:2:10: no camera is named 'sied'; did you mean 'side'?"},
        {"[camera]\nposition = [0, nan, 0]", "s.toml:2:16: 'position' must be a finite number"},
        {"[camera]\nposition = [0, 1, 0]", "s.toml:1:1: camera 'camera' has its position and target in the same place"},
        {"[camera]\nup = [0, 0, 0]", "s.toml:2:6: 'up' is a direction"},
        {"[camera]\nfov = 0,5", "write decimals with a point"},
        {"[camera]\nposition = [0,5, 1, 2]", "write decimals with a point"},
        {"[camera]\nfov = .5", "write 0.5"},
        {"[texture.t]\nfile = \"C:\\maps\\a.png\"", "write a Windows path with /"},
        {"[[collider]]\nshape = 'sphere'\nradius = -1", "s.toml:3:10: 'radius' must be greater than 0, not -1"},
        {"[[collider]]\nshape = 'shpere'", "s.toml:2:9: unknown shape 'shpere'; did you mean 'sphere'?"},
        {"\n[[collider]]\nradius = 1", "s.toml:2:1: a collider needs a 'shape'"},
        {"[[collider]]\nshape = 'box'\nscale = [1, 0, 1]", "s.toml:3:13: 'scale' must be other than 0"},
        {"[[collider]]\nshape = 'mesh'", "s.toml:1:1: a mesh collider needs a 'file'"},
        {"[[collider]]\nshape = 'mesh'\nfile = 'gone.obj'", "s.toml:3:8: there is no file 'gone.obj'"},
        {"[[collider]]\nshape = 'mesh'\nfile = 's.toml'", "s.toml:3:8: 'file' must be a model"},
        {"[material.gold]\n[[collider]]\nshape = 'box'\nmaterial = 'glod'",
         "s.toml:4:12: no material is named 'glod'; did you mean 'gold'?"},
        {"[material.m]\ncolor = [255, 0, 0]", "s.toml:2:10: 'color' must be between 0 and 1, not 255"},
        {"[material.m]\ncolor = '#12345'", "s.toml:2:9: 'color' must be [r, g, b]"},
        {"[material.m]\ncolor = 'oka'\n[texture.oak]\npattern = 'noise'",
         "s.toml:2:9: no texture is named 'oka'; did you mean 'oak'?"},
        {"[material.m]\nalpha = { facter = 1 }", "s.toml:2:11: 'alpha' has no part 'facter'; did you mean 'factor'?"},
        {"[material]\nroughness = 1",
         "s.toml:2:13: the keys of a material go in a table that starts with [material.NAME]"},
        {"[texture.t]\nuv_set = -1", "s.toml:2:10: 'uv_set' must be between 0 and"},
        {"[texture.t]", "s.toml:1:1: texture 't' needs a 'file'"},
        {"[environment]\nfile = 'gone.hdr'", "s.toml:2:8: there is no file 'gone.hdr'"},
        {"[node.a]\nparent = 'b'\n[node.b]\nparent = 'a'", "s.toml:1:1: 'a' is its own ancestor"},
        {"[[light]]\nname = 'a'\n[[light]]\nname = 'a'", "s.toml:3:1: the name 'a' is already used on line 1"},
        {"version = 2", "s.toml:1:11: the file has version 2, and this blitray reads up to 1"},
    };
    Scratch files;
    for (const auto& [text, message] : cases) EXPECT_TRUE(contains(files.error_of("s.toml", text), message));
}

TEST(SceneFile, UnknownKeysAndMissingTexturesWarn) {
    Scratch files;
    const Scene scene = files.scene(
        "[rendr]\n[texture.t]\nfile = 'gone.png'\n[material.m]\n  roughnes = 1\ncolor = { texture = 't', factor = 0.25 "
        "}\nemission = 't'");
    EXPECT_EQ(files.warnings,
              (std::vector<std::string>{
                  "scene.toml:1:2: unknown key 'rendr'; did you mean 'render'?",
                  "scene.toml:5:3: unknown key 'roughnes'; did you mean 'roughness'?",
                  "scene.toml:3:8: there is no file 'gone.png'; material 'm' is rendered without this texture",
                  "scene.toml:4:1: nothing uses the material 'm'"}));
    EXPECT_EQ(pack(scene).materials[0].texture_mask, 0U);
    EXPECT_EQ(pack(scene).materials[0].color[0], 0.25f);
}

TEST(SceneFile, WindowsEditorsAndOtherLetterCasesGiveTheSamePicture) {
    Scratch files;
    const std::string plain = read_text("scenes/cornell-box.toml");
    const auto picture = [&](const std::string& text) {
        return render(cpu(), files.scene(text, {"render.size=8,8", "render.spp=2"}));
    };
    std::string utf16 = "\xff\xfe";
    for (const char c : plain) utf16 += {c, '\0'};
    for (const std::string& variant :
         {"\xef\xbb\xbf" + std::regex_replace(plain, std::regex("\n"), "\r\n"), utf16,
          plain.substr(0, plain.size() - 1), std::regex_replace(plain, std::regex("\"quad\""), "\"Quad\""),
          std::regex_replace(plain, std::regex("spp = 256"), "spp = 256.0")}) {
        EXPECT_TRUE(identical(picture(plain), picture(variant)));
    }
}

TEST(SceneFile, OverridesReachEveryKindOfItem) {
    Scratch files;
    const std::string text =
        "[material.'Paint.001']\nshininess = 10\n[[collider]]\nshape = 'mesh'\nfile = "
        "'assets/knot.ply'\n[[light]]\nname = 'key'";
    const Scene scene =
        files.scene(text, {"material.Paint.001.roughness=0.2", "material.knot/knot.color=#ffffff",
                           "node.knot/knot.position=[1, 2, 3]", "collider.knot.material=Paint.001",
                           "light.key.type=sun", "camera.fov=10", "environment.haze=3", "render.mipmaps=false"});
    EXPECT_EQ(named(scene.materials, "Paint.001").roughness.factor, 0.2f);
    EXPECT_EQ(named(scene.materials, "knot/knot").color.factor, vec3(1));
    EXPECT_EQ(named(scene.nodes, "knot/knot").position, vec3(1, 2, 3));
    EXPECT_EQ(scene.materials[pack(scene).colliders[0].material].name, "Paint.001");
    EXPECT_EQ(scene.lights[0].type, LightType::sun);
    EXPECT_EQ(scene.cameras[0].fov, 10);
    EXPECT_LT(length(scene.cameras[0].target - vec3(1, 2, 3)), 0.2f) << "the framing follows the override";
    EXPECT_EQ(scene.environment.type, EnvironmentType::sky);
    EXPECT_TRUE(contains(files.error_of("s.toml", text, {"light.kye.type=sun"}),
                         "no light is named 'kye'; did you mean 'key'?"));
    EXPECT_TRUE(contains(files.error_of("s.toml", text, {"render.sp=1"}), "unknown key 'sp'; did you mean 'spp'?"));
}

TEST(SceneFile, TheStudioLightsOnlyWhatHasNoLight) {
    Scratch files;
    const std::string box = "collider = [{ shape = 'box', material = 'm' }]\n";
    EXPECT_EQ(files.scene(box + "[material.m]").environment.type, EnvironmentType::studio);
    EXPECT_EQ(files.scene(box + "[material.m]", {"environment.type=none"}).environment.type, EnvironmentType::none);
    EXPECT_EQ(files.scene(box + "[material.m]\nemission = 1").environment.type, EnvironmentType::none);
    EXPECT_EQ(files.scene(box + "[material.m]\n[[light]]").environment.type, EnvironmentType::none);
    EXPECT_EQ(files.load("assets/knot.ply", {"material.knot.emission=1"}).environment.type, EnvironmentType::studio);
}

TEST(Hierarchy, RotatesAboutXThenYThenZAndComposesWithParents) {
    const Scene scene = Scratch().scene(
        "node.child = { parent = 'top', rotate = [90, 90, 0], scale = [1, 2, 1] }\nnode.top = { position = [10, 0, 0], "
        "rotate = [0, 0, 90] }");
    // +Y is doubled, turned to +Z, to +X, and by the parent to +Y.
    EXPECT_EQ(vec3(place_nodes(scene)[0].to_world * glm::dvec4(0, 1, 0, 1)), vec3(10, 2, 0));
}

TEST(Hierarchy, AnyTransformSurvivesBeingTakenApart) {
    Random random(1);
    for (int i = 0; i < 500; ++i) {
        Node node;
        node.position = random.in_cube();
        node.rotate = 180.0f * random.in_cube();
        if (i % 3 == 0) node.rotate.y = (i % 2 == 0 ? 90.0f : -90.0f) + (i % 4 == 0 ? 0 : 1e-3f * random.number());
        node.scale = (1.5f + random.in_cube()) * glm::sign(random.in_cube());
        if (i % 7 == 0) node.matrix[1][0] = random.number();
        Node copy;
        set_transform(copy, local_matrix(node));
        for (int column = 0; column < 4; ++column)
            ASSERT_LT(length(local_matrix(copy)[column] - local_matrix(node)[column]), 1e-5) << i;
    }
}

TEST(SceneFile, TheProjectsScenesLoadWithoutWarnings) {
    Scratch files;
    int count = 0;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator("scenes")) {
        if (entry.path().extension() != ".toml") continue;
        EXPECT_GT(average(mean(render(cpu(), files.load(entry.path(), {"render.size=16,12", "render.spp=8"})))), 0.02f)
            << entry.path();
        EXPECT_EQ(files.warnings, std::vector<std::string>{}) << entry.path();
        ++count;
    }
    EXPECT_GE(count, 3);
}

}  // namespace
}  // namespace blitray::testing
