// glTF files against what the specification and its extensions say.
#include <webp/encode.h>
#include <bit>
#include <nlohmann/json.hpp>

#include "formats/files.h"
#include "formats/gltf/meshopt.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

// Starts as an orthographic camera that a square fills, at node 1 with material 0.
class GltfPictures : public ::testing::Test {
protected:
    GltfPictures() { document["nodes"].push_back({{"name", "square"}, {"mesh", add_mesh(square(0), 0)}}); }

    static std::vector<float> square(float z, float half = 2) {
        return {-half, -half, z, half, -half, z, half, half, z, -half, -half, z, half, half, z, -half, half, z};
    }

    static std::vector<float> turned(std::vector<float> corners) {
        for (size_t i = 0; i < corners.size(); i += 9) std::swap_ranges(&corners[i], &corners[i + 3], &corners[i + 3]);
        return corners;
    }

    size_t add_accessor(const std::vector<float>& values, const char* type, size_t width) {
        document["accessors"].push_back({{"bufferView", 0},
                                         {"byteOffset", 4 * numbers.size()},
                                         {"componentType", 5126},
                                         {"count", values.size() / width},
                                         {"type", type}});
        numbers.insert(numbers.end(), values.begin(), values.end());
        return document["accessors"].size() - 1;
    }

    size_t add_for_each_corner(const std::vector<float>& value, const char* type) {
        std::vector<float> values;
        for (int corner = 0; corner < 6; ++corner) values.insert(values.end(), value.begin(), value.end());
        return add_accessor(values, type, value.size());
    }

    size_t add_mesh(const std::vector<float>& corners, size_t material) {
        const nlohmann::json primitive = {{"attributes", {{"POSITION", add_accessor(corners, "VEC3", 3)}}},
                                          {"material", material}};
        document["meshes"].push_back({{"primitives", nlohmann::json::array({primitive})}});
        return document["meshes"].size() - 1;
    }

    static nlohmann::json glowing(vec3 color) {
        return {{"emissiveFactor", {color.x, color.y, color.z}},
                {"pbrMetallicRoughness", {{"baseColorFactor", {0, 0, 0, 1}}}}};
    }

    void add_glowing(const std::vector<float>& corners, const nlohmann::json& material) {
        document["materials"].push_back(material);
        document["nodes"].push_back({{"mesh", add_mesh(corners, document["materials"].size() - 1)}});
    }

    Scene scene(std::vector<std::string> settings = {}) {
        document["buffers"] = nlohmann::json::array({{{"uri", "m.bin"}, {"byteLength", 4 * numbers.size()}}});
        document["bufferViews"] = nlohmann::json::array({{{"buffer", 0}, {"byteLength", 4 * numbers.size()}}});
        files.write("m.bin", {reinterpret_cast<const char*>(numbers.data()), 4 * numbers.size()});
        settings.insert(settings.begin(), {"render.size=8,8", "render.spp=16", "environment.type=none"});
        return files.load(files.write("m.gltf", document.dump(1)), settings);
    }
    vec3 seen(const std::vector<std::string>& settings = {}) { return mean(render(cpu(), scene(settings))); }

    nlohmann::json& material() { return document["materials"][0]; }
    nlohmann::json& primitive() { return document["meshes"][0]["primitives"][0]; }

    nlohmann::json document = {
        {"asset", {{"version", "2.0"}}},
        {"cameras",
         nlohmann::json::parse(
             R"([{"type": "orthographic", "orthographic": {"xmag": 1, "ymag": 1, "znear": 0.1, "zfar": 10}}])")},
        {"nodes", nlohmann::json::parse(R"([{"camera": 0, "translation": [0, 0, 3]}])")},
        {"materials", nlohmann::json::array({glowing({1, 0, 0})})}};
    std::vector<float> numbers;
    Scratch files;
};

