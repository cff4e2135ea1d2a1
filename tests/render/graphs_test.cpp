// Node graphs and mixed materials. tests/blender holds each node to Cycles' values.
#include <regex>

#include "formats/convert.h"
#include "formats/ply.h"
#include "pack/scene_packer.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(Graphs);

// One pixel of a square of 2 m, at (0.5, 0, -0.25), where its UVs are (0.75, 0.625) with v upwards.
constexpr const char* kCard = R"(
render = { size = [1, 1], spp = 1, bounces = 0 }
camera = { position = [0.5, 3, -0.25], target = [0.5, 0, -0.25], up = [0, 0, -1], fov = 0.0001 }
material.m = { emission = "out" }
collider = [{ name = "card", shape = "quad", size = 2, material = "m", object_color = [0.1, 0.2, 0.3] }]
[texture]
uv = { node = "coordinates", output = "uv" }
at = { node = "coordinates" }
)";

TEST_P(Graphs, NodesGiveWhatTheirFormulasDo) {
    const std::pair<std::string, vec3> cases[] = {
        {"node = 'value', value = 'uv'", {0.75f, 0.625f, 0}},
        {"node = 'mapping', vector = 'at', rotate = [0, 90, 0], scale = 2, location = [1, 1, 2]", {0.5f, 1, 1}},
        {"node = 'math', operation = 'power', a = { texture = 'uv', channel = 'r' }, b = 2", vec3(0.5625f)},
        {"node = 'math', operation = 'divide', a = 'uv', b = { texture = 'uv', channel = 'b' }", vec3(0)},
        {"node = 'vector_math', operation = 'length', a = 'at'", vec3(hypotf(0.5f, 0.25f))},
        {"node = 'mix', blend = 'screen', factor = 1, a = 'uv', b = 0.5", {0.875f, 0.8125f, 0.5f}},
        {"node = 'ramp', value = { texture = 'uv', channel = 'r' }, stops = [[1, [0, 0, 1]], [0.5, [1, 0, 0]]]",
         {0.5f, 0, 0.5f}},
        {"node = 'combine', space = 'hsv', x = { texture = 'uv', channel = 'r' }, y = 1, z = 2", {1, 0, 2}},
        {"node = 'checker', vector = 'uv', scale = 3, color1 = 3", vec3(3)},
        {"node = 'object', output = 'color'", {0.1f, 0.2f, 0.3f}},
        {"node = 'light_path', output = 'ray_length'", vec3(3)},
        {"node = 'fresnel', ior = 2", vec3(1.0f / 9)}};
    for (const auto& [node, expected] : cases) {
        const vec3 seen = mean(picture(fmt::format("{}out = {{ {} }}\n", kCard, node)));
        EXPECT_LT(length(seen - expected), 1e-4f) << node;
    }
}

TEST_P(Graphs, ABumpTiltsTheNormalByItsSlope) {
    const std::string nodes =
        "tilted = { node = 'bump', height = { texture = 'at', channel = 'r' }, distance = -0.75 }\n"
        "out = { node = 'value', value = 'tilted' }\n";
    EXPECT_TRUE(near(mean(picture(kCard + nodes)), {0.6f, 0.8f, 0}, 0.01f));
}

TEST_P(Graphs, AttributesAndTilesSurviveAConversion) {
    Mesh square{{{-1, 0, 1}, {1, 0, 1}, {1, 0, -1}, {-1, 0, -1}}, {}, {}, {}, {}, {}, {{0, 1, 2}, {0, 2, 3}}};
    for (const vec3 p : square.positions) square.named_attributes["uv3"].emplace_back(p.x + 1, 1 - p.z, 0, 1);
    files.write("square.ply", encode_ply(square));
    for (const int tile : {1001, 1002, 1012}) {
        Image image(1, 1, kTexelsRgba32f);
        image.set(0, vec4(static_cast<float>(tile)));
        files.write_image(fmt::format("skin.{}.pfm", tile), image);
    }
    const std::string nodes =
        "skin.file = 'skin.<UDIM>.pfm'\nplace = { node = 'coordinates', output = 'uv', uv_set = 3 }\n"
        "out = { node = 'image', image = 'skin', vector = 'place' }\n";
    const Scene scene = files.scene(
        kCard + nodes, {"collider.card.shape=mesh", "collider.card.file=" + (files / "square.ply").string()});
    EXPECT_EQ(mean(render(device(), scene)), vec3(1012));
    convert_scene(scene, files / "converted.toml");
    EXPECT_EQ(mean(render(device(), files.load(files / "converted.toml"))), vec3(1012));
}

