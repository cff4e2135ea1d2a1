// Renders that have to agree: across runs, batches, devices, scales and sampling strategies.
#include <numeric>

#include "device/cuda/cuda_errors.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(Agreement);

constexpr const char* kAllFeatures = "tests/render/all_features.toml";

Scene sponza(const std::vector<std::string>& settings) {
    std::vector<std::string> all = {"environment.file=" + (data_folder() / "hdri/noon_grass_1k.hdr").string()};
    all.insert(all.end(), settings.begin(), settings.end());
    return Scratch().load(data_folder() / "scenes/sponza/sponza.gltf", all);
}

TEST_P(Agreement, TwoRunsAreBitIdenticalHoweverTheWorkIsDivided) {
    const Scene scene = files.load(kAllFeatures);
    const Picture first = render(device(), scene);
    EXPECT_TRUE(identical(first, render(device(), scene)));
    EXPECT_FALSE(identical(first, render(device(), files.load(kAllFeatures, {"render.seed=1"}))));

    // One thread on the CPU; on the GPU, so little memory that the pool has to shrink.
    const std::unique_ptr<Device> other = GetParam() == "cpu" ? open_cpu_device({.threads = 1}) : open_cuda_device(0);
    Renderer renderer(*other, pack(scene));
    other->limit_memory(other->bytes_in_use() + other->least_working_bytes());
    for (const SampleRange range : {SampleRange{5, 59}, {0, 1}, {1, 4}}) add_samples(renderer, range);
    EXPECT_TRUE(identical(first, renderer.picture()));
}

TEST_P(Agreement, SponzaIsBitIdenticalTwice) {
    SKIP_WITHOUT_DATA();
    const Scene scene = sponza({GetParam() == "gpu" ? "render.size=1280,720" : "render.size=64,36", "render.spp=16"});
    EXPECT_TRUE(identical(render(device(), scene), render(device(), scene)));
}

void expect_devices_agree(Scene scene) {
    const Picture on_cpu = render(cpu(), scene);
    // With the same random numbers, only the few paths that rounding sends elsewhere differ.
    const double same_seed = relative_difference(on_cpu, render(*gpu(), scene));
    scene.render.seed = 1;
    const Picture on_gpu = render(*gpu(), scene);
    EXPECT_TRUE(equal_within_noise(on_cpu, on_gpu));
    EXPECT_LT(same_seed, 0.2 * relative_difference(on_cpu, on_gpu));
}

TEST(CpuAndGpu, AgreeOnEveryFeature) {
    if (gpu() == nullptr) GTEST_SKIP() << "no GPU";
    Scratch files;
    expect_devices_agree(files.load(kAllFeatures, {"render.spp=1024"}));
    expect_devices_agree(
        files.load(kAllFeatures, {"render.spp=1024", "fog.scattering=0.05", "render.light_selection=power"}));
    expect_devices_agree(files.load("scenes/cornell-box.toml", {"render.size=67,61"}));
}

TEST(CpuAndGpu, AgreeOnSponza) {
    if (gpu() == nullptr) GTEST_SKIP() << "no GPU";
    SKIP_WITHOUT_DATA();
    expect_devices_agree(sponza({"render.size=96,54", "render.spp=2048"}));
}

TEST(EqualWithinNoise, PassesAnotherSeedAndFailsAWrongAlbedo) {
    const auto box = [](const std::string& setting) {
        return render(cpu(),
                      Scratch().load("scenes/cornell-box.toml", {"render.size=48,48", "render.seed=1", setting}));
    };
    const Picture reference = box("render.seed=0");
    EXPECT_TRUE(equal_within_noise(reference, box("render.seed=1")));
    EXPECT_FALSE(equal_within_noise(reference, box("material.white.color=0.7")));
}