TEST_F(GltfPictures, TheCameraClipsAtBothPlanes) {
    add_glowing(square(-1), glowing({0, 1, 0}));
    EXPECT_EQ(seen(), vec3(1, 0, 0));
    document["cameras"][0] =
        nlohmann::json::parse(R"({"type": "perspective", "perspective": {"yfov": 0.5, "znear": 3.5}})");
    EXPECT_EQ(seen(), vec3(0, 1, 0));
    document["cameras"][0]["perspective"]["zfar"] = 3.9;
    EXPECT_EQ(seen(), vec3(0));
}

TEST_F(GltfPictures, APerspectiveCameraSpansItsHeight) {
    document["cameras"][0] = {{"type", "perspective"}, {"perspective", {{"yfov", M_PI / 2}, {"znear", 0.1}}}};
    EXPECT_NEAR(seen({"render.size=32,16", "render.filter=box"}).x, 4.0 * 4 / (12 * 6), 2e-3);
}

TEST_F(GltfPictures, PunctualLightsHaveTheirUnits) {
    material() = nlohmann::json::parse(R"({"pbrMetallicRoughness": {"metallicFactor": 0},
                                           "extensions": {"KHR_materials_specular": {"specularFactor": 0}}})");
    document["nodes"].push_back(
        nlohmann::json::parse(R"({"translation": [3, 0, 4], "extensions": {"KHR_lights_punctual": {"light": 0}}})"));
    const auto irradiance = [&](const char* light) {
        document["extensions"]["KHR_lights_punctual"]["lights"][0] = nlohmann::json::parse(light);
        return kPi * seen({"camera.view_size=0.001"});
    };
    EXPECT_TRUE(near(irradiance(R"({"type": "directional", "intensity": 2, "color": [1, 0.5, 0]})"), {2, 1, 0}, 1e-3f));
    EXPECT_TRUE(near(irradiance(R"({"type": "point", "intensity": 25})"), vec3(0.8f), 1e-3f));
    EXPECT_TRUE(near(irradiance(R"({"type": "spot", "intensity": 25, "spot": {}})"),
                     vec3(0.8f * blitray::square((0.8f - M_SQRT1_2f) / (1 - M_SQRT1_2f))), 1e-3f));
}

TEST_F(GltfPictures, StripsFansAndQuantisedOrSparseCornersMakeTheSameSquare) {
    // It covers a quarter of the picture.
    const auto covered = [&](int mode, size_t positions) {
        primitive()["mode"] = mode;
        primitive()["attributes"]["POSITION"] = positions;
        return seen({"render.filter=box"}).x;
    };
    EXPECT_EQ(covered(5, add_accessor({0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 0}, "VEC3", 3)), 0.25f);
    EXPECT_EQ(covered(6, add_accessor({0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0}, "VEC3", 3)), 0.25f);

    const auto bytes =
        std::bit_cast<std::array<float, 3>>(std::array<int8_t, 12>{0, 0, 0, -127, 0, 0, -127, -127, 0, 0, -127, 0});
    const size_t quantised = add_accessor({bytes.begin(), bytes.end()}, "VEC3", 3);
    document["accessors"][quantised].update({{"componentType", 5120}, {"normalized", true}, {"count", 4}});
    document["extensionsRequired"] = {"KHR_mesh_quantization"};
    EXPECT_EQ(covered(6, quantised), 0.25f);

    const size_t sparse = add_accessor({0, 0, 0, 1, 0, 0, 9, 9, 9, 0, 1, 0}, "VEC3", 3);
    document["accessors"][sparse]["sparse"] = {
        {"count", 1},
        {"indices", {{"bufferView", 0}, {"byteOffset", 4 * numbers.size()}, {"componentType", 5125}}},
        {"values", {{"bufferView", 0}, {"byteOffset", 4 * numbers.size() + 4}}}};
    numbers.insert(numbers.end(), {std::bit_cast<float>(2), 1, 1, 0});
    EXPECT_EQ(covered(6, sparse), 0.25f);
}