// Under an even sky, a floor shows its albedo and its emission.
constexpr const char* kMixed = R"(
render = { size = [1, 1], spp = 16384 }
camera = { position = [0.5, 3, 0], target = [0.5, 0, 0], up = [0, 0, -1], fov = 0.0001 }
environment.color = 1
texture.at = { node = "coordinates" }
texture.quarter = { node = "math", operation = "multiply", a = { texture = "at", channel = "r" }, b = 0.5 }
collider = [{ shape = "quad", size = 9, material = "m" }]
[material]
red = { color = [0.8, 0, 0], specular = 0 }
mirror = { color = 1, metallic = 1, roughness = 0 }
glow = { color = 0, specular = 0, emission = [0, 4, 0] }
clear = { alpha = 0 }
)";

TEST_P(Graphs, AMixIsTheSumOfItsPartsByTheirShares) {
    const std::pair<std::string, vec3> cases[] = {
        {"first = 'red', second = 'mirror', mix = 'quarter'", {0.85f, 0.25f, 0.25f}},
        {"first = 'red', second = 'mirror', add = true", {1.8f, 1, 1}},
        {"first = 'red', second = 'glow', mix = 'quarter'", {0.6f, 1, 0}},
        {"first = 'clear', second = 'glow', add = true", {1, 5, 1}},
        {"first = 'red', second = 'clear', mix = 'quarter', alpha = 0.5", {0.925f, 0.625f, 0.625f}},
        {"color = 'quarter', specular = 0, alpha = 'quarter'", vec3(0.8125f)},
        {"second = 'red', mix = 0.25", {0.2f, 0, 0}}};
    for (const auto& [keys, expected] : cases)
        EXPECT_TRUE(near(mean(picture(fmt::format("{}m = {{ {} }}\n", kMixed, keys))), expected, 0.005f)) << keys;
}

TEST_P(Graphs, IndicesOfRefractionCanVary) {
    const std::pair<std::string, float> cases[] = {
        {"color = 0, ior = TWO", 1.0f / 9},
        {"color = 0, transmission = 1, ior = TWO", 1.0f / 9},
        {"color = 0, specular = 0, coat = 1, coat_roughness = 0, coat_ior = TWO", 1.0f / 9},
        {"conductor_eta = TWO, conductor_k = TWO", 5.0f / 13},
        // A quarter of a wave thick, so it is darker than either surface alone.
        {"color = 0, ior = 4, iridescence = 1, iridescence_thickness = 69, iridescence_ior = TWO", 0}};
    for (auto [keys, expected] : cases) {
        keys = std::regex_replace(keys, std::regex("TWO"), "{ texture = 'quarter', factor = 4 }");
        const std::string text = fmt::format("{}m = {{ roughness = 0, {} }}\n", kMixed, keys);
        EXPECT_NEAR(mean(picture(text, {"texture.quarter.b=1"})).y, expected, 0.008f) << keys;
    }
}

// A ball in water of its own index vanishes, unless it is told otherwise. Its far side is hidden behind a black plane.
TEST_P(Graphs, ASolidCanRefractAgainstAirWhereverItIs) {
    constexpr const char* kSunken = R"(
render = { size = [1, 1], spp = 16384 }
camera = { position = [0, 3, 0], target = [0, 0, 0], up = [0, 0, -1], fov = 0.0001 }
environment.color = 1
material.water = { color = 1, roughness = 0, transmission = 1, ior = 2, specular = 0 }
material.ball = { color = 1, roughness = 0, transmission = 1, ior = 2 }
material.black = { color = 0, specular = 0 }
collider = [{ shape = "box", size = 4, material = "water" }, { shape = "sphere", material = "ball" }, { shape = "plane", material = "black" }])";
    EXPECT_LT(mean(picture(kSunken)).x, 1e-3f);
    EXPECT_NEAR(mean(picture(kSunken, {"material.ball.against_air=true"})).x, 1.0f / 9, 0.003f);
}

