// The CPU's vector instructions and its tracer in lanes change no bit of a picture.
#include <fmt/ranges.h>

#include "pack/scene_packer.h"
#include "tests/support/rays.h"

namespace blitray::testing {
namespace {

// Each key takes a few values, among them those at which the code branches.
class RandomScenes {
public:
    RandomScenes(Scratch& files, uint32_t seed) : files_(files), random_(seed) {
        write_noise("grey.png", 7, 5, kTexelsGrey8, 1);
        write_noise("color.png", 64, 19, kTexelsRgba8, 1);
        write_noise("deep.png", 9, 16, kTexelsRgba16, 1);
        write_noise("bright.pfm", 24, 12, kTexelsRgba32f, 3);
    }

    Scene next() {
        const bool is_matte = chance(0.3f);
        std::string text = settings() + environment();
        for (int i = 0; i < kTextures; ++i) text += texture(i);
        for (int i = 0; i < kMaterials; ++i) text += material(i, is_matte);
        text += lights(is_matte) + shapes(is_matte);
        Scene scene = files_.scene(text);
        const auto shared = mesh();
        for (int i = 0; i < 5; ++i) {
            const auto index = find_item(scene, Section::material, fmt::format("m{}", i)).value().index;
            Node& node = add_mesh(scene, i < 2 ? shared : mesh(), index);
            node.position = 1.2f * random_.in_cube();
            node.rotate = 180.0f * random_.in_cube();
            node.scale = (0.7f + 0.3f * random_.in_cube()) * (i % 2 == 0 ? 1.0f : -1.0f);
        }
        return scene;
    }

private:
    static constexpr int kTextures = 4;
    static constexpr int kMaterials = 7;

    bool chance(float probability) { return random_.number() < probability; }
    std::string one_of(std::initializer_list<const char*> texts) {
        return texts.begin()[random_.bits() % texts.size()];
    }
    std::string point(float reach) {
        return fmt::format("{}", std::bit_cast<std::array<float, 3>>(reach * random_.in_cube()));
    }

    // One line for each key.
    std::string keys(std::initializer_list<std::pair<const char*, std::initializer_list<const char*>>> choices) {
        std::string text;
        for (const auto& [key, values] : choices) {
            if (const std::string value = one_of(values); !value.empty()) text += fmt::format("{} = {}\n", key, value);
        }
        return text;
    }

    void write_noise(const char* name, uint32_t width, uint32_t height, uint32_t format, float peak) {
        Image image(width, height, format);
        image.has_alpha = format == kTexelsRgba8;
        for (size_t i = 0; i < image.texel_count(); ++i)
            image.set(i, peak * vec4{random_.point(), 1, random_.number()});
        files_.write_image(name, image);
    }

    std::string settings() {
        const std::string lens = one_of({"", "", ", aperture = 0.1, focus = 3", ", projection = 'orthographic'",
                                         ", projection = 'equirectangular'"});
        const uint32_t seed = random_.bits() % 1000;
        return fmt::format("camera = {{ position = [0, 0.5, 4], target = [0, 0, 0]{} }}\n[render]\nseed = {}\n", lens,
                           seed) +
               keys({{"size", {"[25, 18]"}},
                     {"filter", {"'box'", "'tent'", "'gaussian'"}},
                     {"bounces", {"1", "4", "12"}},
                     {"backdrop", {"", "", "'color'", "'transparent'"}},
                     {"clamp", {"", "0.5"}},
                     {"roughen", {"", "0.4"}},
                     {"mipmaps", {"", "", "false"}},
                     {"light_sampling", {"", "", "'lights'", "'bsdf'"}},
                     {"light_selection", {"", "'power'"}},
                     {"roulette", {"", "'linear'"}},
                     {"roulette_start", {"1", "3", "9"}}});
    }

    std::string environment() {
        return "[environment]\nrotate = 40\n" +
               one_of({"type = 'none'\n", "color = 0.5\n", "file = 'bright.pfm'\n", "file = 'color.png'\n"});
    }

