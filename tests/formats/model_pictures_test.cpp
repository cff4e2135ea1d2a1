// OBJ, MTL, PLY, STL and older Mitsuba files as programs write them, against the picture that they stand for.
#include "formats/files.h"
#include "formats/images/image_file.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

class ModelPictures : public ::testing::Test {
protected:
    // The square from -1 to 1 under an even white sky, where a diffuse surface shows its colour.
    vec3 seen(const std::string& name, const std::string& contents, const std::string& from = "0,0,3") {
        scene = files.load(
            files.write(name, contents),
            {"render.size=8,8", "render.spp=64", "render.filter=box", "environment.color=1", "camera.type=orthographic",
             "camera.position=" + from, "camera.target=0,0,0", "camera.view_size=2"});
        for (SceneMaterial& material : scene.materials) material.specular = {0};
        return mean(render(cpu(), scene));
    }
    vec3 with_mtl(const std::string& statements, const std::string& first_line = "") {
        files.write("m.mtl", first_line + "\nnewmtl m\n" + statements);
        return seen("m.obj", "mtllib m.mtl\nusemtl m\n" + kCorners + "vt 0.5 0.5\nf 1/1 2/1 3/1 4/1\n");
    }
    void write_plain(const std::string& name, vec4 texel) {
        Image image(1, 1, kTexelsRgba8);
        image.has_alpha = texel.w < 1;
        image.set(0, texel);
        files.write_image(name, image);
    }
    static std::string ply(const std::string& header, const std::string& of_vertex, const std::string& first_face,
                           const std::string& second_face) {
        return fmt::format(
            "ply\nformat ascii 1.0\n{0}end_header\n-1 -1 0 {1}\n1 -1 0 {1}\n1 1 0 {1}\n-1 1 0 {1}\n3 0 1 2 {2}\n3 0 2 "
            "3 {3}\n",
            header, of_vertex, first_face, second_face);
    }

    const std::string kCorners = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n";
    const std::string kVertices = "element vertex 4\nproperty float x\nproperty float y\nproperty float z\n";
    const std::string kFaces = "element face 2\nproperty list uchar int vertex_indices\n";
    Scene scene;
    Scratch files;
};

TEST_F(ModelPictures, MtlsColoursAndOpacityAreAsMeant) {
    write_plain("green.png", {0, 1, 0, 1});
    write_plain("leaf.png", {0, 0, 0, 0.6f});
    write_plain("grey.png", {0.2f, 0.2f, 0.2f, 1});
    EXPECT_TRUE(near(with_mtl("Kd xyz 0.4124 0.2126 0.0193"), {1, 0, 0}, 2e-3f));
    EXPECT_TRUE(near(with_mtl("Kd 4 4 4\nmap_Kd -colorspace linear grey.png"), vec3(0.8f), 2e-3f));
    EXPECT_NEAR(with_mtl("Kd 0\nmap_d -imfchan l green.png").x, 1 - 0.7152f, 0.02f);
    EXPECT_NEAR(with_mtl("Kd 0\nmap_d green.png").x, 1 - 0.7152f, 0.02f);
    EXPECT_NEAR(with_mtl("Kd 0\nmap_d -imfchan b green.png").x, 1, 1e-5f);
    EXPECT_NEAR(with_mtl("map_Kd leaf.png").x, 0.4f, 0.02f);
    EXPECT_NEAR(with_mtl("Kd 0\nTr 0.25").x, 0.25f, 0.02f);
    EXPECT_NEAR(with_mtl("Kd 0\nTr 1\nd 0.25").x, 0.75f, 0.02f);
    EXPECT_TRUE(near(with_mtl("Kd 0\nKe 1 2 3"), {1, 2, 3}, 1e-5f));
    EXPECT_TRUE(files.warnings.empty());
    EXPECT_TRUE(near(with_mtl("Kd 0.3\nTr 1"), vec3(0.3f), 2e-3f));
    EXPECT_TRUE(contains(files.warnings.at(0), "'Tr 1' without 'd' is taken as opaque"));
}

