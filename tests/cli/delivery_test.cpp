// From a product's scene file to the files that a client gets, through the program.
#include "film/oidn.h"
#include "formats/images/exr.h"
#include "tests/support/cli.h"

namespace blitray::testing {
namespace {

constexpr const char* kProduct = R"(render = { size = [32, 24], spp = 4, tonemap = "none" }
camera = { position = [0, 0, 5], target = [0, 0, 0] }
environment.color = 1
material.paint = { color = [0.5, 0, 0], specular = 0 }
material.green = { variant = "spring", replaces = "paint", color = [0, 0.5, 0], specular = 0 }
material.blue = { variant = "winter", replaces = "paint", color = [0, 0, 0.5], specular = 0 }
collider = [{ name = "box", shape = "box", size = [2, 1, 0.2], material = "paint" }]
)";

class Delivery : public Cli {
protected:
    void SetUp() override { files.write("product.toml", kProduct); }

    vec4 texel(const std::string& name, size_t x, size_t y) {
        const Image image = read_image(files / name);
        return image.get(y * image.width + x);
    }
};

TEST_F(Delivery, VariantsAreRenderedInTurn) {
    succeed(
        "blitray render product.toml --variant all -o 'p_{variant}.exr' && blitray render product.toml -o plain.exr && "
        "blitray render product.toml --variant winter -o one.exr");
    EXPECT_TRUE(near(texel("plain.exr", 16, 12), {0.5f, 0, 0}, 0.1f));
    EXPECT_TRUE(near(texel("p_spring.exr", 16, 12), {0, 0.5f, 0}, 0.1f));
    EXPECT_TRUE(near(texel("p_winter.exr", 16, 12), {0, 0, 0.5f}, 0.1f));
    EXPECT_EQ(texel("one.exr", 16, 12), texel("p_winter.exr", 16, 12));
    run("blitray check product.toml --variant wintr");
    EXPECT_TRUE(contains(err, "did you mean 'winter'"));
}

TEST_F(Delivery, ASceneFileHoldsItsOutputsLayersAndDenoising) {
    fs::create_directory(files / "shot");
    files.write("shot/a.toml",
                "[render]\nsize = [8, 8]\nspp = 2\noutput = ['a.png', 'out/a.exr']\nlayers = ['depth']\ndenoiser = "
                "'wavelet'\n");
    succeed("blitray render shot/a.toml");
    const ExrFile file = decode_exr_channels(read_bytes(files / "shot/out/a.exr"), {});
    EXPECT_TRUE(file.channels.contains("Z") && file.channels.contains("noisy.R") && fs::exists(files / "shot/a.png"));
    files.write("shot/b.toml", "render.output = '../elsewhere.png'\n");
    expect_refusal("blitray render shot/b.toml", "outside its own folder");
}

TEST_F(Delivery, AnExactBackdropIsTheColourTyped) {
    for (const char* setting : {"tonemap=agx", "tonemap=aces", "exposure=-1"}) {
        succeed(
            fmt::format("blitray render product.toml --set render.backdrop=exact --set 'render.backdrop_color=#ff8040' "
                        "--set render.{} -o a.png",
                        setting));
        for (size_t x = 0; x < 32; ++x)
            EXPECT_EQ(glm::round(255.0f * texel("a.png", x, 0)), vec4(255, 128, 64, 255)) << setting;
    }
}

TEST_F(Delivery, HalfFloatsAndTiff) {
    succeed(
        "blitray render product.toml --size 200x150 --env studio -o full.exr --bits 16 -o a.png && blitray render "
        "product.toml --size 200x150 --env studio --half --dpi 600 -o half.exr -o a.tif");
    EXPECT_LT(fs::file_size(files / "half.exr"), fs::file_size(files / "full.exr") * 6 / 10);
    EXPECT_TRUE(near(texel("half.exr", 100, 75), texel("full.exr", 100, 75), 1e-3f));
    EXPECT_EQ(texel("a.tif", 100, 75), texel("a.png", 100, 75));
    if (run("command -v ffprobe") != 0) GTEST_SKIP() << "needs ffmpeg";
    succeed("ffprobe -v error -show_frames a.tif");
    EXPECT_TRUE(contains(out, "pix_fmt=rgb48"));
    EXPECT_TRUE(
        contains(std::string(as_text(read_bytes(files / "a.tif"))), std::string_view("\x58\x02\0\0\x01\0\0\0", 8)))
        << "600 over 1";
}

TEST_F(Delivery, ASpunProductBecomesAFilmUnderAnyName) {
    succeed("blitray render product.toml --turntable 4 --spin -o f#.exr");
    EXPECT_EQ(texel("f0.exr", 11, 12).y, 0);
    EXPECT_EQ(texel("f1.exr", 11, 12).y, 1) << "it is seen from its edge";
    if (run("command -v ffprobe") != 0) GTEST_SKIP() << "needs ffmpeg";
    succeed("blitray render product.toml --size 33x25 --turntable 6 --spin box --fps 12 -o './-a:$(touch x) 5%d;.mp4'");
    succeed("ffprobe -v error -show_streams ./-a*.mp4");
    EXPECT_TRUE(contains(out, "nb_frames=6") && contains(out, "r_frame_rate=12/1"));
    EXPECT_EQ(run("ls -d x ./*.frames"), 2);
    expect_refusal("PATH=$(dirname $(command -v blitray)) blitray render product.toml --turntable 2 -o a.mp4",
                   "needs ffmpeg");
}

// tests/cli/version-2 is never made again.
TEST_F(Delivery, ACheckpointWithSortedLayersCarriesOn) {
    fs::copy("tests/cli/version-2", files / "");
    succeed("blitray render scene.toml --device cpu --spp 8 --checkpoint film.ckpt -o resumed.exr");
    EXPECT_TRUE(contains(err, "carrying on from 4 samples"));
    succeed("blitray render scene.toml --device cpu --spp 8 -o whole.exr");
    const ExrFile resumed = decode_exr_channels(read_bytes(files / "resumed.exr"), {});
    for (const auto& [name, values] : decode_exr_channels(read_bytes(files / "whole.exr"), {}).channels) {
        for (size_t i = 0; i < values.size(); ++i) ASSERT_NEAR(resumed.channels.at(name)[i], values[i], 1e-4f) << name;
    }
}

TEST_F(Delivery, TheKeysThatPeopleTryPointToTheRightOnes) {
    const std::pair<const char*, const char*> slips[] = {
        {"[[collider]]\nshape = 'box'\nrotation = [0, 1, 0]", "'rotate'"},
        {"render.samples = 4", "'spp'"},
        {"render.resolution = [4, 4]", "'size'"},
        {"camera.look_at = [0, 0, 0]", "'target'"},
        {"material.a.base_color = 1", "'color'"},
        {"material.a.opacity = 1", "'alpha'"},
        {"[world]\ncolor = 1", "'environment'"},
        {"[[object]]\nshape = 'box'", "'collider'"},
        {"material.a.coat_roughness = 0.2", "no effect without 'coat'"},
        {"[[collider]]\nshape = 'box'\nradius = 2", "no effect with shape = \"box\""},
        {"[node.empty]", "nothing lies in"}};
    for (const auto& [text, advice] : slips) {
        files.write("slip.toml", text);
        run("blitray check slip.toml");
        EXPECT_TRUE(contains(err, advice));
        EXPECT_TRUE(contains(err, "slip.toml:"));
    }
}

// Faults that an artist met. The viewer's are in its own tests.
class StudioCases : public Delivery {
protected:
    void SetUp() override {
        SKIP_WITHOUT_DATA();
        fs::copy(data_folder() / "cases/studio", files / "", fs::copy_options::recursive);
    }