TEST_F(GltfPictures, ATextureFollowsItsUvSetTransformAndSampler) {
    // Red and green above blue and white.
    const uint8_t texels[] = {255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255};
    uint8_t* encoded = nullptr;
    const size_t size = WebPEncodeLosslessRGB(texels, 2, 2, 6, &encoded);
    files.write("t.webp", {reinterpret_cast<const char*>(encoded), size});
    WebPFree(encoded);
    document.update(nlohmann::json::parse(R"({"images": [{"uri": "t.webp"}],
        "textures": [{"sampler": 0, "extensions": {"EXT_texture_webp": {"source": 0}}}]})"));
    primitive()["attributes"]["TEXCOORD_0"] = add_for_each_corner({0.4f, 0.1f}, "VEC2");
    primitive()["attributes"]["TEXCOORD_1"] = add_for_each_corner({1.6f, 0.1f}, "VEC2");
    material()["emissiveFactor"] = {1, 1, 1};
    const auto texel = [&](int uv_set, int wrap, const char* transform) {
        document["samplers"][0] = {{"magFilter", 9728}, {"wrapS", wrap}};
        material()["emissiveTexture"] = {{"index", 0},
                                         {"texCoord", uv_set},
                                         {"extensions", {{"KHR_texture_transform", nlohmann::json::parse(transform)}}}};
        return seen();
    };
    constexpr int kRepeat = 10497;
    constexpr int kClamp = 33071;
    constexpr int kMirror = 33648;
    EXPECT_EQ(texel(0, kRepeat, "{}"), vec3(1, 0, 0));
    EXPECT_EQ(texel(1, kRepeat, "{}"), vec3(0, 1, 0));
    EXPECT_EQ(texel(1, kMirror, "{}"), vec3(1, 0, 0));
    EXPECT_EQ(texel(0, kClamp, R"({"offset": [1, 0]})"), vec3(0, 1, 0));
    EXPECT_EQ(texel(0, kRepeat, R"({"scale": [2, 8]})"), vec3(1, 1, 1));
    EXPECT_EQ(texel(0, kRepeat, R"({"rotation": 1.5708})"), vec3(0, 0, 1));  // (u, v) becomes (v, -u)
}

// The tests of each lobe show that these keys follow the extensions' formulas.
TEST_F(GltfPictures, MaterialExtensionsKeepTheirValuesAndChannels) {
    files.write_image("t.png", Image(1, 1, kTexelsRgba8));
    document.update(nlohmann::json::parse(R"({"images": [{"uri": "t.png"}], "textures": [{"source": 0}]})"));
    material() = nlohmann::json::parse(R"({"emissiveFactor": [1, 1, 1],
"pbrMetallicRoughness": {"metallicFactor": 0.01, "roughnessFactor": 0.02, "metallicRoughnessTexture": {"index": 0}},
"extensions": {
  "KHR_materials_anisotropy": {"anisotropyStrength": 0.03, "anisotropyRotation": 0.5, "anisotropyTexture": {"index": 0}},
  "KHR_materials_clearcoat": {"clearcoatFactor": 0.04, "clearcoatTexture": {"index": 0},
                              "clearcoatRoughnessFactor": 0.05, "clearcoatRoughnessTexture": {"index": 0}},
  "KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 0.06, "diffuseTransmissionTexture": {"index": 0},
                                         "diffuseTransmissionColorFactor": [0.1, 0, 0]},
  "KHR_materials_dispersion": {"dispersion": 2},
  "KHR_materials_emissive_strength": {"emissiveStrength": 3},
  "KHR_materials_ior": {"ior": 4},
  "KHR_materials_iridescence": {"iridescenceFactor": 0.07, "iridescenceTexture": {"index": 0}, "iridescenceIor": 5},
  "KHR_materials_sheen": {"sheenColorFactor": [0.2, 0, 0], "sheenRoughnessFactor": 0.08, "sheenRoughnessTexture": {"index": 0}},
  "KHR_materials_specular": {"specularFactor": 0.09, "specularTexture": {"index": 0}, "specularColorFactor": [0.3, 0, 0]},
  "KHR_materials_transmission": {"transmissionFactor": 0.1, "transmissionTexture": {"index": 0}},
  "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 6, "attenuationColor": [0.4, 0, 0]}}})");
    const SceneMaterial m = scene().materials.at(0);
    using enum Channel;
    EXPECT_EQ(std::vector({m.metallic, m.roughness, m.anisotropy, m.coat, m.coat_roughness, m.diffuse_transmission,
                           m.iridescence, m.sheen_roughness, m.specular, m.transmission}),
              std::vector<ScalarInput>({{0.01f, 0, blue},
                                        {0.02f, 0, green},
                                        {0.03f, 0, blue},
                                        {0.04f, 0, red},
                                        {0.05f, 0, green},
                                        {0.06f, 0, alpha},
                                        {0.07f, 0, red},
                                        {0.08f, 0, alpha},
                                        {0.09f, 0, alpha},
                                        {0.1f, 0, red}}));
    EXPECT_EQ(std::vector({m.diffuse_transmission_color.factor.x, m.sheen.factor.x, m.specular_color.factor.x,
                           m.attenuation_color.x, m.dispersion, m.emission_strength, m.ior.factor,
                           m.iridescence_ior.factor, m.attenuation_distance}),
              std::vector<float>({0.1f, 0.2f, 0.3f, 0.4f, 2, 3, 4, 5, 6}));
    EXPECT_NEAR(m.anisotropy_rotation, 28.648f, 1e-3f);
    EXPECT_FALSE(m.thin);
    EXPECT_TRUE(files.warnings.empty());
}