TEST_F(ModelPictures, MtlsPhysicalKeysAndMapOptionsAreKept) {
    write_plain("t.png", vec4(1));
    with_mtl(
        "Ni 1.7\nPr 0.1\nPm 0.2\nPs 0.3\nPc 0.4\nPcr 0.5\naniso 0.6\nanisor 0.25\nnorm -bm 2 -clamp on -s 2 4 -o 0.5 "
        "0.25 t.png");
    const SceneMaterial& m = scene.materials[0];
    EXPECT_EQ(std::vector({m.ior.factor, m.roughness.factor, m.metallic.factor, m.sheen.factor.x, m.coat.factor,
                           m.coat_roughness.factor, m.anisotropy.factor, m.anisotropy_rotation, m.normal_scale}),
              std::vector({1.7f, 0.1f, 0.2f, 0.3f, 0.4f, 0.5f, 0.6f, 90.f, 2.f}));
    const SceneTexture& map = scene.textures.at(m.normal);
    EXPECT_EQ(std::tuple(map.wrap_u, map.scale, map.offset),
              std::tuple(Wrap::clamp, vec2(2, 4), vec2(0.5f, 1 - 4 - 0.25f)));
}

TEST_F(ModelPictures, MapOptionsMayFollowTheName) {
    write_plain("a -s #1.png", vec4(1));
    write_plain("t.png", vec4(1));
    with_mtl("norm t.png -bm 3\nmap_Kd a -s #1.png ");
    EXPECT_EQ(scene.materials[0].normal_scale, 3);
    EXPECT_TRUE(files.warnings.empty());
}

TEST_F(ModelPictures, PlysStripsAndExtraAttributesAreRead) {
    std::string header = "ply\nformat ascii 1.0\n" + kVertices;
    for (const char* name : {"u", "v", "u2", "v2", "tx", "ty", "tz", "tw", "red", "green", "blue", "coverage"})
        header += fmt::format("property float {}\n", name);
    const std::string text = fmt::format(
        "{0}element tristrips 1\nproperty list int int vertex_indices\nend_header\n"
        "-1 -1 0 {1}\n1 -1 0 {1}\n-1 1 0 {1}\n1 1 0 {1}\n5 0 1 2 3 -1\n",
        header, "0 0 0.25 0.5 0 1 0 -1 1 1 1 0.75");
    const Scene strip = files.load(files.write("m.ply", text));
    const Mesh& mesh = *std::ranges::find_if(strip.nodes, [](const Node& n) { return n.mesh != nullptr; })->mesh;
    ASSERT_EQ(mesh.triangles.size(), 2U);
    for (const auto& t : mesh.triangles)
        EXPECT_EQ(cross(mesh.positions[t.y] - mesh.positions[t.x], mesh.positions[t.z] - mesh.positions[t.x]),
                  vec3(0, 0, 4));
    EXPECT_EQ(mesh.second_uvs.at(0), vec2(0.25f, 0.5f));
    EXPECT_EQ(mesh.tangents.at(0), vec4(0, 1, 0, -1));
    EXPECT_EQ(mesh.colors.at(0).w, 0.75f);
}

TEST_F(ModelPictures, BlendersMtlIsReadAsBlenderWritesIt) {
    with_mtl("Ns 640\nKa 0.75 0.75 0.75\nKd 1 0.76 0.33\nKs 0.5 0.5 0.5\nillum 3", "# Blender 5.0.1 MTL File: 'None'");
    EXPECT_NEAR(scene.materials[0].roughness.factor, 0.2f, 1e-5f);
    EXPECT_EQ(scene.materials[0].metallic.factor, 0.75f);
    with_mtl("Ns 225\nKa 1 1 1\nillum 2", "# Blender MTL File: 'None'");
    EXPECT_NEAR(scene.materials[0].roughness.factor, 0.5f, 1e-5f);
    EXPECT_EQ(scene.materials[0].metallic.factor, 0);
}

TEST_F(ModelPictures, WhatAMaterialReadsAndThenDropsIsNamed) {
    with_mtl("Tf 1 0 0\nillum 2\nmap_Ns t.png\nKa 1 1 1");
    ASSERT_EQ(files.warnings.size(), 2U);
    EXPECT_TRUE(contains(files.warnings[0], "m.mtl:5:1: MTL's 'map_Ns' is ignored"));
    EXPECT_TRUE(contains(files.warnings[1], "m.mtl:3:1: MTL's 'Tf' is ignored"));
}

