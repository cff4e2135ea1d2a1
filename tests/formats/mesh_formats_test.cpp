#include <algorithm>
#include <regex>

#include <webp/encode.h>

#include "formats/files.h"
#include "formats/images/image_file.h"
#include "formats/polygons.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

// The sum of the triangles' areas, and of their area vectors' z.
vec2 areas(const Mesh& mesh) {
    vec2 sum(0);
    for (const glm::uvec3 t : mesh.triangles) {
        const vec3 area =
            0.5f * cross(mesh.positions[t.y] - mesh.positions[t.x], mesh.positions[t.z] - mesh.positions[t.x]);
        sum += vec2(length(area), area.z);
    }
    return sum;
}

TEST(Polygons, RandomStarsAreCutWithoutOverlap) {
    Random random(1);
    for (uint32_t corners = 3; corners < 60; ++corners) {
        Mesh mesh;
        std::vector<uint32_t> indices;
        float area = 0;
        for (uint32_t i = 0; i < corners; ++i) {
            mesh.positions.emplace_back(
                on_circle(static_cast<float>(i) / static_cast<float>(corners)) * (0.05f + random.number()), 0);
            indices.push_back(i);
        }
        for (uint32_t i = 0; i < corners; ++i)
            area += 0.5f * cross(mesh.positions[i], mesh.positions[(i + 1) % corners]).z;
        triangulate(indices, mesh);
        EXPECT_EQ(mesh.triangles.size(), corners - 2);
        EXPECT_NEAR(areas(mesh).x, area, 1e-5f) << corners;
    }
}

TEST(Obj, ReadsWhatExportersWrite) {
    Scratch files;
    files.write("my lib.mtl",
                "newmtl red paint\nKd 1 0 0\nNs 200\nKs 0.5 0.5 0.5\nTr 0.25\nnewmtl decal\nKd 0 0 0\nmap_Kd -s 2 4 -o "
                "0.5 0.25 -clamp on Assets\\GRID.png\nmap_Bump -bm 0.5 assets/dimples.png\nillum 4");
    const Scene scene =
        files.load(files.write("Model.OBJ",
                               "mtllib my lib.mtl\r\nv 0 0 0\r\nv +2 0 0\nv\t2 1 0\rv 0 1e0 0 # last\nvt 0.25 0.25\no "
                               "part\nusemtl red paint\nf -4 -3 \\\n -2 -1\nusemtl decal\nf 1/1 2/1 3/1"));
    ASSERT_EQ(scene.nodes.size(), 3U);
    EXPECT_EQ(scene.nodes[1].name, "part/red paint");
    EXPECT_EQ(areas(*scene.nodes[1].mesh), vec2(2, 2));
    EXPECT_EQ(scene.nodes[2].mesh->uvs[0], vec2(0.25f, 0.75f));
    const SceneMaterial& red = scene.materials[scene.nodes[1].imported_material];
    EXPECT_EQ(red.color.factor, vec3(1, 0, 0));
    EXPECT_EQ(red.alpha.factor, 0.75f);
    EXPECT_NEAR(red.roughness.factor, 0.3154f, 1e-4f);
    const SceneMaterial& decal = scene.materials[1];
    const SceneTexture& map = scene.textures[decal.color.texture];
    EXPECT_EQ(decal.color.factor, vec3(1));
    EXPECT_EQ(decal.transmission.factor, 0);
    EXPECT_EQ(map.image->width, 256U);
    EXPECT_EQ(map.wrap_v, Wrap::clamp);
    // (0.25, 0.25) becomes (1, 1.25) with v up.
    EXPECT_EQ(vec2(0.25f, 0.75f) * map.scale + map.offset, vec2(1, -0.25f));
    EXPECT_NE(decal.normal, kNone) << "a normal map under the bump key";
    EXPECT_EQ(decal.normal_scale, 0.5f);
    EXPECT_EQ(files.warnings,
              std::vector<std::string>{"my lib.mtl:8:37: using 'assets/grid.png' for 'Assets\\GRID.png'"});
}

TEST(Obj, SmoothingGroupsAndVertexColoursCount) {
    Scratch files;
    const std::string roof = "v 0 1 0 1 0.5 0\nv 0 1 1\nv 1 0 0\nv -1 0 0\ns 1\nf 1 2 3\ns {}\nf 2 1 4\n";
    const auto mesh = [&](const char* group) {
        return *files.load(files.write("roof.obj", fmt::format(fmt::runtime(roof), group))).nodes[0].mesh;
    };
    EXPECT_TRUE(near(mesh("1").normals[0], vec3(0, 1, 0), 1e-5f));
    EXPECT_TRUE(near(mesh("2").normals[0], unit(vec3(1, 1, 0)), 1e-5f));
    EXPECT_TRUE(near(mesh("off").colors[0], vec3(1, 0.214f, 0), 1e-3f));
}