    std::string texture(int index) {
        const std::string source = one_of({"file = 'grey.png'", "file = 'color.png'", "file = 'color.png'",
                                           "file = 'deep.png'", "file = 'bright.pfm'", "pattern = 'noise'"});
        return fmt::format("[texture.t{}]\n{}\n", index, source) + keys({{"wrap_u", {"", "'clamp'", "'mirror'"}},
                                                                         {"wrap_v", {"", "'clamp'", "'mirror'"}},
                                                                         {"color_space", {"", "'srgb'", "'linear'"}},
                                                                         {"filter", {"", "", "'nearest'"}},
                                                                         {"uv_set", {"", "", "1"}},
                                                                         {"scale", {"", "[9, 2]"}},
                                                                         {"rotate", {"", "25"}}});
    }

    std::string material(int index, bool is_matte) {
        const std::string text =
            fmt::format("[material.m{}]\n", index) + keys({{"color", {"[0.9, 0.6, 0.3]", "'t0'", "'t1'", "0", "1"}},
                                                           {"hide_back", {"", "", "true"}},
                                                           {"alpha", {"", "", "", "", "0.6", "'t2'"}}});
        if (chance(0.05f))
            return text + one_of({"coat = 1\n", "transmission = 1\n", "boundary = true\nscattering = 1\n"});
        if (is_matte) return text + "specular = 0\n";
        return text +
               keys({{"specular", {"", "0", "0.4"}},
                     {"specular_color", {"", "[40, 1, 0]"}},
                     {"ior", {"", "1", "6"}},
                     {"roughness", {"0", "0.02", "0.3", "1", "'t2'", "{ texture = 't3', channel = 'g' }"}},
                     {"metallic",
                      {"", "", "0.5", "1", "{ texture = 't3', channel = 'b' }", "{ texture = 't1', channel = 'a' }"}},
                     {"normal", {"", "'t1'"}},
                     {"normal_scale", {"", "0.3"}}});
    }

    std::string lights(bool is_matte) {
        std::string text =
            "[material.lamp]\nspecular = 0\nemission = 6\n[material.faint]\nspecular = 0\nemission = 0.02\n" +
            keys({{"emit_both_sides", {"", "true"}}});
        for (uint32_t count = random_.bits() % 4; count > 0; --count) {
            text += fmt::format("[[light]]\nposition = {}\n", point(2));
            text += fmt::format("direction = {}\n", point(1));
            text += one_of({"", "type = 'spot'\n", "type = 'sun'\nangle = 0\n", "type = 'sun'\nangle = 40\n"});
        }
        for (uint32_t count = random_.bits() % 6; count > 0; --count) {
            text += is_matte ? shape({"'quad'", "'disk'"}) : shape({"'quad'", "'quad'", "'disk'", "'sphere'"});
            text += keys({{"material", {"'lamp'", "'faint'"}}});
        }
        if (chance(0.3f)) {
            files_.write("lamp.obj", "v -1 2 0\nv 1 2 -1\nv 0 1.5 1\nf 1 2 3\n");
            text += "[[collider]]\nshape = 'mesh'\nfile = 'lamp.obj'\nmaterial = 'lamp'\n";
        }
        return text;
    }

    std::string shape(std::initializer_list<const char*> kinds) {
        const std::string place = fmt::format("[[collider]]\nposition = {}\n", point(2));
        const std::string turn = fmt::format("rotate = {}\n", point(180));
        return place + turn + keys({{"shape", kinds}, {"scale", {"0.4", "[0.9, 0.4, 1.5]"}}});
    }

    std::string shapes(bool is_matte) {
        std::string text =
            chance(0.5f) ? "[[collider]]\nshape = 'plane'\nposition = [0, -2, 0]\nmaterial = 'm5'\n" : "";
        for (uint32_t count = random_.bits() % 3; count > 0; --count)
            text += shape({"'sphere'", "'box'", "'cylinder'", "'quad'", "'disk'"}) + "material = 'm6'\n";
        if (!is_matte && chance(0.1f))
            text += shape({"'quad'"}) + one_of({"shadow_catcher = true\n", "casts_shadow = false\n"});
        return text;
    }