TEST_P(Graphs, ASubsurfaceRadiusCanVary) {
    const auto through_slab = [&](const std::string& radius) {
        return mean(picture(R"(
render = { size = [1, 1], spp = 8192 }
camera = { position = [0, 3, 0], target = [0, 0, 0], up = [0, 0, -1], fov = 0.0001 }
environment.color = 0
light.sun = { type = "sun", direction = [0, 1, 0] }
texture.at = { node = "geometry" }
texture.x = { node = "separate", value = "at" }
texture.thin = { node = "map_range", value = "x", from_min = 4, from_max = 5, to_min = 0.5, to_max = 0.01 }
collider = [{ shape = "box", size = [7, 1, 7], material = "m" }]
material.m = { color = 0.9, subsurface = 1, subsurface_radius = )" +
                            radius + " }"))
            .x;
    };
    EXPECT_NEAR(through_slab("'thin'") / through_slab("0.5"), 1, 0.02f);
    EXPECT_LT(through_slab("0.1"), 0.7f * through_slab("0.5"));
}

TEST_P(Graphs, ShadowRaysSeeAGraphsAlphaAndItsLightPath) {
    const std::string text = looking_down_at(0, 16) + R"(
light.sun = { type = "sun", angle = 0, intensity = 6.2831853 }
texture.shadow = { node = "light_path", output = "is_shadow_ray" }
texture.alpha = { node = "math", operation = "mix", a = 1, b = 0.25, c = "shadow" }
material.roof = { color = 0, specular = 0, alpha = "alpha" }
node.roof = { shape = "quad", size = 9, position = [0, 2, 0], material = "roof" })" +
                             kGreyFloor;
    EXPECT_TRUE(near(mean(picture(text)), vec3(0.75f), 1e-4f));
}

// Radiance that is the sine of the height gives an irradiance of 2 pi / 3.
TEST_P(Graphs, TheEnvironmentCanBeOne) {
    const std::string text = looking_down_at(0, 16384) + R"(
environment.graph = "height"
texture.towards = { node = "geometry" }
texture.height = { node = "separate", value = "towards", output = "y" })" +
                             kGreyFloor;
    for (const std::string way : {"both", "lights", "bsdf"})
        EXPECT_TRUE(near(mean(picture(text, {"render.light_sampling=" + way})), vec3(1.0f / 3), 0.005f)) << way;
}