TEST_F(GltfPictures, OfTwoFacesBackToBackTheOneThatFacesTheRayWins) {
    add_glowing(turned(square(0)), glowing({0, 1, 0}));
    EXPECT_EQ(seen({"camera.position=1,2,3", "camera.target=0,0,0"}), vec3(1, 0, 0));
    EXPECT_EQ(seen({"camera.position=1,2,-3", "camera.target=0,0,0"}), vec3(0, 1, 0));
}

TEST_F(GltfPictures, ADecalWinsOverTheWallThatItLiesIn) {
    nlohmann::json decal = glowing({0, 1, 0});
    decal["alphaMode"] = "BLEND";
    decal["doubleSided"] = true;
    add_glowing(square(0, 1.9f), decal);
    const std::vector<std::string> aslant = {"camera.position=1,1,3", "camera.target=0,0,0"};
    EXPECT_EQ(seen(aslant), vec3(0, 1, 0));
    document["nodes"][2]["mesh"] = add_mesh(turned(square(0, 1.9f)), 1);
    EXPECT_EQ(seen(aslant), vec3(0, 1, 0));
}

TEST_F(GltfPictures, AModelAtEarthCoordinatesKeepsItsShape) {
    document["nodes"][1]["translation"] = {2.25, 0, 0};
    const vec3 at_home = seen();
    EXPECT_NEAR(at_home.x, 0.375f, 0.01f);
    document["nodes"].push_back(
        nlohmann::json::parse(R"({"children": [0, 1], "translation": [4012345.678, 4871234.567, -912345.678]})"));
    EXPECT_TRUE(near(seen(), at_home, 1e-3f));
    EXPECT_TRUE(contains(files.warnings.at(0), "is moved to the origin"));
    document["nodes"].push_back(nlohmann::json::parse(R"({"children": [2], "rotation": [0, 0.6, 0, 0.8]})"));
    EXPECT_TRUE(near(seen(), at_home, 1e-3f));
}

