// Light adds up: seeded random scenes over all features give the same picture however light is found, and whichever
// mask shades them, and give back no more light than they get. BLITRAY_RANDOM_SCENES says how many to try.
#include "formats/ply.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(MixedScenes);

// In a furnace, an even white sky is the only light, and what only reflects casts its shadow.
class RandomScene {
public:
    RandomScene(uint32_t seed, bool is_furnace)
        : random_(seed),
          is_furnace_(is_furnace),
          richness_(seed % 4),
          has_graphs_(seed % 12 >= 9),
          has_effects_(seed % 24 == 23 || seed % 24 == 15) {
        text =
            "texture.checks = { pattern = 'checker', cells = 3, color1 = 0.3 }\n"
            "texture.blobs = { pattern = 'noise', cells = 2 }\n"
            "texture.tilt = { pattern = 'noise', cells = 2, color1 = [0.3, 0.4, 1], color2 = [0.7, 0.7, 1] }\n"
            "texture.clouds = { node = 'noise', scale = 2, output = 'color' }\n"
            "texture.cells = { node = 'voronoi', scale = 2, normalize = true }\n"
            "camera = { position = [0.3, 2, 4], target = [0, 0.4, 0], fov = 30 }\n";
        text += fmt::format(
            "render = {{ size = [4, 4], shutter = 1, bounces = {}, light_selection = '{}', roughen = {} }}\n",
            pick({"1", "2", "3", "5"}), pick({"tree", "tree", "power"}), pick({"0", "0", "0.3"}));
        text += is_furnace ? "environment.color = 1\n" : fmt::format("environment = {{ {} }}\n", sky());
        if (richness_ == 3 && one_in(3))
            text += "fog = { scattering = 0.08, absorption = 0.02, anisotropy = 0.3, radius = 5 }\n";
        add("shape = 'quad', size = 7", "specular = 0, color = " + color());
        // The camera looks through the back of this one.
        if (one_in(3))
            add("shape = 'quad', size = 1.5, position = [0.3, 1.8, 3.5], rotate = [-90, 0, 0]",
                "specular = 0, hide_back = true");
        if (richness_ >= 2 && one_in(2)) add_surface("shape = 'quad', size = 4, position = [0, 2.2, 0]", true);
        for (int i = 0; i < 3; ++i)
            add_surface(shape({number(-1.2f, 1.2f), number(0.6f, 1), number(-1, 1)}, 0.5f),
                        richness_ >= 2 && one_in(2));
        for (int i = 0; i < 2 && !is_furnace; ++i) add_light(i);
        if (has_effects_) add_effects();
        text += "collider = [\n" + colliders_ + "]\n";
    }

    std::string text;

private:
    bool one_in(uint32_t count) { return random_.bits() % count == 0; }
    float number(float low, float high) { return blend(low, high, random_.number()); }
    std::string pick(std::initializer_list<std::string> choices) {
        return choices.begin()[random_.bits() % choices.size()];
    }
    static std::string list(vec3 v) { return fmt::format("[{:.2f}, {:.2f}, {:.2f}]", v.x, v.y, v.z); }
    std::string color() {
        if (has_graphs_ && !is_furnace_ && one_in(2)) return "'clouds'";
        return is_furnace_ ? "1" : pick({list(0.6f + 0.35f * random_.in_cube()), "0.8", "'checks'"});
    }
    std::string sometimes(uint32_t count, const std::string& keys) { return one_in(count) ? ", " + keys : ""; }

    std::string sky() {
        if (has_graphs_ && one_in(3)) return "graph = 'clouds'";
        return pick({"type = 'none'", "type = 'none'", "color = 0.3", "type = 'studio', strength = 0.5",
                     "sun_angle = 30, sun_elevation = 50, strength = 0.3"});
    }