TEST(GraphPacking, ATextureAndAFactorBecomeThePlainStruct) {
    Scratch files;
    files.write_image("wood.png", Image(4, 4, kTexelsRgba8));
    const PackedScene folded = pack(files.scene(R"(
collider = [{ shape = "sphere", material = "m" }]
material.m = { color = "tinted", roughness = { texture = "wide", channel = "g", factor = 0.5 }, metallic = "half", normal = "normal" }
[texture]
wood.file = "wood.png"
uv = { node = "coordinates", output = "uv" }
doubled = { node = "mapping", vector = "uv", scale = 2, location = [0, -1, 0] }
wide = { node = "image", image = "wood", vector = "doubled" }
half = { node = "math", operation = "sqrt", a = 0.25 }
tinted = { node = "mix", blend = "multiply", factor = 1, a = "wide", b = "half" }
normal = { node = "normal_map", color = "wide", strength = 2 })"));
    const PackedScene plain = pack(files.scene(R"(
collider = [{ shape = "sphere", material = "m" }]
texture.wide = { file = "wood.png", scale = 2 }
[material.m]
color = { texture = "wide", factor = 0.5 }
roughness = { texture = "wide", channel = "g", factor = 0.5 }
metallic = 0.5
normal = "wide"
normal_scale = 2)"));
    EXPECT_TRUE(folded.graph_words.empty());
    EXPECT_FALSE(folded.constants.has(kGraphs));
    const Material& a = folded.materials[0];
    const Material& b = plain.materials[0];
    EXPECT_EQ(std::tie(a.flags, a.texture_mask, a.color[1], a.roughness, a.metallic, a.normal_scale),
              std::tie(b.flags, b.texture_mask, b.color[1], b.roughness, b.metallic, b.normal_scale));
    for (const int slot : {kSlotColor, kSlotRoughness, kSlotNormal}) {
        EXPECT_EQ(std::tie(a.textures[slot].flags, a.textures[slot].channel),
                  std::tie(b.textures[slot].flags, b.textures[slot].channel));
        EXPECT_TRUE(std::ranges::equal(a.textures[slot].transform, b.textures[slot].transform));
    }
}

TEST(GraphPacking, AnEditOfANodeOrAPartGivesWhatAFreshPackingDoes) {
    Scratch files;
    Scene scene = files.scene(std::string(kMixed) + "m = { first = 'red', second = 'glow', mix = 'quarter' }\n");
    ScenePacker packer;
    Warnings warnings;
    packer.update(scene, warnings);
    scene.textures[1].node.numbers[1].factor = 0.1f;
    scene.materials[2].emission.factor = vec3(7);
    for (const Item item : {Item{Section::texture, 1}, Item{Section::material, 2}})
        ASSERT_TRUE(packer.patch(scene, {false, {item}}, warnings));
    const PackedScene fresh = pack(scene);
    EXPECT_TRUE(std::ranges::equal(packer.packed().graph_words, fresh.graph_words, same_bytes<Float4>));
    EXPECT_TRUE(std::ranges::equal(packer.packed().lights, fresh.lights, same_bytes<Light>));
    EXPECT_TRUE(std::ranges::equal(packer.packed().materials, fresh.materials, same_bytes<Material>));
}

TEST(GraphPacking, ErrorsNameTheLineAndTheCause) {
    Scratch files;
    const auto error_of = [&](const std::string& material, const std::string& nodes) {
        return files.error_of("bad.toml", "material.m = { " + material + " }\n[texture]\n" + nodes);
    };
    const auto expect = [](const std::string& error, const char* place, const char* cause) {
        EXPECT_TRUE(contains(error, place));
        EXPECT_TRUE(contains(error, cause));
    };
    expect(error_of("color = 'a'", "a = { node = 'math', a = 'b' }\nb = { node = 'mix', b = 'a' }"),
           "bad.toml:3:", "a cycle: 'a' reads 'b' reads 'a'");
    expect(error_of("normal = 'a'", "a = { node = 'noise' }"), "bad.toml:1:", "needs a normal, and 'a' gives a number");
    expect(error_of("color = 'b'", "a = { node = 'noise' }\nb = { node = 'image', image = 'a' }"),
           "bad.toml:4:", "'a' is a 'noise' node");
    expect(error_of("", "a = { node = 'nois' }"), "bad.toml:3:", "did you mean 'noise'?");
    expect(error_of("first = 'm'", ""), "bad.toml:1:", "a part of itself");
    std::string chain = "n0 = { node = 'noise' }\n";
    std::string bumps = chain;
    std::string wide = chain + "sum0 = { node = 'value' }\n";
    for (int i = 1; i <= 300; ++i) {
        chain += fmt::format("n{} = {{ node = 'math', a = 'n{}' }}\n", i, i - 1);
        bumps += fmt::format("n{} = {{ node = 'bump', height = 'n{}' }}\n", i, i - 1);
        wide += fmt::format(
            "n{0} = {{ node = 'noise', scale = {0} }}\nsum{0} = {{ node = 'math', a = 'n{0}', b = 'sum{1}' }}\n", i,
            i - 1);
    }
    expect(error_of("color = 'n300'", chain), "bad.toml:", "256 in a row");
    expect(error_of("color = 'n30'", bumps), "bad.toml:", "past the limit");
    EXPECT_EQ(error_of("color = 'sum200'", wide), "");
}

}  // namespace
}  // namespace blitray::testing
