// What other formats say with trees of textures and mixes of materials.
#include "formats/ply.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

// A wall that fills the picture, under an even sky, shows its albedo.
class GraphImport : public ::testing::Test {
protected:
    void SetUp() override {
        Image fifth(1, 1, kTexelsRgba32f);
        fifth.set(0, vec4(vec3(0.2f), 1));
        files.write_image("fifth.pfm", fifth);
    }

    vec3 albedo(const std::string& name, const std::string& text) {
        const vec3 seen =
            mean(render(cpu(), files.load(files.write(name, text), {"render.size=2,2", "render.spp=4096"})));
        EXPECT_EQ(files.warnings, std::vector<std::string>());
        return seen;
    }

    vec3 pbrt(const std::string& statements) {
        return albedo("wall.pbrt", R"(LookAt 0 0 3  0 0 0  0 1 0
Camera "perspective" "float fov" 1
WorldBegin
LightSource "infinite" "rgb L" [1 1 1]
Texture "colour" "spectrum" "imagemap" "string filename" "fifth.pfm"
Texture "share" "float" "imagemap" "string filename" "fifth.pfm"
)" + statements + R"( Shape "trianglemesh" "point3 P" [-9 -9 0  9 -9 0  0 9 0])");
    }

    vec3 mitsuba(const std::string& bsdf, const std::string& shape = "type='rectangle'>", int from = 3) {
        return albedo(
            "wall.xml",
            fmt::format("<scene version='3.0.0'><sensor type='perspective'><float name='fov' value='1'/>"
                        "<transform name='to_world'><lookat origin='0,0,{}' target='0,0,0' up='0,1,0'/></transform>"
                        "</sensor><emitter type='constant'/><shape {}{}</shape></scene>",
                        from, shape, bsdf));
    }

    Scratch files;
};

TEST_F(GraphImport, PbrtTexturesFormAnyTree) {
    const std::pair<std::string, vec3> cases[] = {
        {R"("imagemap" "string filename" "fifth.pfm" "float scale" 2 "bool invert" true)", vec3(0.6f)},
        {R"("scale" "texture tex" "colour" "texture scale" "share")", vec3(0.04f)},
        {R"("mix" "texture tex1" "colour" "rgb tex2" [1 0 0.5] "texture amount" "share")", {0.36f, 0.16f, 0.26f}},
        {R"("checkerboard" "texture tex1" "colour" "rgb tex2" [1 1 1] "float uscale" 0.1 "float vscale" 0.1)",
         vec3(0.2f)}};
    for (const auto& [texture, expected] : cases) {
        EXPECT_TRUE(
            near(pbrt(R"(Texture "t" "spectrum" )" + texture + R"( Material "diffuse" "texture reflectance" "t")"),
                 expected, 0.01f))
            << texture;
    }
}

TEST_F(GraphImport, APbrtMixTakesItsAmountOfTheSecond) {
    EXPECT_TRUE(near(pbrt(R"(MakeNamedMaterial "a" "string type" "diffuse" "rgb reflectance" [1 0 0]
MakeNamedMaterial "b" "string type" "diffuse" "rgb reflectance" [0 1 0]
Material "mix" "string materials" ["a" "b"] "texture amount" "share")"),
                     {0.8f, 0.2f, 0}, 0.01f));
}

TEST_F(GraphImport, MitsubaBlendsByWeightOrBySide) {
    const std::string two =
        "<bsdf type='diffuse'><rgb name='reflectance' value='1,0,0'/></bsdf>"
        "<bsdf type='diffuse'><rgb name='reflectance' value='0,1,0'/></bsdf></bsdf>";
    const std::string blend =
        "<bsdf type='blendbsdf'><texture type='bitmap' name='weight'><string name='filename' "
        "value='fifth.pfm'/></texture>" +
        two;
    EXPECT_TRUE(near(mitsuba(blend), {0.8f, 0.2f, 0}, 0.01f));
    EXPECT_EQ(mitsuba(blend, "type='rectangle'>", -3), vec3(0));
    EXPECT_TRUE(
        near(mitsuba("<bsdf type='twosided'>" + blend + "</bsdf>", "type='rectangle'>", -3), {0.8f, 0.2f, 0}, 0.01f));
    EXPECT_TRUE(near(mitsuba("<bsdf type='twosided'>" + two), {1, 0, 0}, 0.01f));
    EXPECT_TRUE(near(mitsuba("<bsdf type='twosided'>" + two, "type='rectangle'>", -3), {0, 1, 0}, 0.01f));
}

TEST_F(GraphImport, MitsubaReadsTheAttributesOfVertices) {
    Mesh mesh{{{-9, -9, 0}, {9, -9, 0}, {0, 9, 0}}, {}, {}, {}, {}, {3, vec4(0.5f, 0.25f, 0, 1)}, {{0, 1, 2}}};
    mesh.named_attributes["wear"] = {3, vec4(0.1f, 0.2f, 0.3f, 1)};
    files.write("wall.ply", encode_ply(mesh));
    const auto of = [&](const std::string& name) {
        return mitsuba(
            "<bsdf type='diffuse'><texture type='mesh_attribute' name='reflectance'><string name='name' "
            "value='vertex_" +
                name + "'/></texture></bsdf>",
            "type='ply'><string name='filename' value='wall.ply'/>");
    };
    EXPECT_TRUE(near(of("color"), {0.5f, 0.25f, 0}, 0.01f));
    EXPECT_TRUE(near(of("wear"), {0.1f, 0.2f, 0.3f}, 0.01f));
}

TEST_F(GraphImport, TheCasesRenderLikeTheirCleanTwins) {
    SKIP_WITHOUT_DATA();
    for (const std::string name :
         {"gltf-specgloss-texture/{}.gltf", "gltf-third-uv/{}.gltf", "mitsuba-vertex-colours/{}.xml"}) {
        const auto picture_of = [&](const char* twin) {
            return render(cpu(), files.load(data_folder() / "cases/graphs" / fmt::format(fmt::runtime(name), twin),
                                            {"render.size=32,32", "render.spp=64"}));
        };
        EXPECT_LT(relative_difference(picture_of("odd"), picture_of("clean")), 0.01) << name;
        EXPECT_EQ(files.warnings, std::vector<std::string>());
    }
}

}  // namespace
}  // namespace blitray::testing