    std::string shape(vec3 position, float size) {
        const std::string flat = pick({"shape = 'quad', size = 2", "shape = 'disk'"});
        is_closed_ = richness_ > 0 && !one_in(3);
        const std::string kind = is_closed_ ? pick({"shape = 'sphere'", "shape = 'box', size = 1.3",
                                                    "shape = 'cylinder', height = 1.2, radius = 0.8",
                                                    "shape = 'mesh', file = 'ball.ply', smooth = true"})
                                            : flat;
        const vec3 scale = size * (one_in(3) ? vec3(1, 0.7f, -0.9f) : vec3(1));
        return fmt::format("{}, position = {}, scale = {}, rotate = {}", kind, list(position), list(scale),
                           list(180.0f * random_.in_cube()));
    }

    std::string opaque() {
        std::string keys = richness_ == 0 ? "specular = 0"
                                          : pick({"specular = 0", "roughness = 0.4", "metallic = 1, roughness = 0.5",
                                                  "metallic = 1, roughness = 0",
                                                  "roughness = { texture = 'checks', factor = 0.8 }, metallic = 0.5"});
        if (richness_ > 0)
            keys += sometimes(4, std::string("normal = 'tilt'") + (has_graphs_ ? ", diffuse_keeps_normal = true" : ""));
        if (richness_ == 3)
            keys += ", " + pick({"coat = 1, coat_roughness = 0.4", "coat = 0.5", "sheen = 0.5", "anisotropy = 0.6",
                                 "iridescence = 1", "bump = { texture = 'blobs', factor = 0.1 }, bump_shadowing = true",
                                 "black_back = true",
                                 is_closed_ ? "subsurface = 1, subsurface_radius = 0.3" : "unlit = false"});
        return keys;
    }

    std::string clear() {
        const std::string medium = "scattering = 1.5, absorption = [0.5, 0.2, 0], priority = " + pick({"0", "1"});
        std::string sheet =
            pick({"transmission = 1, thin = true, roughness = 0", "transmission = 0.6, thin = true, roughness = 0",
                  "transmission = 1, thin = true, roughness = 0.5",
                  "transmission = 1, thin = true, roughness = { texture = 'blobs', factor = 0.001 }, normal = 'tilt'",
                  "diffuse_transmission = 0.5"});
        if (!is_closed_ || one_in(3)) return sheet;
        return pick({"transmission = 1, roughness = 0", "transmission = 1, roughness = 0.5",
                     "transmission = 1, roughness = 0, dispersion = 1", "transmission = 1, roughness = 0.5, " + medium,
                     "boundary = true, " + medium, sheet + ", holds_medium = true, " + medium});
    }

    void add_surface(std::string keys, bool is_clear) {
        std::string material = (is_clear ? clear() : opaque()) + ", color = " + color();
        if (has_graphs_ && !(is_clear && is_closed_) && one_in(2)) {
            text += fmt::format("material.a{0} = {{ {1} }}\nmaterial.b{0} = {{ {2} }}\n", count_, material,
                                pick({"alpha = 0", "alpha = 'cells'", "metallic = 1, roughness = 'cells'"}));
            material = fmt::format("first = 'a{0}', second = 'b{0}', mix = 'clouds'", count_);
        }
        const std::string alpha =
            is_clear && is_closed_ ? "" : sometimes(5, pick({"alpha = 0.5", "alpha = 'checks', alpha_mode = 'mask'"}));
        if (richness_ >= 2 && (is_clear || !is_furnace_)) keys += sometimes(2, "casts_shadow = false");
        if (richness_ == 3 && !is_furnace_)
            keys += sometimes(5, pick({"camera_visible = false", "holdout = true", "camera_only = true"}));
        add(keys, material + alpha + sometimes(4, "hide_back = true"));
        is_closed_ = false;
    }