    std::shared_ptr<const Mesh> mesh() {
        Mesh result = chance(0.5f) ? sphere_mesh(2) : triangle_soup(random_, 200);
        const auto fill = [&](auto& values, float probability, auto value) {
            if (!chance(probability)) return;
            for (const vec3 position : result.positions) values.push_back(value(position));
        };
        fill(result.normals, 0.7f,
             [&](vec3 p) { return chance(0.05f) ? vec3(0) : unit(p + 0.5f * random_.in_cube()); });
        fill(result.uvs, 0.8f, [&](vec3 p) { return vec2(p) + 0.1f * random_.point(); });
        fill(result.second_uvs, 0.2f, [&](vec3 p) { return vec2(p.z, p.x); });
        fill(result.tangents, 0.3f, [&](vec3 p) { return vec4(random_.direction(), p.x > 0 ? 1 : -1); });
        fill(result.colors, 0.1f, [&](vec3 p) { return vec4(glm::clamp(p + 0.7f, 0.0f, 1.0f), 1); });
        return std::make_shared<Mesh>(std::move(result));
    }

    Scratch& files_;
    Random random_;
};

::testing::AssertionResult renders_alike(Device& device, const PackedScene& packed, SampleRange samples) {
    Renderer own(cpu(), packed), other(device, packed);
    const uint64_t own_rays = own.render_pass(samples).rays;
    const uint64_t other_rays = other.render_pass(samples).rays;
    if (own_rays == other_rays && identical(own.picture(), other.picture())) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << device.description() << ": " << own_rays << " and " << other_rays
                                         << " rays, and pictures that differ by "
                                         << relative_difference(own.picture(), other.picture());
}

TEST(CpuVectors, GiveTheSameBitsInRandomScenes) {
    if (other_cpus().empty()) GTEST_SKIP() << "no AVX2";
    Scratch files;
    RandomScenes scenes(files, 1);
    for (uint32_t i = 0; i < 100; ++i) {
        const PackedScene packed = pack(scenes.next());
        for (const auto& other : other_cpus())
            ASSERT_TRUE(renders_alike(*other, packed, {i % 3 * 70001, 3})) << "scene " << i;
    }
}

// Edits leave vacant entries in the arrays, which idle lanes must not read.
TEST(CpuVectors, GiveTheSameBitsAfterEdits) {
    if (other_cpus().empty()) GTEST_SKIP() << "no AVX2";
    Scratch files;
    RandomScenes scenes(files, 3);
    Warnings warnings;
    ScenePacker packer;
    for (uint32_t i = 0; i < 40; ++i) {
        packer.update(scenes.next(), warnings);
        for (const auto& other : other_cpus())
            ASSERT_TRUE(renders_alike(*other, packer.packed(), {0, 3})) << "scene " << i;
    }
}

TEST(CpuVectors, GiveTheSameBitsAsPortableCode) {
    Scratch files;
    RandomScenes scenes(files, 2);
    const std::unique_ptr<Device> portable = open_cpu_device({.most_vectors = Vectors::portable});
    for (uint32_t i = 0; i < 20; ++i)
        ASSERT_TRUE(renders_alike(*portable, pack(scenes.next()), {0, 3})) << "scene " << i;
}

TEST(CpuVectors, AreLimitedByTheEnvironment) {
    const auto opened_with = [](const char* limit) {
        setenv("BLITRAY_CPU_VECTORS", limit, 1);
        try {
            return open_cpu_device({})->description();
        } catch (const Error& error) {
            return error.cause();
        }
    };
    const char* given = getenv("BLITRAY_CPU_VECTORS");
    const std::string before = given == nullptr ? "" : given;
    EXPECT_TRUE(contains(opened_with("portable"), "portable"));
    EXPECT_FALSE(contains(opened_with("AVX2"), "AVX-512"));
    EXPECT_EQ(opened_with("avx512"), opened_with(""));
    EXPECT_EQ(opened_with("sse"), "BLITRAY_CPU_VECTORS is 'sse', and has to be portable, avx2 or avx512");
    setenv("BLITRAY_CPU_VECTORS", before.c_str(), 1);
}

}  // namespace
}  // namespace blitray::testing