TEST(Obj, ErrorsNameLineAndColumn) {
    Scratch files;
    const std::string corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
    EXPECT_TRUE(contains(files.error_of("m.obj", corners + "f 1 2 4"),
                         "m.obj:4:7: vertex index 4 is out of range: there are 3"));
    EXPECT_TRUE(contains(files.error_of("m.obj", corners + "vn 0 0 1\nf 1 2//7 3"),
                         "m.obj:5:8: normal index 7 is out of range"));
    EXPECT_TRUE(contains(files.error_of("m.obj", corners + "f 1 2"), "m.obj:4:1: the file is cut short"));
    EXPECT_TRUE(contains(files.error_of("m.obj", "\nv 0,5 1 0"),
                         "m.obj:2:3: '0,5' is not a number (write decimals with a point"));
    EXPECT_TRUE(contains(files.error_of("m.obj", "v 0 1\n"), "m.obj:1:6: a number is missing here"));
}

template <class T>
std::string raw(std::initializer_list<T> values, bool big_endian = false) {
    std::string bytes;
    for (const T value : values) {
        std::string one(reinterpret_cast<const char*>(&value), sizeof value);
        if (big_endian) std::reverse(one.begin(), one.end());
        bytes += one;
    }
    return bytes;
}

std::string ply_header(const std::string& format, const std::string& vertices = "4") {
    return "ply\nformat " + format + " 1.0\ncomment a test\nelement vertex " + vertices +
           "\nproperty double x\nproperty float y\nproperty short z\nproperty uchar diffuse_red\nproperty uchar "
           "green\nproperty uchar blue\n"
           "element edge 1\nproperty list uchar int ends\nelement face 1\nproperty int flags\nproperty list uint8 "
           "uint16 vertex_index\nend_header\n";
}

TEST(Ply, IsDrivenByItsHeader) {
    Scratch files;
    std::vector<std::string> forms = {
        ply_header("ascii") +
        "0 0 -2 255 128 0\n3 0 -2 255 128 0\n3 1 -2 255 128 0\n0 1 -2 255 128 0\n2 0 1\n9 4 0 1 2 3\n"};
    for (const bool big : {false, true}) {
        std::string file = ply_header(big ? "binary_big_endian" : "binary_little_endian");
        for (const vec2 p : {vec2(0, 0), vec2(3, 0), vec2(3, 1), vec2(0, 1)})
            file += raw<double>({p.x}, big) + raw({p.y}, big) + raw<int16_t>({-2}, big) + raw<uint8_t>({255, 128, 0});
        forms.push_back(file + "\x02" + raw({0, 1, 9}, big) + "\x04" + raw<uint16_t>({0, 1, 2, 3}, big));
    }
    for (const std::string& form : forms) {
        const Mesh mesh = *files.load(files.write("m.ply", form)).nodes[0].mesh;
        EXPECT_EQ(areas(mesh), vec2(3, 3));
        EXPECT_EQ(mesh.positions[2], vec3(3, 1, -2));
        EXPECT_TRUE(near(mesh.colors[3], vec3(1, 0.2159f, 0), 1e-3f)) << "8-bit colours are sRGB";
        EXPECT_TRUE(contains(files.error_of("m.ply", form.substr(0, form.size() - 3)), "cut short"));
    }
    EXPECT_TRUE(contains(files.error_of("m.ply", std::regex_replace(forms[0], std::regex("2 3\n"), "2 4\n")),
                         "m.ply:22:11: vertex index 4 is out of range"));
    EXPECT_TRUE(contains(files.error_of("m.ply", ply_header("binary_little_endian", "2147483648")),
                         "m.ply:4:16: the header claims 2147483648"));
    EXPECT_TRUE(contains(files.error_of("m.ply", std::regex_replace(forms[0], std::regex("element edge 1"),
                                                                    "element vertex 9\nelement edge 1")),
                         "two elements named 'vertex'"));
    EXPECT_TRUE(contains(
        files.error_of("m.ply", std::regex_replace(forms[0], std::regex("property double x"), "element other 4")),
        "vertices need the properties x, y and z"));
}

// One triangle, with interleaved and quantised attributes, used by two nodes.
constexpr const char* kGltf = R"({
"asset": {"version": "2.0"},
"buffers": [{"uri": "my%20data+.bin", "byteLength": 60}],
"bufferViews": [{"buffer": 0, "byteLength": 48, "byteStride": 16}, {"buffer": 0, "byteOffset": 48, "byteLength": 3}],
"accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
  {"bufferView": 0, "byteOffset": 12, "componentType": 5121, "normalized": true, "count": 3, "type": "VEC4"},
  {"bufferView": 1, "componentType": 5121, "count": 3, "type": "SCALAR"}],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0, "COLOR_0": 1}, "indices": 2, "material": 0}]}],