    // The mean of how far each pixel of a window is above or below its four neighbours' median.
    float grain(const std::string& name, glm::uvec4 window, int channel) {
        const Image image = read_image(files / name);
        float sum = 0;
        for (size_t y = window.y; y < window.w; ++y) {
            for (size_t i = y * image.width + window.x; i < y * image.width + window.z; ++i) {
                std::array around = {image.get(i - 1)[channel], image.get(i + 1)[channel],
                                     image.get(i - image.width)[channel], image.get(i + image.width)[channel]};
                std::ranges::sort(around);
                sum += max(max(image.get(i)[channel] - around[2], around[1] - image.get(i)[channel]), 0);
            }
        }
        return 255 * sum / static_cast<float>((window.z - window.x) * (window.w - window.y));
    }
};

TEST_F(StudioCases, WhatDoesNothingIsWarnedOf) {
    const std::pair<const char*, const char*> cases[] = {
        {"emission-strength-does-nothing", "'emission_strength' has no effect without 'emission'"},
        {"liquid-loses-colour", "'attenuation_color'"},
        {"override-misses-silently", "did you mean 'bottle/Gold'"},
        {"override-misses-silently", "did you mean 'bottle/Carton'"},
        {"rotation-suggests-position", "did you mean 'rotate'"}};
    for (const auto& [name, advice] : cases) {
        run(fmt::format("blitray check {}/scene.toml", name));
        EXPECT_TRUE(contains(err, advice));
    }
}

TEST_F(StudioCases, WhiteCanBeWhite) {
    succeed(
        "blitray render white-backdrop-is-grey/scene.toml --set render.backdrop=exact --set render.tonemap=agx -o "
        "a.png");
    EXPECT_EQ(texel("a.png", 0, 0), vec4(1));
}

TEST_F(StudioCases, ATurntableKeepsTheProductInTheMiddle) {
    succeed(
        "blitray render turntable-misses-product/product_unitless.glb --env studio --turntable 8 --size 40x30 --spp 1 "
        "--aov depth -o p#.exr");
    const auto depth = [&](int frame) {
        return decode_exr_channels(read_bytes(files / fmt::format("p{}.exr", frame)), {})
            .channels.at("Z")[15 * 40 + 20];
    };
    // In the other frames the carton or the backdrop is in the way.
    for (const int frame : {1, 2, 3, 6, 7}) EXPECT_NEAR(depth(frame), depth(0), 0.05f * depth(0)) << frame;
}

TEST_F(StudioCases, DenoisingLeavesNoGrain) {
    succeed(
        "blitray render shadow-catcher-not-denoised/scene.toml -o raw.png && blitray render "
        "shadow-catcher-not-denoised/scene.toml --denoiser wavelet -o wavelet.png");
    EXPECT_LT(grain("wavelet.png", {40, 110, 160, 140}, 3), 0.1f * grain("raw.png", {40, 110, 160, 140}, 3));
    succeed("blitray render wavelet-speckles/room_fixed.toml --size 320x240 --spp 24 --denoiser wavelet -o room.png");
    const Image room = read_image(files / "room.png");
    int speckles = 0;
    for (size_t i = 320; i + 320 < room.texel_count(); ++i)
        speckles += room.get(i).y - 16 / 255.0f >
                            std::max({room.get(i - 1).y, room.get(i + 1).y, room.get(i - 320).y, room.get(i + 320).y})
                        ? 1
                        : 0;
    EXPECT_LT(speckles, 10);
    if (!why_no_oidn().empty()) GTEST_SKIP() << why_no_oidn();
    succeed(
        "blitray render oidn-leaves-noise-in-thin-glass/scene.toml --denoiser oidn -o glass.png && blitray render "
        "shadow-catcher-not-denoised/scene.toml --denoiser oidn -o oidn.png");
    EXPECT_LT(grain("oidn.png", {40, 110, 160, 140}, 3), 0.1f * grain("raw.png", {40, 110, 160, 140}, 3));
    EXPECT_LT(grain("glass.png", {140, 50, 180, 95}, 1), 0.3f) << "the half-transparent ball";
}

}  // namespace
}  // namespace blitray::testing