    // Emitters keep away from other surfaces, where light samples alone would have no finite variance.
    void add_light(int index) {
        const vec3 position(index == 0 ? -1.2f : 1.2f, 3.6f, number(-1, 1));
        if (has_graphs_ && index == 0) {
            text += fmt::format(
                "light.lamp = {{ position = {}, target = [0, 0, 0], {} }}\n", list(position),
                pick({"type = 'area', size = [2, 1]", "type = 'area', shape = 'disk', size = 2, spread = 60",
                      "radius = 0.7", "type = 'spot', radius = 0.7, soft_falloff = true"}));
            return;
        }
        if (index == 1 && one_in(2)) {
            text += fmt::format(
                "light.other = {{ position = {}, direction = [0, -1, 0.1], {} }}\n", list(position),
                pick({"type = 'point'", "type = 'spot', falloff = 'smooth'", "type = 'sun', intensity = 1, angle = 0",
                      "type = 'sun', intensity = 1, angle = 25"}));
            return;
        }
        std::string material =
            "color = 0, specular = 0, emission_strength = 6, emission = " + (richness_ > 0 ? color() : "1");
        material += sometimes(2, "emit_both_sides = true");
        if (richness_ > 0) material += sometimes(4, "alpha = 0.6");
        if (richness_ == 3)
            material += sometimes(3, pick({"coat = 1", "transmission = 1, thin = true, roughness = 0"}));
        add(shape(position, 1) + (richness_ >= 2 ? sometimes(3, "casts_shadow = false") : ""), material);
    }

    void add_effects() {
        add("shape = 'mesh', file = 'assets/tuft.ply', position = [0.4, 0.5, 1], curve_profile = " +
                pick({"'round'", "'flat'", "'ribbon'", "'tube'"}),
            "color = " + color() + sometimes(2, "hair = true"));
        text += "texture.puff.file = 'assets/cloud.vol'\n";
        const std::string place = shape({number(-1, 1), 0.8f, 0.5f}, 0.6f);
        add(place, is_closed_ ? "boundary = true, scattering = [4, 6, 8], density = " + pick({"'puff'", "'cells'"}) +
                                    (is_furnace_ ? "" : sometimes(2, "volume_emission = 'puff'"))
                              : "specular = 0");
        is_closed_ = false;
    }

    void add(std::string keys, const std::string& material) {
        if (has_effects_ && count_ > 2)
            keys +=
                sometimes(2, "keyframes = [{ frame = -1, rotate = [0, 0, 0] }, { frame = 1, rotate = [0, 90, 0] }]");
        text += fmt::format("material.m{} = {{ {} }}\n", ++count_, material);
        colliders_ += fmt::format("  {{ {}, material = 'm{}' }},\n", keys, count_);
    }

    Random random_;
    bool is_furnace_;
    uint32_t richness_;       // from matte surfaces alone to everything
    bool has_graphs_;         // and mixes, and lamps with a size
    bool has_effects_;        // curves, volumes and motion
    bool is_closed_ = false;  // the last shape
    int count_ = 0;
    std::string colliders_;
};

struct Estimate {
    double mean = 0;
    double variance = 0;
};

// After its first lessons, whether or not it would pay.
void render_guided(Renderer& renderer, uint32_t samples) {
    Guide guide(renderer.device());
    PhotonMaps none(renderer.device());
    RenderView view = renderer.view();
    guide.prepare(view, none, LessonSchedule(renderer.device()).first_lesson(view.settings, renderer.size()), {});
    view.guide = guide.view();
    renderer.device().render(view, {0, samples}, {});
}

// Of each row, and last of the whole picture.
std::vector<Estimate> estimates(Device& device, const PackedScene& packed, uint32_t samples, bool is_guided = false) {
    Renderer renderer(device, packed);
    if (is_guided) {
        render_guided(renderer, samples);
    } else {
        renderer.render_pass({0, samples});
    }
    const Picture picture = renderer.picture();
    std::vector<Estimate> sums(picture.height + 1);
    for (size_t i = 0; i < picture.pixels.size(); ++i) {
        EXPECT_EQ(picture.pixels[i].nonfinite, 0U);
        for (const auto& [sum, count] : {std::pair(&sums[i / picture.width], 4.0), std::pair(&sums.back(), 16.0)})
            *sum = {sum->mean + luminance(picture.pixels[i].color) / count,
                    sum->variance + picture.pixels[i].variance / (count * count)};
    }
    return sums;
}