TEST_F(GltfPictures, ASkinIsHiddenWithItsNodeAndKeepsItsFrontWhenMirrored) {
    primitive()["attributes"]["JOINTS_0"] = add_for_each_corner({0, 0, 0, 0}, "VEC4");
    primitive()["attributes"]["WEIGHTS_0"] = add_for_each_corner({1, 0, 0, 0}, "VEC4");
    document["skins"] = nlohmann::json::parse(R"([{"joints": [2]}])");
    document["nodes"].push_back(nlohmann::json::object());
    document["nodes"][1]["skin"] = 0;
    document["nodes"][1]["translation"] = {9, 0, 0};
    EXPECT_EQ(seen(), vec3(1, 0, 0)) << "its joints place it";
    EXPECT_EQ(seen({"node.square.visible=false"}), vec3(0));
    document["nodes"][2]["scale"] = {-1, 1, 1};
    EXPECT_EQ(seen(), vec3(1, 0, 0));
    document["nodes"][1]["scale"] = {1, -1, 1};
    EXPECT_EQ(seen(), vec3(1, 0, 0));
    document["nodes"][1]["extensions"]["KHR_node_visibility"]["visible"] = false;
    EXPECT_EQ(seen(), vec3(0));
}

TEST_F(GltfPictures, UnlitShowsItsColourAloneWhichMorphs) {
    material() = nlohmann::json::parse(
        R"({"extensions": {"KHR_materials_unlit": {}}, "emissiveFactor": [1, 1, 1], "pbrMetallicRoughness": {"baseColorFactor": [0.4, 0.4, 0.4, 1]}})");
    EXPECT_TRUE(near(seen(), vec3(0.4f), 1e-5f));
    primitive()["attributes"]["COLOR_0"] = add_for_each_corner({1, 0, 0}, "VEC3");
    primitive()["targets"][0]["COLOR_0"] = add_for_each_corner({-1, 1, 0}, "VEC3");
    document["meshes"][0]["weights"] = {1};
    EXPECT_TRUE(near(seen(), {0, 0.4f, 0}, 1e-5f));
    EXPECT_TRUE(files.warnings.empty());
}

TEST_F(GltfPictures, AnIndexOfZeroReflectsTheSpecularColour) {
    material() = nlohmann::json::parse(
        R"({"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1], "metallicFactor": 0, "roughnessFactor": 0},
        "extensions": {"KHR_materials_ior": {"ior": 0}, "KHR_materials_specular": {"specularColorFactor": [0.9, 0.6, 0.2]}}})");
    EXPECT_TRUE(near(seen({"environment.color=1"}), {0.9f, 0.6f, 0.2f}, 1e-3f));
    material()["extensions"]["KHR_materials_ior"]["ior"] = 1000;
    EXPECT_TRUE(near(seen({"environment.color=1"}), 0.996f * vec3(0.9f, 0.6f, 0.2f), 1e-3f));
}

TEST_F(GltfPictures, AClosedBackdropThatFacesInwardsLetsLightIn) {
    material() = nlohmann::json::parse(R"({"pbrMetallicRoughness": {"metallicFactor": 0}})");
    const vec3 in_the_open = seen({"environment.type=studio"});
    const Mesh ball = sphere_mesh(1);
    std::vector<float> corners;
    for (const glm::uvec3& t : ball.triangles) {
        for (int i = 0; i < 9; ++i) corners.push_back(8 * ball.positions[t[i / 3]][i % 3]);
    }
    add_glowing(turned(corners), material());
    EXPECT_TRUE(near(seen({"environment.type=studio"}), in_the_open, 1e-3f));
    EXPECT_TRUE(contains(files.warnings.at(0), "is closed and faces inwards"));
    add_glowing(square(4), glowing(vec3(1)));
    EXPECT_FALSE(scene().nodes[2].camera_only) << "a room with a lamp of its own stays a room";
}

