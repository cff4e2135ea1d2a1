// Shading passes, light groups, mattes and packshots, in the files that a compositor gets.
#include <numeric>
#include <sstream>

#include <nlohmann/json.hpp>

#include "film/oidn.h"
#include "formats/images/exr.h"
#include "session/session.h"
#include "tests/support/error_measures.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(Compositing);

constexpr const char* kStill = R"(render = { size = [40, 24], spp = 32, bounces = 8 }
camera = { position = [0, 2, 7], target = [0, 0.8, 0] }
environment.color = [0.2, 0.3, 0.5]
fog = { scattering = 0.03, radius = 6 }
material.glass = { transmission = 1, roughness = 0, color = 1 }
material.paint = { color = [0.8, 0.1, 0.1], coat = 1 }
material.wax = { subsurface = 1, subsurface_radius = 0.2 }
material.lamp = { emission = [4, 3, 1] }
collider = [{ name = "floor", shape = "plane" },
            { name = "left", shape = "sphere", position = [-2, 1, 0], material = "glass" },
            { name = "right", shape = "sphere", position = [2, 1, 0], material = "paint" },
            { name = "candle", shape = "box", position = [0, 0.5, 0], material = "wax" },
            { name = "flame", shape = "sphere", radius = 0.3, position = [0, 1.6, 0], material = "lamp" }]
light = [{ name = "key", type = "area", position = [-3, 4, 2], target = [0, 0, 0], intensity = 30 },
         { name = "sun", type = "sun", direction = [-1, -1, 0], intensity = 1 }]
)";

ExrFile deliver(Device& device, const Scene& scene) {
    Session session(already_open(open_device(*parse_device_choice(device.id()))), Policy::final);
    Warnings warnings([](const Warning& warning) { ADD_FAILURE() << warning.message; });
    session.follow(scene, SceneEdits::everything(), {}, warnings);
    session.schedule(plan_of(scene.render)).run([] { return false; }, [](const SamplingProgress&) {});
    const OutputOptions options = with_settings({}, scene.render);
    const FinishedPicture finished =
        session.finish({scene.render, {}, labels_for(scene, options), {}}, options, warnings);
    EXPECT_TRUE(finished.losses.empty());
    std::ostringstream out;
    write_picture(out, finished, ImageFormat::exr);
    const std::string bytes = out.str();
    return decode_exr_channels({bytes.begin(), bytes.end()}, {});
}

vec3 color_in(const ExrFile& file, const std::string& layer, size_t pixel) {
    const std::string prefix = layer.empty() ? "" : layer + ".";
    return {file.channels.at(prefix + "R")[pixel], file.channels.at(prefix + "G")[pixel],
            file.channels.at(prefix + "B")[pixel]};
}

vec3 mean_of(const ExrFile& file, const std::string& layer) {
    const size_t count = file.channels.at("R").size();
    vec3 sum(0);
    for (size_t i = 0; i < count; ++i) sum += color_in(file, layer, i);
    return sum / static_cast<float>(count);
}

const std::vector<std::string> kPasses = {"emission", "diffuse", "glossy", "transmission", "volume"};
const std::vector<std::string> kGroups = {"light_environment", "light_key", "light_sun", "light_emitters"};

TEST_P(Compositing, PassesAndGroupsEachSumToThePicture) {
    for (const char* setting :
         {"render.seed=1", "render.clamp=1", "collider.floor.shadow_catcher=true", "render.backdrop=transparent"}) {
        const ExrFile file = deliver(
            device(),
            files.scene(kStill, {setting, "render.layers=emission,diffuse,glossy,transmission,volume,light_groups"}));
        for (const std::vector<std::string>& set : {kPasses, kGroups}) {
            for (const std::string& layer : set) EXPECT_GT(max_component(mean_of(file, layer)), 1e-3f) << layer;
            for (size_t i = 0; i < file.channels.at("R").size(); ++i) {
                vec3 sum(0);
                for (const std::string& layer : set) sum += color_in(file, layer, i);
                ASSERT_TRUE(near(sum, color_in(file, "", i), 1e-4f)) << setting << ", " << set[0];
            }
        }
    }
}