// Everything with a length in it, and point lights with its square.
Scene scaled(Scene scene, float factor) {
    for (Node& node : scene.nodes) {
        if (node.parent != kNone) continue;
        node.position *= factor;
        node.scale *= factor;
    }
    for (SceneMaterial& material : scene.materials) {
        material.absorption /= factor;
        material.scattering /= factor;
        material.attenuation_distance *= factor;
        material.subsurface_radius.factor *= factor;
        material.bump.factor *= factor;
    }
    for (SceneLight& light : scene.lights) {
        light.position *= factor;
        if (light.type != LightType::sun) light.intensity *= square(factor);
    }
    scene.cameras[0].position *= factor;
    scene.cameras[0].target *= factor;
    scene.cameras[0].aperture *= factor;
    scene.cameras[0].near_clip *= factor;
    scene.cameras[0].far_clip *= factor;
    return scene;
}

void expect_same_at_any_scale(Device& device, Scene scene) {
    const Picture picture = render(device, scene);
    std::vector<double> differences;
    for (const float factor : {1e-4f, 1e4f})
        differences.push_back(relative_difference(picture, render(device, scaled(scene, factor))));
    scene.render.seed = 1;
    const double noise = relative_difference(picture, render(device, scene));
    for (const double difference : differences) EXPECT_LT(difference, 0.15 * noise);
}

TEST_P(Agreement, ThePictureIsTheSameAtAnyScale) {
    expect_same_at_any_scale(device(), files.load(kAllFeatures));
    expect_same_at_any_scale(device(), files.load("scenes/cornell-box.toml", {"render.size=32,32", "render.spp=32"}));
}

TEST_P(Agreement, SponzaIsTheSameAtAnyScale) {
    SKIP_WITHOUT_DATA();
    expect_same_at_any_scale(device(), sponza({"render.size=48,27", "render.spp=32"}));
}

// Veach's plates: four roughnesses under four lights of equal power.
std::string veach_scene() {
    std::string text =
        "render = { size = [24, 16], spp = 4096, bounces = 2, filter = 'box' }\ncamera = { position = [0, 2, 10], "
        "target = [0, -0.6, 2], fov = 16 }\n";
    for (int i = 0; i < 4; ++i) {
        const auto step = static_cast<float>(i);
        const float radius = 0.3f * powf(1.5f, step);
        text += fmt::format(R"([material.plate{0}]
metallic = 1
roughness = {1}
[material.light{0}]
color = 0
emission = {2}
[[collider]]
shape = "quad"
size = [7, 0.9]
position = [0, {3}, {4}]
rotate = [{5}, 0, 0]
material = "plate{0}"
[[collider]]
shape = "sphere"
radius = {6}
position = [{7}, 3, -2]
material = "light{0}"
)",
                            i, 0.15f + 0.12f * step, 1 / square(radius), -0.35f * step, 0.6f + step, 22 - 4 * step,
                            radius, 2 * step - 3);
    }
    return text;
}

TEST_P(Agreement, LightSamplingAndBsdfSamplingAndBothHaveOneMean) {
    const Picture both = picture(veach_scene());
    ASSERT_GT(average(mean(both)), 0.05f);
    const auto noise = [](const Picture& p) {
        return std::accumulate(p.pixels.begin(), p.pixels.end(), 0.0,
                               [](double sum, const DevelopedPixel& x) { return sum + x.variance; });
    };
    for (const char* setting : {"render.light_sampling=lights", "render.light_sampling=bsdf"}) {
        const Picture alone = picture(veach_scene(), {setting, "render.seed=1"});
        EXPECT_TRUE(equal_within_noise(both, alone)) << setting;
        EXPECT_LT(std::sqrt(noise(alone)) / static_cast<double>(alone.pixels.size()), 0.02 * mean(both).x)
            << "too noisy to tell";
        EXPECT_LT(noise(both), noise(alone)) << setting;
    }
    EXPECT_TRUE(equal_within_noise(both, picture(veach_scene(), {"render.light_selection=power", "render.seed=2"})));
}