// Among many comparisons some are far out by chance, so one that fails is made again with more samples.
::testing::AssertionResult agree(Device& device, const PackedScene& a, const PackedScene& b, bool guides_b = false) {
    std::string report;
    for (const uint32_t samples : {4096U, 65536U}) {
        report.clear();
        const std::vector<Estimate> first = estimates(device, a, samples);
        const std::vector<Estimate> second = estimates(device, b, samples, guides_b);
        for (size_t i = 0; i < first.size(); ++i) {
            const double noise = std::sqrt(first[i].variance + second[i].variance) + 1e-4 * first[i].mean + 1e-6;
            if (std::abs(first[i].mean - second[i].mean) > (samples == 4096 ? 3 : 4.5) * noise)
                report += fmt::format("row {}: {:.5f} and {:.5f}, with a noise of {:.5f}\n", i, first[i].mean,
                                      second[i].mean, noise);
        }
        if (report.empty()) return ::testing::AssertionSuccess();
    }
    return ::testing::AssertionFailure() << report;
}

uint32_t scene_count() {
    const char* given = getenv("BLITRAY_RANDOM_SCENES");
    return given != nullptr ? std::stoul(given) : 48;
}

TEST_P(MixedScenes, AgreeHoweverLightIsFoundAndShaded) {
    files.write("ball.ply", encode_ply(sphere_mesh(1)));
    for (uint32_t seed = 0; seed < scene_count(); ++seed) {
        const std::string text = RandomScene(seed, false).text;
        const PackedScene both = pack(files.scene(text));
        for (const std::string way : {"lights", "bsdf"}) {
            const PackedScene alone = pack(files.scene(text, {"render.light_sampling=" + way, "render.seed=1"}));
            EXPECT_TRUE(agree(device(), both, alone)) << "scene " << seed << ", by " << way << "\n" << text;
        }
        // Fog needs full shading everywhere, even if there is none.
        PackedScene promoted = pack(files.scene(text, {"render.seed=2"}));
        if (seed % 8 == 0) promoted.constants.common_features |= kGloss;
        if (seed % 8 != 0) promoted.constants.features |= kFog;
        EXPECT_TRUE(agree(device(), both, promoted)) << "scene " << seed << ", under a larger mask\n" << text;
    }
}

TEST_P(MixedScenes, AgreeWithAndWithoutAGuide) {
    files.write("ball.ply", encode_ply(sphere_mesh(1)));
    for (uint32_t seed = 0; seed < scene_count() / 2; ++seed) {
        const std::string text = RandomScene(seed, false).text;
        const auto packed = [&](const std::string& setting) {
            return pack(files.scene(text, {"render.bounces=6", setting}));
        };
        EXPECT_TRUE(agree(device(), packed("render.guiding=off"), packed("render.seed=1"), true))
            << "scene " << seed << "\n"
            << text;
    }
}

// A cloud that absorbs nothing vanishes in a furnace, if paths that have scattered in it find its rim.
TEST_P(MixedScenes, PathsLeaveAMediumThatOnlyTheCameraSees) {
    constexpr const char* kCloud = R"(
render = { size = [1, 1], spp = 4096, bounces = 100, light_sampling = "bsdf" }
camera = { position = [0, 0, 4], target = [0, 0, 0], fov = 5 }
environment.color = 1
material.cloud = { boundary = true, scattering = 1 }
collider = [{ shape = "sphere", material = "cloud", camera_only = true }])";
    EXPECT_TRUE(near(mean(picture(kCloud)), vec3(1), 0.01f));
}

TEST_P(MixedScenes, AreNoBrighterThanTheirFurnace) {
    files.write("ball.ply", encode_ply(sphere_mesh(1)));
    for (uint32_t seed = 0; seed < scene_count(); ++seed) {
        const std::string text = RandomScene(seed, true).text;
        // The lobes' tables are good to 2%.
        for (const Estimate& row : estimates(device(), pack(files.scene(text)), 1024))
            EXPECT_LT(row.mean, 1.02 + 5 * std::sqrt(row.variance)) << "scene " << seed << "\n" << text;
    }
}

}  // namespace
}  // namespace blitray::testing