TEST_P(Compositing, AGroupIsThePictureOfItsLightAlone) {
    const ExrFile all = deliver(device(), files.scene(kStill, {"render.layers=light_groups", "render.spp=256"}));
    const std::string off[] = {"environment.strength=0", "light.key.intensity=0", "light.sun.intensity=0",
                               "material.lamp.emission=0"};
    for (size_t i = 0; i < kGroups.size(); ++i) {
        const Picture alone = picture(kStill, {"render.spp=256", off[(i + 1) % 4], off[(i + 2) % 4], off[(i + 3) % 4]});
        EXPECT_TRUE(near(mean_of(all, kGroups[i]), mean(alone), 0.05f)) << kGroups[i];
    }
}

TEST_P(Compositing, AFloorUnderAnEvenSkyHasItsLightInThePassOfItsKind) {
    const std::pair<const char*, const char*> kinds[] = {
        {"color = 0.5, specular = 0", "diffuse"},
        {"color = 1, metallic = 1, roughness = 0.3", "glossy"},
        {"color = 0.5, transmission = 1, roughness = 0, thin = true, ior = 1", "transmission"},
        {"color = 0, specular = 0, emission = 0.5", "emission"}};
    for (const auto& [keys, pass] : kinds) {
        const ExrFile file = deliver(
            device(),
            files.scene(fmt::format(
                R"(render = {{ size = [8, 8], spp = 256, layers = ["emission", "diffuse", "glossy", "transmission", "volume"] }}
camera = {{ position = [0, 1, 0], target = [0, 0, 0], up = [0, 0, 1] }}
environment.color = 1
material.floor = {{ {} }}
collider = [{{ shape = "plane", material = "floor" }}])",
                keys)));
        for (const std::string& each : kPasses)
            EXPECT_NEAR(mean_of(file, each).x, each != pass ? 0 : (each == "glossy" ? 1 : 0.5f), 0.01f)
                << keys << ": " << each;
    }
}

// As the specification of Cryptomatte 1.2 has it.
std::vector<float> matte_of(const ExrFile& file, const std::string& layer, const std::string& name) {
    std::map<std::string, std::string> notes(file.notes.begin(), file.notes.end());
    const auto entry = std::ranges::find_if(notes, [&](const auto& note) {
        return note.first.starts_with("cryptomatte/") && note.first.ends_with("/name") && note.second == layer;
    });
    const std::string key = entry->first.substr(0, entry->first.rfind('/'));
    EXPECT_EQ(notes[key + "/hash"] + " " + notes[key + "/conversion"], "MurmurHash3_32 uint32_to_float32");
    const std::string hex = nlohmann::json::parse(notes[key + "/manifest"]).at(name);
    const auto id = bit_cast<float>(static_cast<uint32_t>(std::stoul(hex, nullptr, 16)));
    std::vector<float> matte(file.channels.at("R").size());
    for (int rank = 0;; ++rank) {
        const std::string stem = fmt::format("{}{:02}.", layer, rank / 2);
        if (!file.channels.contains(stem + "R")) return matte;
        for (size_t i = 0; i < matte.size(); ++i)
            matte[i] +=
                file.channels.at(stem + "RB"[rank % 2])[i] == id ? file.channels.at(stem + "GA"[rank % 2])[i] : 0;
    }
}

TEST_P(Compositing, CryptomatteHasEachObjectsCoverage) {
    // Seen from above, a square metre is 10 x 10 pixels.
    const ExrFile file =
        deliver(device(), files.scene(R"(render = { size = [40, 40], spp = 64, layers = "cryptomatte", half = true }
camera = { type = "orthographic", view_size = 4, position = [0, 5, 0], target = [0, 0, 0], up = [0, 0, -1] }
material = { red = { color = [1, 0, 0] }, veil = { alpha = 0.25 } }
collider = [{ name = "bunny", shape = "disk", radius = 0.7, position = [-1, 0, -1], material = "red" },
            { name = "равнина", shape = "quad", size = [1, 0.55], position = [1, 0, -1], rotate = [0, 20, 0], material = "red" },
            { name = "veil", shape = "quad", position = [0, 0, 1], material = "veil" }])"));
    const auto area = [&](const char* layer, const char* name) {
        const std::vector<float> matte = matte_of(file, layer, name);
        return std::accumulate(matte.begin(), matte.end(), 0.0f) / 100;
    };
    EXPECT_NEAR(area("CryptoObject", "bunny"), kPi * 0.49f, 0.01f);
    EXPECT_NEAR(area("CryptoObject", "равнина"), 0.55f, 0.01f);
    EXPECT_NEAR(area("CryptoObject", "veil"), 0.25f, 0.02f);
    EXPECT_NEAR(area("CryptoMaterial", "red"), kPi * 0.49f + 0.55f, 0.02f);
    EXPECT_EQ(matte_of(file, "CryptoObject", "bunny")[10 * 40 + 10], 1);
    EXPECT_EQ(file.channels.at("CryptoObject00.R")[10 * 40 + 10], bit_cast<float>(0x13851a76U))
        << "the specification's example";
}

constexpr const char* kPackshot = R"(render = { size = [48, 48], spp = 16, backdrop = "transparent" }
camera = { position = [0, 2.5, 5], target = [0, 0.7, 0] }
environment.color = 1
material.ball = {}
collider = [{ shape = "sphere", position = [0, 1, 0], material = "ball" }, { name = "floor", shape = "plane", shadow_catcher = true }]
)";