TEST_F(ModelPictures, DoubledFacesShowTheSideThatFacesTheRay) {
    files.write("m.mtl", "newmtl front\nKd 0\nKe 1 0 0\nnewmtl back\nKd 0\nKe 0 1 0\n");
    const std::string doubled =
        "mtllib m.mtl\nv -3 -3 0\nv 3 -3 0\nv 3 3 0\nv -3 3 0\nusemtl back\nf 4 3 2 1\nusemtl front\nf 1 2 3 4\n";
    EXPECT_EQ(seen("m.obj", doubled, "1,2,3"), vec3(1, 0, 0));
    EXPECT_EQ(seen("m.obj", doubled, "1,2,-3"), vec3(0, 1, 0));
}

TEST_F(ModelPictures, ANanInAnySpellingCostsOnlyItsUvOrTriangle) {
    for (const char* nan : {"nan", "-nan(ind)", "-1.#IND00", "1.#QNAN", "1.#INF", "inf", "1e99"}) {
        EXPECT_TRUE(near(
            seen("m.obj",
                 fmt::format("{0}v {1} 0 0\nvt {1} 0\ns 1\nf 1/1 2/1 3/1 4/1\nf 1 2 5\nf 1 2 3 5 4\n", kCorners, nan)),
            vec3(0.8f), 2e-3f))
            << nan;
        EXPECT_EQ(scene.nodes[0].mesh->uvs[0], vec2(0));
    }
    EXPECT_TRUE(contains(files.warnings.at(0), "a UV that is not a finite number"));
    EXPECT_TRUE(contains(files.warnings.at(1), "a triangle with a position that is not a finite number"));
}

TEST_F(ModelPictures, PlysColoursMayBeFloatsOrOnFaces) {
    const std::string floats = "property float red\nproperty float green\nproperty float blue\n";
    const std::string bytes = "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty uchar alpha\n";
    EXPECT_TRUE(near(seen("m.ply", ply(kVertices + floats + kFaces, "188 0 255", "", "")), {0.503f, 0, 1}, 3e-3f));
    EXPECT_TRUE(near(seen("m.ply", ply(kVertices + floats + kFaces, "0.5 0 1", "", "")), {0.503f, 0, 1}, 5e-3f));
    EXPECT_TRUE(
        near(seen("m.ply", ply(kVertices + kFaces + bytes, "", "255 0 0 255", "0 0 255 255")), {0.5f, 0, 0.5f}, 0.01f));
    EXPECT_TRUE(files.warnings.empty());
    seen("m.ply", ply(kVertices + "property float quality\n" + kFaces, "1", "", ""));
    EXPECT_EQ(files.warnings, std::vector<std::string>{"m.ply:7:16: the property 'quality' of 'vertex' is ignored"});
}

TEST_F(ModelPictures, EachPlyFaceChoosesItsTexture) {
    write_plain("a.png", {1, 0, 0, 1});
    write_plain("b.png", {0, 0, 1, 1});
    const std::string header = "comment TextureFile a.png\ncomment TextureFile b.png\n" + kVertices + kFaces +
                               "property list uchar float texcoord\nproperty int texnumber\n";
    EXPECT_TRUE(near(seen("m.ply", ply(header, "", "6 0 0 1 0 1 1 0", "6 0 0 1 0 1 1 1")), {0.5f, 0, 0.5f}, 0.01f));
    EXPECT_TRUE(near(seen("m.ply", ply(header, "", "0 -1", "6 0 0 1 0 1 1 1")), {0.4f, 0.4f, 0.9f}, 0.01f));
}

