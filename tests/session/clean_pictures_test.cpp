// Denoising and adaptive sampling, against pictures with many more samples.
#include "film/denoise.h"
#include "film/oidn.h"
#include "session/scheduler.h"
#include "tests/support/error_measures.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(Clean);

TEST_P(Clean, GuidesFollowMirrorsAndGlassAndLayersDoNot) {
    // The camera looks along -Z through a glass ball at a slanted mirror, which shows a wall at +X.
    const Scene scene = files.scene(R"(render.size = [1, 1]
camera = { position = [0, 0, 5], target = [0, 0, 0], fov = 0.01 }
material.glass = { color = 1, roughness = 0, transmission = 1, ior = 1.01 }
material.mirror = { color = [1, 0.5, 1], roughness = 0, metallic = 1 }
material.wall.color = [0.2, 0.4, 0.6]
collider = [{ shape = "sphere", position = [0, 0, 3], material = "glass" }, )"
                                    R"({ shape = "quad", rotate = [90, 45, 0], material = "mirror" },
            { shape = "box", position = [3, 0, 0], material = "wall" }])");
    Renderer renderer(device(), pack(scene));
    const SurfacePixel guide = device().read(renderer.auxiliary().surfaces(renderer.view(), 16, true))[0];
    EXPECT_TRUE(near(guide.albedo, {0.2f, 0.2f, 0.6f}, 1e-3f));
    EXPECT_TRUE(near(guide.normal, {-1, 0, 0}, 1e-3f));
    EXPECT_NEAR(guide.distance, 7.5f, 1e-2f);
    EXPECT_TRUE(
        near(device().read(renderer.auxiliary().surfaces(renderer.view(), 16, false))[0].normal, {0, 0, 1}, 1e-3f));
}

void expect_gain(Device& device, Scratch& files, Denoiser denoiser, double gain) {
    const Scene scene =
        files.load("scenes/cornell-box.toml", {"render.size=[96, 96]", "render.spp=256", "render.seed=1"});
    const Picture reference = render(device, scene);
    Renderer renderer(device, pack(files.load("scenes/cornell-box.toml", {"render.size=[96, 96]"})));
    add_samples(renderer, {0, 4});
    const Picture noisy = renderer.picture();
    const PixelWindow all(0, 0, renderer.size());
    Warnings warnings([](const Warning& warning) { ADD_FAILURE() << warning.message; });
    const Picture clean =
        renderer.picture(denoise(device, renderer.window_of(renderer.develop(), all),
                                 renderer.window_of(renderer.auxiliary().surfaces(renderer.view(), 4, true), all),
                                 denoiser, false, warnings)
                             .span());
    EXPECT_GT(relative_mse(noisy, reference) / relative_mse(clean, reference), gain);
    EXPECT_TRUE(near(mean(clean), mean(noisy), 0.05f));
    if (denoiser == Denoiser::wavelet) {
        EXPECT_TRUE(identical(renderer.picture(renderer.denoise(renderer.develop(), 4, denoiser)), clean));
    }
    EXPECT_TRUE(identical(renderer.picture(), noisy));
}

TEST_P(Clean, TheWaveletFilterLowersTheErrorAndLeavesTheFilm) { expect_gain(device(), files, Denoiser::wavelet, 2); }

TEST_P(Clean, OpenImageDenoiseLowersTheError) {
    if (!why_no_oidn().empty()) GTEST_SKIP() << why_no_oidn();
    expect_gain(device(), files, Denoiser::oidn, 2);
}

TEST_P(Clean, AdaptiveSamplingReachesTheSameErrorWithFewerRaysAndTheSameMean) {
    Scene scene = files.load("assets/knot.ply",
                             {"render.size=[64, 40]", "environment.type=sky", "render.spp=4096", "render.seed=1"});
    const Picture reference = render(device(), scene);
    scene.render.seed = 2;
    Renderer renderer(device(), pack(scene));
    Team alone;
    const SamplingProgress adaptive =
        Scheduler(renderer, alone, {0, 4096, 0, 0.02f, {0, 0, 64, 40}, {}}, {}).run([] { return false; }, {});
    const Picture picture = renderer.picture();
    EXPECT_EQ(picture.pixels[0].samples, 32U) << "the sky stops at once";
    EXPECT_TRUE(near(mean(picture), mean(reference), 0.005f));

    renderer.clear();
    uint64_t rays = 0;
    for (uint32_t done = 0; rays < 3 * adaptive.rays / 2; ++done) rays += renderer.render_pass({done, 1}).rays;
    EXPECT_LT(high_error(picture, reference), high_error(renderer.picture(), reference));
}

}  // namespace
}  // namespace blitray::testing