TEST_P(Compositing, AShadowFadesBeforeTheEdge) {
    const Picture plain = picture(kPackshot);
    const Picture faded = picture(kPackshot, {"render.shadow_fade=0.15"});
    float before = 0;
    for (uint32_t x = 0; x < 48; ++x) {
        before = max(before, pixel(plain, x, 47).w);
        EXPECT_LT(pixel(faded, x, 47).w, 0.01f);
    }
    EXPECT_GT(before, 0.1f);
    EXPECT_NEAR(pixel(faded, 24, 36).w, pixel(plain, 24, 36).w, 1e-3f);
}

TEST_P(Compositing, ACatcherUnderAnEvenSkyAndALampSamplesBothAlike) {
    const std::string text = std::string(kPackshot) + "light = [{ position = [0, 5, 0] }]";
    EXPECT_EQ(pack(files.scene(text)).constants.environment.probability, 0.5f);
    EXPECT_LT(pack(files.scene(text, {"collider.floor.shadow_catcher=false"})).constants.environment.probability, 0.2f);
}

TEST_P(Compositing, ClearGlassLetsTheBackdropThrough) {
    std::vector<std::string> settings = {"material.ball.transmission=1", "material.ball.roughness=0",
                                         "material.ball.color=1", "collider.floor.visible=false", "render.spp=512"};
    EXPECT_EQ(pixel(picture(kPackshot, settings), 24, 20).w, 1);
    settings.emplace_back("render.clear_glass=true");
    EXPECT_NEAR(pixel(picture(kPackshot, settings), 24, 20).w, 0.04f, 0.02f) << "what its front reflects";
}

TEST_P(Compositing, ACaughtShadowIsDenoised) {
    const ExrFile truth = deliver(device(), files.scene(kPackshot, {"render.spp=1024", "render.seed=1"}));
    const auto error = [&](const std::vector<std::string>& settings) {
        const std::vector<float> alpha = deliver(device(), files.scene(kPackshot, settings)).channels.at("A");
        double sum = 0;
        for (size_t i = size_t{38} * 48; i < alpha.size(); ++i) sum += square(alpha[i] - truth.channels.at("A")[i]);
        return sum;
    };
    const double noisy = error({"render.spp=4"});
    EXPECT_LT(error({"render.spp=4", "render.denoiser=wavelet"}), 0.3 * noisy);
    if (why_no_oidn().empty()) {
        EXPECT_LT(error({"render.spp=4", "render.denoiser=oidn"}), 0.3 * noisy);
    }
}

TEST_P(Compositing, TheViewportsFilterReusesEarlierFrames) {
    const std::vector<std::string> settings = {"render.size=[64, 64]", "render.spp=256", "render.seed=1"};
    const PackedScene packed = pack(files.load("scenes/cornell-box.toml", settings));
    const Picture truth = render(device(), files.load("scenes/cornell-box.toml", settings));
    const auto error_after = [&](uint32_t frames) {
        Renderer renderer(device(), packed);
        Picture last;
        for (uint32_t left = frames; left-- > 0;) {
            Camera camera = packed.camera;
            camera.position.x += 0.01f * packed.camera.focus * static_cast<float>(left);
            renderer.restart(camera, packed.size);
            renderer.render_pass({1000 + left, 1});
            last = renderer.picture(renderer.denoise(renderer.develop(), 1, Denoiser::wavelet));
        }
        return high_error(last, truth) + relative_difference(last, truth);
    };
    EXPECT_LT(error_after(8), 0.85 * error_after(1));
}

}  // namespace
}  // namespace blitray::testing