"materials": [{"name": "paint", "doubleSided": false, "pbrMetallicRoughness": {"metallicFactor": 0}, )"
                              R"("extensions": {"KHR_materials_unlit": {}}}],
"cameras": [{"type": "perspective", "perspective": {"yfov": 0.01}}],
"nodes": [{"name": "top", "translation": [0, 0, -5], "children": [1, 2]}, {"name": "twin", "mesh": 0},
  {"name": "twin", "mesh": 0, "rotation": [0, 0, 1, 0]}, {"camera": 0, "translation": [-0.25, -0.25, 0]}]
})";

class Gltf : public ::testing::Test {
protected:
    void SetUp() override { files.write("my data+.bin", binary); }
    std::string error_with(const std::string& from, const std::string& to) {
        std::string text = kGltf;
        return files.error_of("m.gltf", text.replace(text.find(from), from.size(), to));
    }

    Scratch files;
    const std::string color = raw<uint8_t>({255, 51, 0, 255});
    const std::string binary = raw({0.f, 0.f, 0.f}) + color + raw({1.f, 0.f, 0.f}) + color + raw({0.f, 1.f, 0.f}) +
                               color + raw<uint8_t>({0, 1, 2, 0});
};

TEST_F(Gltf, ExpandsIntoNamedNodesAndRendersItsLinearVertexColours) {
    std::string json = std::regex_replace(kGltf, std::regex(R"("uri": "[^"]*",)"), "");
    json.resize((json.size() + 3) / 4 * 4, ' ');
    const auto size = [](size_t bytes) { return raw({static_cast<uint32_t>(bytes)}); };
    const std::string glb = "glTF" + size(2) + size(28 + json.size() + binary.size()) + size(json.size()) + "JSON" +
                            json + size(binary.size()) + std::string("BIN\0", 4) + binary;
    for (const fs::path& file : {files.write("m.gltf", kGltf), files.write("m.glb", glb)}) {
        const Scene scene = files.load(file, {"render.size=2,2", "render.spp=1"});
        EXPECT_EQ(scene.nodes[2].name, "twin_2");
        EXPECT_EQ(scene.nodes[1].mesh, scene.nodes[2].mesh);
        EXPECT_TRUE(near(mean(render(cpu(), scene)), vec3(1, 0.2f, 0), 3e-3f));
    }
    EXPECT_TRUE(contains(files.error_of("m.glb", glb.substr(0, glb.size() - 8)), "cut short"));
}

TEST_F(Gltf, ScenesAndMaterialVariantsAreChosenByNameOrNumber) {
    std::string text = std::regex_replace(
        kGltf, std::regex(R"("material": 0)"),
        R"($&, "extensions": {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [1]}]}})");
    text = std::regex_replace(text, std::regex(R"(unlit": \{\}\}\})"), R"($&, {"name": "rust"})");
    text.insert(1, R"("extensions": {"KHR_materials_variants": {"variants": [{"name": "new"}, {"name": "old"}]}}, )"
                   R"("scenes": [{"nodes": [0]}, {"name": "bare", "nodes": [3]}],)");
    files.write("m.gltf", text);
    const auto with = [&](const std::string& keys) {
        return "collider = [{ shape = 'mesh', file = 'm.gltf', " + keys + " }]";
    };
    EXPECT_EQ(files.scene(with("variant = 'new'")).materials.at(0).name, "m/paint");
    EXPECT_EQ(files.scene(with("variant = 'old'")).materials.at(0).name, "m/rust");
    EXPECT_EQ(files.scene(with("variant = '1'")).materials.at(0).name, "m/rust");
    EXPECT_EQ(pack(files.scene(with("scene = '0'"))).shown_triangles, 2U);
    EXPECT_EQ(pack(files.scene(with("scene = 'bare'"))).shown_triangles, 0U);
    EXPECT_TRUE(contains(files.error_of("s.toml", with("variant = 'odl'")), "did you mean 'old'?"));
}

TEST_F(Gltf, SkinsMorphTargetsAndInstancesTakeTheirDefaultPose) {
    const Scene scene = files.load("tests/fuzz/seeds/gltf/model.gltf");
    const PackedScene packed = pack(scene);
    EXPECT_EQ(packed.shown_triangles, 2U * 5) << "a strip of two, skinned once and instanced four times";
    const auto skinned =
        std::find_if(scene.nodes.begin(), scene.nodes.end(), [](const Node& n) { return n.name.ends_with("/skin"); });
    // Its one joint is 5 m back, and half of the morph target moves vertex 0 alone.
    const glm::dmat4 to_world = place_nodes(scene).at(skinned - scene.nodes.begin()).to_world;
    EXPECT_EQ(vec3(to_world * glm::dvec4(skinned->mesh->positions[0], 1)), vec3(0.5f, 0, -5));
    EXPECT_EQ(vec3(to_world * glm::dvec4(skinned->mesh->positions[3], 1)), vec3(1, 1, -5));
}

TEST_F(Gltf, ErrorsNameLineAndColumn) {
    EXPECT_TRUE(contains(error_with("\"material\": 0", "\"material\": 3"),
                         "m.gltf:8:100: material index 3 is out of range: there are 1"));
    EXPECT_TRUE(contains(error_with("\"yfov\": 0.01", "\"yfov\": \"wide\""), "m.gltf:10:61: 'yfov' must be a number"));
    EXPECT_TRUE(contains(error_with("\"cameras\":", "\"cameras\""), "m.gltf:10:11: invalid JSON"));
    EXPECT_TRUE(contains(error_with("\"count\": 3", "\"count\": 2147483648"), "m.gltf:5:15: 2147483648 elements"));
    EXPECT_TRUE(contains(error_with("\"byteOffset\": 48", "\"byteOffset\": 12"), "vertex index 255 is out of range"));
    EXPECT_TRUE(contains(error_with("[1, 2]", "[0, 2]"), "its own ancestor"));
    EXPECT_TRUE(contains(error_with("\"asset\"", "\"extensionsRequired\": [\"EXT_magic\"], \"asset\""),
                         "m.gltf:2:24: the file requires the extension EXT_magic"));
    EXPECT_TRUE(contains(error_with("my%20", "no%20"), "m.gltf:3:21: there is no file 'no data+.bin'"));
}

TEST(Images, SurviveWritingAndReadingTheRightWayUp) {
    Scratch files;
    for (const char* name : {"a.png", "a.JPG", "a.exr", "a.pfm", "a.hdr"}) {
        Image image(16, 24, is_linear(output_format(name)) ? kTexelsRgba32f : kTexelsRgba8);
        for (size_t i = 0; i < image.texel_count(); ++i) image.set(i, vec4(vec2(i % 16, i / 16) / 32.0f, 0.5f, 1));
        const Image read = read_image(files.write_image(name, image));
        ASSERT_EQ(read.texel_count(), image.texel_count()) << name;
        for (size_t i = 0; i < image.texel_count(); ++i)
            ASSERT_LT(length(read.get(i) - image.get(i)), name[2] == 'J' ? 0.03f : 0.008f) << name;

        const Bytes bytes = read_bytes(files / name);
        EXPECT_THROW(
            decode_image(Bytes(bytes.begin(), bytes.begin() + static_cast<ptrdiff_t>(bytes.size() * 3 / 4)), {}), Error)
            << name;
    }
}

TEST(Images, WebpAndBothRadianceSignaturesAreRead) {
    const uint8_t rgba[] = {255, 51, 0, 255, 0, 102, 255, 51};
    uint8_t* encoded = nullptr;
    const size_t size = WebPEncodeLosslessRGBA(rgba, 2, 1, sizeof rgba, &encoded);
    const Image webp = decode_image({encoded, encoded + size}, {});
    WebPFree(encoded);
    EXPECT_EQ(webp.texels, Bytes(std::begin(rgba), std::end(rgba)));
    EXPECT_TRUE(webp.has_alpha);
    for (const std::string signature : {"#?RADIANCE", "#?RGBE"}) {
        const std::string file = signature + "\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x40\x20\x82";
        EXPECT_TRUE(near(decode_image({file.begin(), file.end()}, {}).get(0), vec3(2, 1, 0.5f), 0.01f)) << signature;
    }
}

TEST(Tangents, FollowTheUvsAndSplitWhereTheyMirror) {
    // Two triangles share an edge on x = 0, and u runs away from it on both sides.
    Mesh mesh;
    mesh.positions = {{0, 0, 0}, {0, 1, 0}, {1, 0, 0}, {-1, 0, 0}};
    mesh.uvs = {{0, 1}, {0, 0}, {1, 1}, {1, 1}};
    mesh.triangles = {{0, 2, 1}, {0, 1, 3}};
    generate_normals(mesh);
    generate_tangents(mesh, false);
    EXPECT_EQ(mesh.positions.size(), 6U);
    for (int corner = 0; corner < 3; ++corner) {
        EXPECT_EQ(mesh.tangents[mesh.triangles[0][corner]], vec4(1, 0, 0, 1));
        EXPECT_EQ(mesh.tangents[mesh.triangles[1][corner]], vec4(-1, 0, 0, -1));
    }
}

}  // namespace
}  // namespace blitray::testing
