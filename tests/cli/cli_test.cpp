// The program, run as a user runs it.
#include <nlohmann/json.hpp>

#include "formats/files.h"
#include "formats/images/image_file.h"
#include "kernels/shading/srgb.h"
#include "tests/support/cli.h"

namespace blitray::testing {
namespace {

TEST_F(Cli, WritesEveryFormatAndTheStatistics) {
    ASSERT_EQ(run("blitray render -o a.png -o a.jpg grey.toml -o a.exr -o a.pfm -o a.hdr --size 8x2 --spp 3 --set "
                  "render.exposure=1 --stats s.json --device cpu"),
              0)
        << err;
    EXPECT_EQ(out, "");
    for (const char* name : {"a.png", "a.jpg", "a.exr", "a.pfm", "a.hdr"}) {
        const Image image = read_image(files / name);
        EXPECT_EQ(image.width, 8U);
        EXPECT_TRUE(near(image.get(5), vec3(is_linear(output_format(name)) ? 0.25f : linear_to_srgb(0.5f)), 0.01f))
            << name;
    }
    const nlohmann::json stats = nlohmann::json::parse(read_text(files / "s.json"));
    EXPECT_EQ(stats["device"], "cpu");
    EXPECT_EQ(stats["spp"], 3);
    EXPECT_EQ(stats["rays"], 8 * 2 * 3);
    for (const char* key : {"triangles", "nonfinite_samples"}) EXPECT_EQ(stats[key], 0) << key;
    for (const char* key : {"load_seconds", "build_seconds", "render_seconds", "device_bytes"})
        EXPECT_GT(stats[key], 0) << key;
}

TEST_F(Cli, FramesAndLightsABareModelAndNamesThePictureAfterIt) {
    ASSERT_EQ(run("blitray render assets/knot.ply --size 40x30 --spp 4 --set render.backdrop=transparent"), 0) << err;
    EXPECT_TRUE(contains(err, gpu() == nullptr ? "on cpu" : "on cuda:0"));
    const Image image = read_image(files / "knot.png");
    float covered = 0;
    for (size_t i = 0; i < image.texel_count(); ++i) covered += image.get(i).w;
    EXPECT_GT(covered, 100);
    for (size_t x = 0; x < 40; ++x) EXPECT_EQ(image.get(x).w + image.get(size_t{29} * 40 + x).w, 0);
    ASSERT_EQ(run("blitray render assets/knot.ply --size 4x4 --spp 1 --env none -o dark.pfm"), 0);
    EXPECT_EQ(read_image(files / "dark.pfm").get(5), vec4(0, 0, 0, 1));
}

TEST_F(Cli, TheThreadCountChangesNoByte) {
    const std::string render = "blitray render assets/knot.ply --size 32x32 --spp 4 --device cpu";
    EXPECT_EQ(run(fmt::format("{0} --threads 1 -o a.exr && {0} --threads 5 -o b.exr && cmp a.exr b.exr", render)), 0)
        << err;
    EXPECT_EQ(run(render + " --seed 1 -o b.exr && cmp a.exr b.exr"), 1);
}

TEST_F(Cli, BadUsageExitsWithTwo) {
    const std::pair<const char*, const char*> cases[] = {
        {"", "say what to do"},
        {"rendr grey.toml", "did you mean 'render'?"},
        {"render", "scene is required"},
        {"render grey.toml --fast", "--fast"},
        {"render grey.toml --spp -3", "--spp -3: error: 'spp' must be between 1"},
        {"render grey.toml --size 100", "--size 100: error: 'size' must be"},
        {"render grey.toml --device gpu", "expected auto, cpu, cuda or cuda:N"},
        {"render grey.toml --set roughness", "expected SECTION.KEY=VALUE"},
        {"render grey.toml -o a.gif", "must end in .png"}};
    for (const auto& [arguments, message] : cases) {
        EXPECT_EQ(run(fmt::format("blitray {}", arguments)), 2) << arguments;
        EXPECT_TRUE(contains(err, message));
    }
}

TEST_F(Cli, BadInputExitsWithOneAndKeepsTheOldPicture) {
    files.write("bad.toml", "[[collider]]\nshape = 'sphere'\nradius = -1\n");
    files.write("old.png", "precious");
    EXPECT_EQ(run("blitray render bad.toml -o old.png"), 1);
    EXPECT_EQ(err, "bad.toml:3:10: error: 'radius' must be greater than 0, not -1\n");
    EXPECT_EQ(run("blitray render gone.toml -o old.png"), 1);
    EXPECT_TRUE(contains(err, "gone.toml: error: cannot read: no such file"));
    EXPECT_EQ(run("blitray render grey.toml --camera side -o old.png"), 1);
    EXPECT_TRUE(contains(err, "no camera is named 'side'"));
    // The disk fills up part of the way through the picture.
    EXPECT_EQ(run("ulimit -f 1; blitray render assets/knot.ply --size 64x64 --spp 1 --device cpu -o old.png"), 1);
    EXPECT_TRUE(contains(err, "old.png: error: cannot write"));
    EXPECT_EQ(read_text(files / "old.png"), "precious");
    EXPECT_EQ(run("ls -A | grep tmp"), 1) << out;
}

TEST_F(Cli, AnUnwritableOutputIsRefusedBeforeRendering) {
    fs::create_directory(files / "folder.png");
    for (const char* flags :
         {"-o grey.toml/a.png", "-o folder.png", "-o a.png --stats /proc/no/s.json", "-o $(printf %0300d 0).png"}) {
        EXPECT_EQ(run(fmt::format("blitray render grey.toml {}", flags)), 1);
        EXPECT_TRUE(contains(err, "cannot write"));
        EXPECT_FALSE(contains(err, "rendering"));
    }
}

TEST_F(Cli, CudaNeverFallsBack) {
    EXPECT_EQ(run("CUDA_VISIBLE_DEVICES= blitray render grey.toml --device cuda"), 1);
    EXPECT_TRUE(contains(err, "or render with --device cpu"));
    EXPECT_EQ(run("blitray render grey.toml --device cuda:99"), 1);
    EXPECT_FALSE(fs::exists(files / "grey.png"));
    EXPECT_EQ(run("CUDA_VISIBLE_DEVICES= blitray render grey.toml"), 0);
    EXPECT_TRUE(contains(err, "no GPU is used, because"));
}

TEST_F(Cli, CheckPassesWarningsAndFailsAMissingTexture) {
    files.write("typo.toml", "[material.\"a\\u001b[2J\"]\nroughnes = 1\n");
    EXPECT_EQ(run("blitray check typo.toml --names"), 0);
    EXPECT_EQ(err,
              "typo.toml:2:1: warning: unknown key 'roughnes'; did you mean 'roughness'?\n"
              "typo.toml:1:1: warning: nothing uses the material 'a\\x1b[2J'\n");
    EXPECT_TRUE(contains(out, "material.a\\x1b[2J\n")) << "names cannot drive the terminal";
    files.write("gap.toml",
                "render = { size = [2, 2], spp = 1 }\ntexture.t.file = 'gone.png'\nmaterial.m.color = 't'\n");
    EXPECT_EQ(run("blitray check gap.toml"), 1);
    EXPECT_EQ(run("blitray render gap.toml"), 0);
}

TEST_F(Cli, ConvertsButNeverOverItsSource) {
    EXPECT_EQ(
        run("blitray convert assets/knot.ply -o out.toml --spp 3 && blitray check out.toml && grep 'spp = 3' out.toml"),
        0)
        << err;
    EXPECT_EQ(run("blitray convert grey.toml -o ./grey.toml"), 1);
    EXPECT_TRUE(read_text(files / "grey.toml").starts_with("render = {"));
    EXPECT_EQ(run("blitray convert grey.toml -o out.obj"), 2);
}

TEST_F(Cli, AnswersHelpVersionAndDevices) {
    EXPECT_EQ(run("blitray --help && blitray render --help"), 0);
    EXPECT_TRUE(contains(out, "--spp"));
    EXPECT_EQ(run("blitray --version"), 0);
    EXPECT_TRUE(out.starts_with("blitray 0."));
    EXPECT_EQ(run("blitray devices"), 0);
    EXPECT_TRUE(contains(out, "cpu "));
}

TEST_F(Cli, DrawsABarOnATerminalAlone) {
    EXPECT_EQ(run("script -qec 'blitray render grey.toml' /dev/null </dev/null"), 0) << err;
    EXPECT_TRUE(contains(out, "#] 100%  2/2 samples  0 s left"));
    EXPECT_EQ(run("blitray render grey.toml"), 0);
    EXPECT_EQ(err.find('\r'), std::string::npos);
}

TEST_F(Cli, LinksNoWindowSystem) {
    EXPECT_EQ(run("ldd $(command -v blitray)"), 0);
    for (const char* library : {"libGL", "libEGL", "libX11", "libglfw", "libmpi", "libcuda"})
        EXPECT_FALSE(contains(out, library));
}

}  // namespace
}  // namespace blitray::testing
