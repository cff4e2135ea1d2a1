// Layers, stopping rules, checkpoints, parts and MPI, through the program.
#include <glm/trigonometric.hpp>
#include <nlohmann/json.hpp>

#include "formats/images/exr.h"
#include "kernels/shading/srgb.h"
#include "tests/support/cli.h"

namespace blitray::testing {
namespace {

// A ball of radius 1, four metres from the camera, on a floor under a textured sky.
constexpr const char* kBall = R"(render = { size = [33, 21], spp = 24, bounces = 4 }
camera.front = { position = [0, 1, 5], target = [0, 1, 0] }
camera."side/ways" = { position = [6, 1, 0], target = [0, 1, 0], fov = 90 }
environment.file = "sky.png"
material.red = { color = [0.8, 0.1, 0.2] }
collider = [{ name = "floor", shape = "plane" },
            { name = "ball", shape = "sphere", position = [0, 1, 0], material = "red" }]
)";

class FinalFrames : public Cli {
protected:
    void SetUp() override {
        files.write("ball.toml", kBall);
        fs::copy_file("assets/grid.png", files / "sky.png");
    }

    ExrFile exr(const std::string& name) { return decode_exr_channels(read_bytes(files / name), {}); }

    float worst_relative_difference(const std::string& a, const std::string& b) {
        const Image first = read_image(files / a);
        const Image second = read_image(files / b);
        float worst = first.texel_count() == second.texel_count() ? 0 : 1;
        for (size_t i = 0; worst < 1 && i < first.texel_count(); ++i) {
            // Alpha is one minus a share, so its rounding is relative to 1.
            const vec4 apart = abs(first.get(i) - second.get(i)) / vec4(vec3(second.get(i)) + 1e-6f, 1);
            worst = max(worst, max(max_component(apart), apart.w));
        }
        return worst;
    }
};

TEST_F(FinalFrames, LayersHoldClosedFormValuesUnderTheirUsualNames) {
    succeed("blitray render ball.toml --aov albedo,normal,depth,id --seed 7 -o a.exr -o a.png -o a.jpg -o a.hdr");
    const ExrFile file = exr("a.exr");
    const auto at = [&](const char* channel, size_t x, size_t y) { return file.channels.at(channel).at(y * 33 + x); };
    EXPECT_TRUE(
        near({at("albedo.R", 16, 10), at("albedo.G", 16, 10), at("albedo.B", 16, 10)}, {0.8f, 0.1f, 0.2f}, 1e-5f));
    EXPECT_TRUE(near({at("normal.X", 16, 10), at("normal.Y", 16, 10), at("normal.Z", 16, 10)}, {0, 0, 1}, 0.02f));
    EXPECT_NEAR(at("Z", 16, 10), 4, 1e-4f);
    const float floor_depth = 1 / (tanf(glm::radians(20.0f)) * 20 / 21);
    for (const size_t x : {0, 32}) EXPECT_NEAR(at("Z", x, 20), floor_depth, 1e-4f) << "along the axis, not the ray";
    EXPECT_EQ(at("Z", 0, 0), 1e10f);
    EXPECT_EQ(vec4(at("id", 0, 0), at("id", 0, 20), at("id", 16, 10), at("A", 0, 0)), vec4(0, 1, 2, 1));
    const std::map<std::string, std::string> notes(file.notes.begin(), file.notes.end());
    EXPECT_EQ(nlohmann::json::parse(notes.at("blitray.ids"))["2"], "ball");
    EXPECT_EQ(notes.at("blitray.samples") + " " + notes.at("blitray.seed"), "24 7");
    EXPECT_TRUE(near(*file.world_to_camera * vec4(1, 2, 0, 1), {1, 1, 5}, 1e-6f));
    for (const char* name : {"a.png", "a.jpg", "a.hdr"}) {
        for (const char* note : {"blitray " BLITRAY_VERSION, "blitray.seed", "blitray.samples"})
            EXPECT_NE(as_text(read_bytes(files / name)).find(note), std::string::npos) << name;
        EXPECT_EQ(read_image(files / name).width, 33U);
    }
    expect_refusal("blitray render ball.toml --aov normals -o a.exr", "did you mean 'normal'", 2);
    expect_refusal("blitray render ball.toml --aov depth -o a.png", "-o FILE.exr", 2);
}

TEST_F(FinalFrames, PngIsDitheredAndTaggedOrHasSixteenBits) {
    const float level = 100.3f / 255;
    files.write("flat.toml",
                fmt::format("render = {{ size = [64, 64], spp = 1, tonemap = 'none' }}\nenvironment.color = {}",
                            srgb_to_linear(level)));
    succeed("blitray render flat.toml -o 8.png && blitray render flat.toml --bits 16 -o 16.png");
    const Image image = read_image(files / "8.png");
    double sum = 0;
    for (size_t i = 0; i < image.texel_count(); ++i) sum += image.get(i).x;
    EXPECT_NEAR(sum / 4096, level, 0.03 / 255);
    EXPECT_NE(as_text(read_bytes(files / "8.png")).find("sRGB"), std::string::npos);
    EXPECT_NEAR(read_image(files / "16.png").get(9).y, level, 1.0 / 65535);
}

TEST_F(FinalFrames, ACropIsThoseVeryPixelsOfTheWhole) {
    succeed("blitray render ball.toml -o all.exr && blitray render ball.toml --crop 5,3,20x9 -o part.exr -o part.png");
    const ExrFile all = exr("all.exr");
    const ExrFile part = exr("part.exr");
    EXPECT_EQ(part.size, glm::uvec2(33, 21));
    EXPECT_EQ(part.window, glm::uvec4(5, 3, 20, 9));
    for (size_t i = 0; i < 180; ++i)
        ASSERT_EQ(part.channels.at("G")[i], all.channels.at("G")[(3 + i / 20) * 33 + 5 + i % 20]);
    EXPECT_EQ(read_image(files / "part.png").height, 9U);
    expect_refusal("blitray render ball.toml --crop 30,0,4x4", "beyond the picture of 33 x 21");
}

TEST_F(FinalFrames, EveryCameraIsRenderedAndDescribed) {
    succeed(
        "blitray render ball.toml --camera all -o v.pfm && blitray render ball.toml --camera side/ways -o side.pfm");
    EXPECT_TRUE(same("v_side_ways.pfm", "side.pfm"));
    EXPECT_FALSE(same("v_front.pfm", "side.pfm"));
    const nlohmann::json side = json("ball_cameras.json")["pictures"][1];
    EXPECT_EQ(side["file"], "v_side_ways.pfm");
    EXPECT_NEAR(side["fy"].get<double>(), 10.5, 1e-4);
    EXPECT_EQ(side["camera_to_world"][0], nlohmann::json({0, 0, 1, 6}));
    EXPECT_EQ(side["world_to_camera"][2], nlohmann::json({1, 0, 0, -6}));
}

TEST_F(FinalFrames, DenoisingSaysWhichFilterItTookAndLeavesTheFilmAlone) {
    succeed(
        "blitray render ball.toml -o raw.exr && BLITRAY_OIDN=/nowhere blitray render ball.toml --denoise -o clean.exr");
    EXPECT_TRUE(contains(err, "denoising with the built-in filter, because"));
    EXPECT_EQ(exr("clean.exr").channels.at("noisy.R"), exr("raw.exr").channels.at("R"));
    EXPECT_NE(exr("clean.exr").channels.at("R"), exr("raw.exr").channels.at("R"));
    expect_refusal("BLITRAY_OIDN=/nowhere blitray render ball.toml --denoiser oidn", "Open Image Denoise");
    EXPECT_FALSE(contains(err, "rendering"));
}

TEST_F(FinalFrames, StopsOnTimeOrAtTheSampleCountIfThatComesFirst) {
    succeed("blitray render ball.toml --size 320x200 --time 5 --stats t.json");
    EXPECT_NEAR(json("t.json")["render_seconds"].get<double>(), 5, 0.25);
    succeed("blitray render ball.toml --time 60 --spp 5 --stats t.json");
    EXPECT_EQ(json("t.json")["spp"], 5);
    for (const char* flags :
         {"--time nan", "--noise 0", "--samples 4:4", "--frames 3:1", "--samples 0:8 --noise 0.1", "--crop 1,2,3"})
        EXPECT_EQ(run(std::string("blitray render ball.toml ") + flags), 2) << flags;
}

TEST_F(FinalFrames, FiftyKillsAtRandomMomentsChangeNoBit) {
    // The kill comes once the render has begun, and the count grows so that there is always more to do.
    const std::string render =
        "blitray render ball.toml --noise 0.002 --checkpoint c --checkpoint-every 0.004 -o killed.pfm ";
    const std::string device = gpu() == nullptr ? "" : "--size 330x210 ";
    Random random(50);
    int carried_on = 0;
    for (int kill = 0; kill < 50; ++kill) {
        // On a busy machine the first checkpoint may take longer than any of the pauses.
        run(fmt::format(
            ": >log; {}{}--spp {} 2>log & until grep -q error log || (grep -q rendering log && test -e {}); "
            "do sleep 0.002; done; sleep {:.3f}; kill -9 $!; wait",
            render, device, 100 * (kill + 1), kill < 10 ? "log" : "c", 0.03f * random.number()));
        ASSERT_FALSE(contains(read_text(files / "log"), "error")) << read_text(files / "log");
        carried_on += contains(read_text(files / "log"), "carrying on") ? 1 : 0;
    }
    EXPECT_GT(carried_on, 20);
    succeed(render + device + "--spp 5000 && blitray render ball.toml --noise 0.002 --spp 5000 -o whole.pfm " + device);
    EXPECT_TRUE(same("killed.pfm", "whole.pfm"));
}

TEST_F(FinalFrames, ASignalWritesThePictureAndTheCheckpoint) {
    for (const auto& [name, status] : {std::pair("INT", 130), {"TERM", 143}}) {
        const std::string render = fmt::format("blitray render ball.toml --size 160x100 --checkpoint {} ", name);
        EXPECT_EQ(run(fmt::format(": >log; {}--spp 16000000 -o cut.pfm --stats s.json 2>log & until grep -q rendering "
                                  "log; do sleep 0.01; done; "
                                  "sleep 0.2; kill -{} $!; wait $!",
                                  render, name)),
                  status);
        EXPECT_GT(read_image(files / "cut.pfm").get(0).y, 0);
        const std::string samples = fmt::format("--spp {} ", json("s.json")["spp"].get<int>() + 3);
        succeed(fmt::format("{0}{1} -o more.pfm && blitray render ball.toml --size 160x100 -o whole.pfm {1}", render,
                            samples));
        EXPECT_TRUE(same("more.pfm", "whole.pfm"));
    }
}

TEST_F(FinalFrames, AFinishedRenderTakesMoreSamplesUnderAnotherRule) {
    succeed("blitray render ball.toml --checkpoint c --noise 0.03 --spp 100 --stats s.json");
    EXPECT_LT(json("s.json")["mean_spp"], 80);
    succeed("blitray render ball.toml --checkpoint c --spp 120 --set render.exposure=1 -o more.pfm");
    succeed("blitray render ball.toml --spp 120 -o whole.pfm");
    EXPECT_TRUE(same("more.pfm", "whole.pfm"));
}

TEST_F(FinalFrames, AWrongOrDamagedCheckpointIsRefusedAndLeftAlone) {
    const std::string render = "blitray render ball.toml --checkpoint keep.ckpt ";
    succeed(render + "&& cp keep.ckpt good");
    expect_refusal(render + "--seed 1",
                   "keep.ckpt: error: the checkpoint is of another render, which differs in seed;");
    expect_refusal(render + "--set material.red.roughness=0 --set camera.fov=30", "differs in camera and materials;");
    expect_refusal(render + "--size 21x33", "differs in picture size");
    expect_refusal(render + "--samples 8:16", "samples start at 0, not 8");
    expect_refusal("(ulimit -f 20; " + render + "--spp 30 -o small.png)", "keep.ckpt: error: cannot write");
    EXPECT_TRUE(fs::exists(files / "small.png"));
    expect_refusal("cp assets/lattice.png sky.png && " + render, "differs in environment;");
    EXPECT_TRUE(same("keep.ckpt", "good"));
    for (const char* damage : {"head -c 9000 good >keep.ckpt",
                               "cp good keep.ckpt; printf x | dd of=keep.ckpt bs=1 seek=5000 conv=notrunc"}) {
        expect_refusal(fmt::format("{}; cp keep.ckpt bad; {}", damage, render),
                       "keep.ckpt: error: the checkpoint is damaged");
        EXPECT_TRUE(same("keep.ckpt", "bad"));
    }
    expect_refusal("blitray render ball.toml --checkpoint ball.toml", "not a blitray checkpoint");
    EXPECT_EQ(read_text(files / "ball.toml"), kBall);
}

// The files in tests/cli/version-1 were written by the first release, and are never made again.
TEST_F(FinalFrames, OpensTheCheckpointAndPartOfVersion1) {
    fs::copy("tests/cli/version-1", files / "");
    succeed("blitray render scene.toml --checkpoint 4-samples.checkpoint --spp 8 -o resumed.pfm");
    EXPECT_TRUE(contains(err, "carrying on from 4 samples"));
    succeed(
        "blitray render scene.toml --samples 4:8 -o rest.exr && blitray merge samples-0-4.exr rest.exr -o merged.pfm");
    EXPECT_LT(worst_relative_difference("merged.pfm", "resumed.pfm"), 1e-5f);
}

// Its glTF primitives share their vertices, and its OBJ has concave polygons. A fingerprint is of both.
TEST_F(FinalFrames, MeshesKeepTheFingerprintThatVersion1GaveThem) {
    fs::copy("tests/cli/version-1-meshes", files / "");
    succeed("blitray render scene.toml --checkpoint 1-sample.checkpoint --spp 2");
    EXPECT_TRUE(contains(err, "carrying on from 1 sample"));
}

TEST_F(FinalFrames, ThreePartsMergeIntoTheSingleRender) {
    for (const std::string more :
         {"", "--set node.floor.shadow_catcher=true --set render.backdrop=transparent --crop 1,2,30x19"}) {
        const std::string render = "blitray render ball.toml --aov depth " + more;
        for (const char* range : {"0:5", "5:6", "6:24"})
            succeed(fmt::format("{} --denoise --samples {} -o {}.exr", render, range, range[0]));
        succeed(render + " -o whole.exr && blitray merge 6.exr 0.exr -o two.exr");
        EXPECT_TRUE(contains(err, "no part has the samples 5:6"));
        succeed("blitray merge two.exr 5.exr -o merged.exr -o merged.png");
        EXPECT_LT(worst_relative_difference("merged.exr", "whole.exr"), 1e-5f);
        EXPECT_EQ(exr("merged.exr").channels.at("samples")[7], 24);
        EXPECT_EQ(exr("merged.exr").channels.at("Z"), exr("whole.exr").channels.at("Z"));
        succeed(render +
                " --denoiser wavelet -o clean.exr && blitray merge merged.exr --denoiser wavelet -o later.exr");
        EXPECT_LT(worst_relative_difference("later.exr", "clean.exr"), 0.01f);
    }
    expect_refusal("blitray merge two.exr 6.exr -o x.png", "its samples 6:24 overlap those of");
    expect_refusal("blitray render ball.toml --samples 30:31 --seed 2 && blitray merge 0.exr ball.exr -o x.png",
                   "ball.exr: error: it is of another render");
    expect_refusal("blitray merge 0.exr whole.exr -o x.png", "whole.exr: error: this is not a part");
    expect_refusal("head -c 900 0.exr >cut.exr; blitray merge cut.exr -o x.png", "cut.exr: error:");
    EXPECT_FALSE(fs::exists(files / "x.png"));
}

TEST_F(FinalFrames, ThreeRanksRenderTheSinglePictureAndShareFrames) {
    if (!has_mpi()) GTEST_SKIP() << "needs mpirun and the MPI module";
    for (const std::string flags : {"--spp 300", "--spp 500 --noise 0.02"}) {
        succeed(fmt::format("{}-n 3 blitray render ball.toml -o team.pfm --stats s.json {}", kMpirun, flags));
        const nlohmann::json stats = json("s.json");
        for (const int samples : stats["samples_by_rank"].get<std::array<int, 3>>()) EXPECT_GT(samples, 0);
        succeed("blitray render ball.toml -o alone.pfm " + flags);
        EXPECT_TRUE(same("team.pfm", "alone.pfm"));
    }
    succeed(kMpirun + "-n 3 blitray render ball.toml --turntable 7 --spp 200 -o team_#.pfm");
    EXPECT_TRUE(contains(err, "rank 2: rendering"));
    succeed("blitray render ball.toml --turntable 7 --spp 200 -o alone_#.pfm");
    for (int frame = 0; frame < 7; ++frame)
        EXPECT_TRUE(same(fmt::format("team_{}.pfm", frame), fmt::format("alone_{}.pfm", frame)));
    EXPECT_NE(run(kMpirun + "-n 1 blitray render ball.toml : -n 1 blitray render ball.toml --seed 3"), 0);
    EXPECT_TRUE(contains(err, "differs from rank 0's in seed"));
    EXPECT_NE(run("ldd $(command -v blitray) | grep -i -e mpi -e libGL -e X11"), 0) << out;
}

TEST_F(FinalFrames, RanksFollowTheSameGuide) {
    if (!has_mpi()) GTEST_SKIP() << "needs mpirun and the MPI module";
    files.write("room.toml", R"(render = { size = [96, 96], bounces = 4 }
camera = { position = [0, 0, 1.9], target = [0, -1.2, -1] }
light.spot = { type = "spot", position = [1.3, 1.3, 0], direction = [0, 1, 0], cone = 15, intensity = 500 }
material.wall = { color = 0.5, specular = 0 }
collider = [{ shape = "box", size = 4, material = "wall" }])");
    const std::string render = "blitray render room.toml --device cpu --samples 508:524 ";
    succeed(kMpirun + "-n 2 " + render + "-o team.exr");
    succeed(render + "-o alone.exr && " + render + "--set render.guiding=off -o plain.exr");
    EXPECT_EQ(worst_relative_difference("team.exr", "alone.exr"), 0);
    EXPECT_GT(worst_relative_difference("plain.exr", "alone.exr"), 0.01f);
}

TEST_F(FinalFrames, AKilledOrFrozenRankEndsTheJobWhichThenResumes) {
    if (!has_mpi()) GTEST_SKIP() << "needs mpirun and the MPI module";
    files.write("rank",
                "echo $$ >pid$OMPI_COMM_WORLD_RANK; exec blitray render ball.toml --checkpoint c --checkpoint-every "
                "0.1 \"$@\"");
    for (const char* signal : {"KILL", "STOP"}) {
        fs::remove(files / "c");
        const int status = run(fmt::format(
            "{}-n 3 sh rank --spp 16000000 --rank-timeout 3 & until test -f c || ! kill -0 $!; do sleep 0.01; done; "
            "kill -{} $(cat pid1); wait $!",
            kMpirun, signal));
        EXPECT_TRUE(status != 0 && status != 124) << status;
        EXPECT_TRUE(signal[0] == 'K' || contains(err, "has not answered for 3 s")) << err;
    }
    succeed("sh rank --spp 1 --stats s.json");
    const std::string samples = fmt::format("--spp {}", json("s.json")["spp"].get<int>() + 50);
    succeed(kMpirun + "-n 2 sh rank -o team.pfm " + samples);
    EXPECT_TRUE(contains(err, "carrying on"));
    succeed("blitray render ball.toml -o alone.pfm " + samples);
    EXPECT_TRUE(same("team.pfm", "alone.pfm"));
}

TEST_F(FinalFrames, ATurntableCirclesTheTargetAndFinishedFramesAreSkipped) {
    succeed("blitray render ball.toml --turntable 4 --frames 1:2 -o f_####.pfm");
    succeed("blitray render ball.toml --set camera.position=-5,1,0 -o quarter.pfm");
    EXPECT_LT(worst_relative_difference("f_0001.pfm", "quarter.pfm"), 0.05f);
    files.write("f_0002.pfm", "mine");
    succeed("blitray render ball.toml --turntable 4 --skip-existing -o f.pfm");
    EXPECT_EQ(read_text(files / "f_0002.pfm"), "mine");
    EXPECT_TRUE(fs::exists(files / "f_0000.pfm") && fs::exists(files / "f_0003.pfm") &&
                !fs::exists(files / "f_0004.pfm"));
}

}  // namespace
}  // namespace blitray::testing
