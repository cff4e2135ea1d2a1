// Matte shading, against the basic shading that it stands in for.
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(MatteShading);

// The camera sees a wall, whose light all comes from a floor of four texels.
constexpr const char* kLitByATexture = R"(
render = { size = [8, 8], spp = 2048, bounces = 3 }
camera = { position = [0, 0.3, 1], target = [0, 0.3, 0], fov = 20 }
environment.type = "none"
texture.tiles.file = "tiles.png"
material.floor = { color = "tiles", specular = 0 }
material.wall = { color = 0.8, specular = 0 }
material.lamp = { color = 0, specular = 0, emission = 5 }
collider = [
  { shape = "quad", material = "floor", size = 2, position = [0.3, 0, 0.5] },
  { shape = "quad", material = "wall", size = 2, rotate = [90, 0, 0] },
  { shape = "disk", material = "lamp", position = [0, 0.1, 0.5], radius = 0.1, rotate = [180, 0, 0] },
  { shape = "sphere", material = "wall", position = [0, 0, -9], radius = 0.01, name = "behind" },
]
)";

TEST_P(MatteShading, GivesWhatTheBasicFormDoes) {
    Image tiles(2, 2, kTexelsRgba8);
    for (size_t i = 0; i < 4; ++i) tiles.set(i, vec4(i == 0 ? 1 : 0, i == 1 ? 1 : 0, i == 3 ? 1 : 0.1f, 1));
    files.write_image("tiles.png", tiles);
    const Scene matte = files.scene(kLitByATexture);
    const Scene basic = files.scene(std::string(kLitByATexture) + "material.gloss = {}",
                                    {"collider.behind.material=gloss", "render.seed=1"});
    EXPECT_EQ(pack(matte).constants.common_features, kMatteShading);
    EXPECT_EQ(pack(basic).constants.common_features, kGloss);
    const Picture a = render(device(), matte);
    const Picture b = render(device(), basic);
    EXPECT_GT(luminance(mean(a)), 1e-4f);
    EXPECT_TRUE(equal_within_noise(a, b));
    EXPECT_TRUE(near(mean(a), mean(b), 0.03f));
}

TEST(MatteScenes, HaveNoGlossNoOtherMapsAndOnlyFlatEvenEmitters) {
    const auto is_matte = [](const char* shape, const char* keys) {
        return pack(Scratch().scene(fmt::format("texture.t.pattern = 'noise'\nmaterial.m = {{ {} }}\ncollider = [{{ "
                                                "shape = '{}', material = 'm' }}]",
                                                keys, shape)))
                   .constants.common_features == kMatteShading;
    };
    EXPECT_TRUE(is_matte("sphere", "specular = 0, color = 't'"));
    EXPECT_TRUE(is_matte("sphere", "transmission = 1")) << "full shading takes it";
    EXPECT_TRUE(is_matte("disk", "specular = 0, emission = 1"));
    EXPECT_FALSE(is_matte("sphere", "specular = 0.1"));
    EXPECT_FALSE(is_matte("sphere", "specular = 0, metallic = 0.1"));
    EXPECT_FALSE(is_matte("sphere", "specular = 0, normal = 't'"));
    EXPECT_FALSE(is_matte("sphere", "specular = 0, emission = 1"));
    EXPECT_FALSE(is_matte("disk", "specular = 0, emission = 't'"));
}

}  // namespace
}  // namespace blitray::testing
