// The program, the library and the viewer's preview stop by the same rules, and have the same layers.
#include <thread>

#include "formats/files.h"
#include "session/preview.h"
#include "tests/api/c_api.h"
#include "tests/support/cli.h"

namespace blitray::testing {
namespace {

class FrontEnds : public Cli, public ::testing::WithParamInterface<std::string> {
protected:
    void SetUp() override {
        if (GetParam() == "gpu" && gpu() == nullptr) GTEST_SKIP() << "no GPU";
    }
    static Device& device() { return GetParam() == "gpu" ? *gpu() : cpu(); }
};
INSTANTIATE_TEST_SUITE_P(On, FrontEnds, ::testing::Values("cpu", "gpu"), [](const auto& test) { return test.param; });

// The sky is clean at once, and the floor beside the ball is not.
constexpr const char* kBallOnAFloor = R"(
render = { size = [24, 16], spp = 200, noise = 0.012, bounces = 3 }
environment.color = 1
camera = { position = [0, 1, 6], target = [0, 1, 0] }
collider = [{ shape = "plane" }, { shape = "sphere", position = [0, 1, 0] }]
)";

// As the viewer has one, once its scene is built.
struct Viewport {
    Viewport(const Device& like, const Scene& scene)
        : session(already_open(open_device(*parse_device_choice(like.id()))), Policy::interactive) {
        Warnings warnings;
        session.follow(scene, SceneEdits::everything(), {}, warnings);
        while (session.follower().is_building()) session.poll(scene, warnings);
    }

    Session session;
    Preview preview{session};
};

Picture previewed(const Device& like, const Scene& scene) {
    Viewport viewport(like, scene);
    auto& [session, preview] = viewport;
    const PreviewRequest request{session.follower().packed()->camera, scene.render.size};
    while (!preview.status().is_done) {
        if (!preview.step(request, scene.render, [] { return false; }))
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    return session.renderer().picture();
}

TEST_P(FrontEnds, DraftsTakeNoLessons) {
    const Scene scene = files.scene(
        kBallOnAFloor, {GetParam() == "gpu" ? "render.size=1280,720" : "render.size=400,300", "render.bounces=16"});
    Viewport viewport(device(), scene);
    Session& session = viewport.session;
    Preview& preview = viewport.preview;
    const PreviewRequest request{session.follower().packed()->camera, scene.render.size, false, true, true};
    const auto bytes_after = [&](int drafts) {
        for (int i = 0; i < drafts; ++i) {
            session.clear();
            EXPECT_TRUE(preview.step(request, scene.render, [] { return false; }) && preview.is_draft());
        }
        return session.device().bytes_in_use();
    };
    const size_t at_first = bytes_after(2);
    EXPECT_EQ(bytes_after(40), at_first);
}

TEST_P(FrontEnds, StopEachPixelAtTheSameSample) {
    const fs::path file = files.write("scene.toml", kBallOnAFloor);
    const std::string layers = "render.layers=" + exr_pass_names();
    const Picture in_viewer = previewed(device(), files.load(file, {layers}));

    const LibraryScene scene(file);
    scene.set(layers);
    const LibraryRenderer renderer(scene, GetParam());

    scene.set("render.spp=40");
    renderer.render();
    scene.set("render.spp=200");
    const std::vector<vec4> colors = renderer.render();
    const std::vector<uint32_t> samples = renderer.read<uint32_t>(BLITRAY_LAYER_SAMPLES);
    EXPECT_EQ(std::ranges::min(samples), 32U);
    EXPECT_EQ(std::ranges::max(samples), 200U);
    for (size_t i = 0; i < colors.size(); ++i) {
        ASSERT_EQ(in_viewer.pixels[i].samples, samples[i]) << i;
        ASSERT_EQ(in_viewer.pixels[i].color, colors[i]) << i;
    }

    ASSERT_OK(blitray_save_layers(renderer.handle, (files / "library.exr").c_str(), 0, exr_pass_names().c_str()));
    succeed(
        fmt::format("blitray render scene.toml --device {} --aov {} -o program.exr", device().id(), exr_pass_names()));
    const ExrFile from_program = decode_exr_channels(read_bytes(files / "program.exr"), {});
    EXPECT_TRUE(from_program.channels == decode_exr_channels(read_bytes(files / "library.exr"), {}).channels);
    EXPECT_TRUE(std::ranges::equal(from_program.channels.at("sample_count"), samples, {}, {},
                                   [](uint32_t n) { return static_cast<float>(n); }));
    EXPECT_EQ(from_program.channels.at("variance")[300], in_viewer.pixels[300].variance);
    EXPECT_GT(std::ranges::max(from_program.channels.at("cost")), 1);
}

TEST_P(FrontEnds, StopAtTheTimeLimit) {
    const fs::path file = files.write("scene.toml", "render = { size = [256, 256], spp = 16000000, time_limit = 0.3 }");
    EXPECT_LT(previewed(device(), files.load(file)).pixels[0].samples, 16'000'000U);
    const LibraryScene scene(file);
    const LibraryRenderer renderer(scene, GetParam());
    renderer.render();
    const blitray_stats stats = renderer.stats();
    EXPECT_GT(stats.render_seconds, 0.15f);
    EXPECT_LT(stats.render_seconds, 3);
    renderer.render();
    EXPECT_EQ(renderer.stats().rays, stats.rays) << "the film has had its time";
    renderer.render(2);
    EXPECT_EQ(renderer.stats().samples, stats.samples + 2);
    succeed("blitray render scene.toml --device " + device().id());
}

TEST(Layers, AreFoundByNameAndDescribed) {
    blitray_layer layer = BLITRAY_NONE;
    const char* type = nullptr;
    int32_t count = 0;
    for (const auto& [name, number] : {std::pair("color", BLITRAY_LAYER_COLOR),
                                       {"denoised_display", BLITRAY_LAYER_DENOISED_DISPLAY},
                                       {"id", BLITRAY_LAYER_COLLIDER},
                                       {"cost", BLITRAY_LAYER_COST},
                                       {"normal", BLITRAY_LAYER_NORMAL}}) {
        EXPECT_OK(blitray_find_layer(name, &layer));
        EXPECT_EQ(layer, number);
    }
    ASSERT_OK(blitray_describe_layer(layer, nullptr, &type, &count));
    EXPECT_EQ(fmt::format("{} {}", count, type), "3 float");
    EXPECT_REFUSED(blitray_find_layer("albeedo", &layer), "did you mean 'albedo'");
}

}  // namespace
}  // namespace blitray::testing