TEST_P(Agreement, TheStrategiesAgreeOnEveryFeature) {
    // Rays cannot find points, so those are dark here. Light samples alone find sharp highlights too seldom for a
    // variance to be known, so those are blurred.
    std::vector<std::string> settings = {"light.light.intensity=0",
                                         "light.light_2.intensity=0",
                                         "fog.scattering=0.03",
                                         "render.size=24,15",
                                         "render.spp=2048",
                                         "material.bubble.roughness=0.6",
                                         "material.glass.roughness=0.7",
                                         "material.paint.coat_roughness=0.5",
                                         "material.brushed.roughness=0.5"};
    const Picture both = render(device(), files.load(kAllFeatures, settings));
    settings.insert(settings.end(), {"render.seed=1", "render.light_sampling=bsdf"});
    EXPECT_TRUE(equal_within_noise(both, render(device(), files.load(kAllFeatures, settings))));
    settings.back() = "render.light_sampling=lights";
    EXPECT_TRUE(equal_within_noise(both, render(device(), files.load(kAllFeatures, settings))));
}

TEST_P(Agreement, TooLittleMemoryIsRefusedWithTheLargestParts) {
    const std::unique_ptr<Device> small = GetParam() == "cpu" ? open_cpu_device({}) : open_cuda_device(0);
    small->limit_memory(20'000'000);
    try {
        const Renderer renderer(*small, pack(files.load("scenes/spheres.toml")));
        FAIL() << "it was accepted";
    } catch (const Error& error) {
        for (const char* part :
             {"this render needs", "20.0 MB is free", "the 1280 x 720 film", "texture 'oak'", "Lower --size"})
            EXPECT_TRUE(contains(error.what(), part));
    }
}

TEST(GpuMemory, BeyondSceneAndFilmIsUnderTwoGigabytesAtAnySampleCount) {
    if (gpu() == nullptr) GTEST_SKIP() << "no GPU";
    // This scene needs every array of the pool. The camera looks away, which makes the samples cheap.
    const PackedScene packed =
        pack(Scratch().load(kAllFeatures, {"render.size=1920,1080", "camera.target=0,9,9", "render.guiding=off"}));
    // The driver keeps what it takes for the threads' stacks.
    Renderer first(*gpu(), packed);
    add_samples(first, {0, 1});
    std::vector<size_t> allocated;
    for (const uint32_t samples : {16, 16384}) {
        const std::unique_ptr<Device> device = open_cuda_device(0);
        Renderer renderer(*device, packed);
        const size_t scene_and_film = device->bytes_in_use();
        const size_t free_before = device->free_bytes();
        add_samples(renderer, {0, samples});
        allocated.push_back(device->peak_bytes() - scene_and_film);
        const size_t taken = free_before - device->free_bytes();
        std::cout << samples << " samples: " << allocated.back() << " bytes allocated; free memory fell by " << taken
                  << "\n";
        EXPECT_LE(taken, 2'000'000'000U);
    }
    EXPECT_EQ(allocated[0], allocated[1]);
}

TEST(CudaProblems, SayWhatToDo) {
    CudaFacts facts{0, 13000, "NVIDIA T4", 75, "90-real", "some error"};
    EXPECT_TRUE(
        contains(explain(CudaProblem::driver_missing_or_old, facts), "no NVIDIA driver is loaded: install one"));
    facts.driver_version = 12040;
    for (const char* part : {"NVIDIA T4", "supports CUDA 12.4", "built with CUDA 13.0", "update the driver"}) {
        EXPECT_TRUE(contains(explain(CudaProblem::driver_missing_or_old, facts), part));
    }
    EXPECT_TRUE(contains(explain(CudaProblem::no_device, facts), "CUDA_VISIBLE_DEVICES"));
    EXPECT_TRUE(contains(explain(CudaProblem::no_code_for_device, facts), "-DCMAKE_CUDA_ARCHITECTURES=75"));
    EXPECT_TRUE(contains(explain(CudaProblem::other, facts), "some error"));
    facts.compute_capability = 61;
    EXPECT_TRUE(contains(explain(CudaProblem::no_code_for_device, facts), "6.1, and blitray needs 7.0 or more"));
}

}  // namespace
}  // namespace blitray::testing