TEST_F(ModelPictures, StlIsReadAsTextOrBinary) {
    const std::string facet =
        "facet normal 0 0 1\n outer loop\n  vertex -1 -1 0\n  vertex 1 -1 0\n  VERTEX 1 1 0\n endloop\nendfacet\n";
    EXPECT_TRUE(
        near(seen("m.stl", "solid left wing\r\n" + facet + "endsolid left wing\nsolid\nendsolid"), vec3(0.9f), 3e-3f));
    EXPECT_EQ(scene.nodes[0].name, "left wing");
    const float numbers[] = {0, 0, 1, -1, -1, 0, 1, -1, 0, 1, 1, 0};
    const std::string binary = fmt::format("{:80}", "solid, though binary") + std::string("\1\0\0\0", 4) +
                               std::string(reinterpret_cast<const char*>(numbers), sizeof numbers) +
                               std::string(2, '\0');
    EXPECT_TRUE(near(seen("m.STL", binary), vec3(0.9f), 3e-3f));
    EXPECT_TRUE(files.warnings.empty());
    EXPECT_TRUE(contains(files.error_of("m.stl", binary.substr(0, 100)), "100 bytes cannot hold 1 triangles"));
    EXPECT_TRUE(
        contains(files.error_of("m.stl", "solid\n" + facet.substr(0, 47)), "m.stl:4:17: the file is cut short"));
}

TEST_F(ModelPictures, Mitsuba06GivesAnObjItsMaterials) {
    files.write("m.mtl", "newmtl Left\nKd 1 0 0\nnewmtl right\nKd 0 0 1\n");
    files.write("m.obj", "mtllib m.mtl\n" + kCorners + "usemtl Left\nf 1 3 4\nusemtl right\nf 1 2 3\n");
    const auto with = [&](const std::string& inner) {
        return seen("m.xml", R"(<scene version="0.6.0"><shape type="obj"><string name="filename" value="m.obj"/>)" +
                                 inner + "</shape></scene>");
    };
    EXPECT_TRUE(near(with(""), {0.5f, 0, 0.5f}, 0.01f));
    EXPECT_TRUE(near(with(R"(<bsdf name="Left" type="diffuse"><rgb name="reflectance" value="0, 1, 0"/></bsdf>)"),
                     {0, 0.5f, 0.5f}, 0.01f));
    EXPECT_TRUE(
        near(with(R"(<bsdf type="diffuse"><srgb name="reflectance" value="#ff0000"/></bsdf>)"), {1, 0, 0}, 0.01f));
    EXPECT_TRUE(near(with(R"(<boolean name="loadMaterials" value="false"/>)"), vec3(0.5f), 0.01f));
    EXPECT_TRUE(near(with(R"(<bsdf type="difftrans"/>)"), vec3(0.5f), 0.01f));
}

TEST_F(ModelPictures, MitsubasSkyStandsOnZ) {
    const std::string sky =
        R"(<scene version="3.0.0"><emitter type="sunsky"><vector name="sun_direction" value="0, -1, 1"/></emitter></scene>)";
    const auto from = [&](const std::string& place) {
        scene = files.load(files.write("m.xml", sky),
                           {"render.size=2,2", "camera.target=0,0,0", "camera.position=" + place});
        return mean(render(cpu(), scene));
    };
    EXPECT_GT(from("0,0,-1").z, 1.5f * from("0,0,-1").x) << "the zenith is blue";
    EXPECT_EQ(from("0,0,1"), vec3(0));
    EXPECT_TRUE(near(to_vec3(pack(scene).suns.at(0).direction), unit(vec3(0, 1, -1)), 1e-5f));
}

TEST_F(ModelPictures, MitsubasNamesCanBeDefinedAndCannotHoldThemselves) {
    const std::string ball =
        R"(<scene version="3.0.0"><shape type="sphere"><float name="radius" value="$r"/></shape></scene>)";
    EXPECT_TRUE(contains(files.error_of("m.xml", ball), "give it with -D r=VALUE"));
    EXPECT_EQ(files.scene("import = { file = 'm.xml', define = \"r=3\\nspare=1\" }").nodes[0].radius, 3);
    EXPECT_TRUE(contains(files.warnings.at(0), "the definition of 'spare'"));
    EXPECT_TRUE(contains(
        files.error_of("m.xml", R"(<scene version="3.0.0"><bsdf type="twosided" id="a"><ref id="a"/></bsdf></scene>)"),
        "hold themselves"));
}

}  // namespace
}  // namespace blitray::testing