TEST_F(GltfPictures, AThicknessTextureMayRunDownToZero) {
    files.write_image("t.png", Image(1, 1, kTexelsRgba8));
    document["images"] = nlohmann::json::parse(R"([{"uri": "t.png"}])");
    document["textures"] = nlohmann::json::parse(R"([{"source": 0}])");
    material()["extensions"]["KHR_materials_iridescence"] =
        nlohmann::json::parse(R"({"iridescenceFactor": 1, "iridescenceThicknessMinimum": 300,
        "iridescenceThicknessMaximum": 0, "iridescenceThicknessTexture": {"index": 0}})");
    EXPECT_NE(pack(scene()).materials[0].textures[kSlotIridescenceThickness].texture, kNone);
}

TEST_F(GltfPictures, ALaterVersionIsRefusedAndWhatIsNotReadIsNamed) {
    material()["shine"] = 1;
    document["nodes"][1]["extensions"]["ACME_wings"] = nlohmann::json::object();
    document["nodes"][1]["extras"]["note"] = 1;
    document["materials"].push_back({{"unused", 1}});
    scene();
    ASSERT_EQ(files.warnings.size(), 2U);
    EXPECT_TRUE(contains(files.warnings[0], "'shine' in materials is ignored"));
    EXPECT_TRUE(contains(files.warnings[1], "the extension ACME_wings is ignored"));
    EXPECT_TRUE(contains(files.error_of("later.gltf", R"({"asset": {"version": "2.1", "minVersion": "2.1"}})"),
                         "needs glTF 2.1"));
}

Bytes unpacked(const std::string& description, const Bytes& packed) {
    Warnings warnings;
    Budget budget;
    return decode_meshopt(Json::parse(description, "m.gltf", warnings), packed, budget);
}

Bytes from_hex(const std::string& digits) {
    Bytes bytes;
    for (size_t i = 0; i < digits.size(); i += 2) bytes.push_back(std::stoi(digits.substr(i, 2), nullptr, 16));
    return bytes;
}

// meshoptimizer 1.0.1 encoded these.
TEST(Meshopt, Version1AndTheColourFilterAreDecoded) {
    const Bytes packed = read_bytes("tests/formats/meshopt-version-1.bin");
    const std::string description = R"({"count": 300, "byteStride": 20, "mode": "ATTRIBUTES"})";
    std::vector<uint32_t> words;
    for (uint32_t i = 0; i < 300; ++i) {
        words.insert(words.end(), {bit_cast<uint32_t>(1 + 0.125f * static_cast<float>(i)),
                                   (i * 300 & 0xffff) | (60000 - i * 7) << 16,
                                   i / 9 | (i * i * 2654435761U >> 24) << 8 | (i % 5 == 0 ? 200 : 3) << 16, 7,
                                   (i * 2654435761U >> 24) << 13});
    }
    const Bytes decoded = unpacked(description, packed);
    ASSERT_EQ(decoded.size(), 4 * words.size());
    EXPECT_EQ(memcmp(decoded.data(), words.data(), decoded.size()), 0);
    for (size_t size = 0; size < packed.size(); size += 7)
        EXPECT_THROW(unpacked(description, {packed.begin(), packed.begin() + static_cast<ptrdiff_t>(size)}), Error)
            << size;

    const float colors[] = {1, 0.5f, 0.25f, 1, 0.1f, 0.8f, 0.3f, 0.5f};
    const Bytes narrow = unpacked(R"({"count": 2, "byteStride": 4, "mode": "ATTRIBUTES", "filter": "COLOR"})",
                                  from_hex("a1ff001f00ef00b6007d00000000000000000000000000000000000000905ff1ff00"));
    const Bytes wide =
        unpacked(R"({"count": 2, "byteStride": 8, "mode": "ATTRIBUTES", "filter": "COLOR"})",
                 from_hex("a1feff000100d0000d0069000a0002000500000000000000000000000000000009ff0501ffff0f0000"));
    for (size_t i = 0; i < 8; ++i) {
        EXPECT_NEAR(narrow[i] / 255.0, colors[i], 0.01);
        EXPECT_NEAR((wide[2 * i] + 256 * wide[2 * i + 1]) / 65535.0, colors[i], 0.001);
    }
}

}  // namespace
}  // namespace blitray::testing
