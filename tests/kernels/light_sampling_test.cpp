#include "kernels/bvh/traversal.h"
#include "kernels/lights/lights.h"
#include "pack/scene_packer.h"
#include "tests/support/chi_square.h"

namespace blitray::testing {
namespace {

// Near a silhouette the density by solid angle has a pole, which the test's quadrature cannot follow.
constexpr float kLeastCosine = 0.25f;

// Compares light samples from the origin with what rays from there find.
class LightsSeen {
public:
    explicit LightsSeen(const Scene& scene) : LightsSeen(pack(scene)) {}
    explicit LightsSeen(PackedScene packed)
        : packed_(std::move(packed)), on_device_(cpu(), packed_), scene_(on_device_.view()) {}

    // As light samples give it: the radiance, and the density of the direction.
    LightSample find(vec3 direction) const {
        const Ray ray{receiver_.position, kFar, direction, 0};
        const Hit hit = traverse<Query::closest_hit, true, PortableNodeTest>(scene_, ray);
        if (!hit.found()) {
            LightSample sky = chosen_with(environment_towards(scene_, direction), scene_.environment.probability);
            if (!scene_.suns.empty() && within_sun(scene_.suns[0], direction))
                sky = {direction, sun_radiance(scene_.suns[0]), cone_pdf(scene_.suns[0].outer_versine)};
            return sky;
        }
        const Collider& collider = scene_.colliders[collider_of(scene_, hit)];
        const Surface surface = hit_surface(scene_, collider, ray, hit);
        if (fabsf(dot(direction, surface.normal)) < kLeastCosine) return {};
        return {direction,
                emitted(scene_, scene_.materials[collider.material], surface, -direction),
                emitter_sample_pdf(scene_, packed_.settings.light_selection, receiver_, collider, hit.primitive,
                                   surface.position, surface.normal),
                false,
                false,
                surface.position};
    }

    ::testing::AssertionResult agree(Cone cone, float pdf_factor = 1) const {
        int mismatches = 0;
        const auto sample = [&](Random& random) -> std::optional<vec3> {
            const LightSample s = sample_lights(scene_, packed_.settings.light_selection, receiver_, random.point(),
                                                [&] { return random.number(); });
            const LightSample found = find(s.direction);
            const bool hidden = !s.distant && length(found.target - s.target) > 1e-3f;
            if (s.pdf == 0 || found.pdf == 0 || hidden) return std::nullopt;
            mismatches += near(s.radiance / s.pdf, found.radiance / found.pdf, 5e-3f) ? 0 : 1;
            return s.direction;
        };
        ::testing::AssertionResult result = chi_square_test(
            sample, [&](vec3 w) { return pdf_factor * find(w).pdf; }, cone);
        // A sample on the border of a texel or triangle may be found on the other side.
        if (mismatches > 100)
            return ::testing::AssertionFailure() << mismatches << " samples do not weigh radiance over pdf";
        return result;
    }

private:
    PackedScene packed_;
    DeviceScene on_device_;
    const SceneView& scene_;
    Receiver receiver_{vec3(0), vec3(0)};
};

struct Emitter {
    const char* name;
    const char* keys;
    float versine;  // of a cone around +Y that holds it
};

std::ostream& operator<<(std::ostream& out, const Emitter& emitter) { return out << emitter.name; }

constexpr const char* kGlow = R"(
texture.clouds = { pattern = "noise", cells = 2, octaves = 1, color1 = 0.3 }
material.glow = { emission = "clouds", emit_both_sides = true }
material.even = { emission = 2, emit_both_sides = true }
)";

using Emitters = ::testing::TestWithParam<Emitter>;
INSTANTIATE_TEST_SUITE_P(
    Each, Emitters,
    ::testing::Values(
        Emitter{"Sphere", "shape = 'sphere', position = [0.2, 2, 0]", 0.25f},
        Emitter{"TinySphere", "shape = 'sphere', radius = 0.002, position = [0, 2, 0]", 1e-6f},
        Emitter{"SphereFromInside", "shape = 'sphere', position = [0.2, 0.4, 0]", 2},
        Emitter{"Ellipsoid", "shape = 'sphere', scale = [1, 0.4, -0.7], position = [0, 2, 0]", 0.2f},
        Emitter{"Quad", "shape = 'quad', size = [2, 1], position = [0.4, 1, 0.2]", 0.6f},
        Emitter{"QuadToOneSide", "shape = 'quad', size = [1, 2], position = [-1, 1, 1.3], scale = [-1, 1, 1]", 0.8f},
        Emitter{"SmallQuad", "shape = 'quad', size = 0.1, position = [0, 1, 0]", 0.004f},
        Emitter{"SkewedQuad", "shape = 'quad', matrix = [[1, 0, 0.6, 0], [0, 1, 0, 1], [0, 0, 1, 0]]", 0.4f},
        Emitter{"Disk", "shape = 'disk', scale = [1, 1, 0.6], position = [0, 1.5, 0]", 0.3f},
        Emitter{"Box", "shape = 'box', size = [1, 0.5, 0.8], position = [0.9, 1.5, 0]", 0.4f},
        Emitter{"Cylinder", "shape = 'cylinder', radius = 0.5, position = [1.1, 1.5, 0]", 0.6f},
        Emitter{"Tube", "shape = 'cylinder', caps = false, position = [0, 0.3, 0]", 2}),
    [](const auto& test) { return test.param.name; });

TEST_P(Emitters, SamplesFollowThePdfAndWeighRadianceOverPdf) {
    for (const char* material : {"glow", "even"}) {
        const std::string text = fmt::format("{}collider = [{{ material = '{}', rotate = [10, 20, 5], {} }}]", kGlow,
                                             material, GetParam().keys);
        EXPECT_TRUE(LightsSeen(Scratch().scene(text)).agree({vec3(0, 1, 0), GetParam().versine})) << material;
    }
}

TEST(LightSampling, TwoTrianglesAreOneLightOnlyIfTheyFormAParallelogram) {
    struct Case {
        vec3 third, fourth;
        LightKind type;
    };
    for (const auto& [third, fourth, type] :
         {Case{{2, 0, 1}, {0, 0, 1}, LightKind::rectangle}, Case{{2.5f, 0, 1}, {0.5f, 0, 1}, LightKind::parallelogram},
          Case{{1.7f, 0, 1}, {0, 0, 1}, LightKind::triangle}, Case{{2, 0, 1}, {0, 0.01f, 1}, LightKind::triangle}}) {
        Scene scene =
            Scratch().scene("environment.type = 'none'\nmaterial.lamp.emission = 3", {"render.light_selection=power"});
        const auto mesh = std::make_shared<Mesh>();
        mesh->positions = {vec3(0), vec3(2, 0, 0), third, fourth};
        mesh->triangles = {{1, 2, 0}, {3, 0, 2}};
        add_mesh(scene, mesh, 0).position = vec3(0.1f, 1, -0.4f);
        Node& mirrored = add_mesh(scene, mesh, 0);
        mirrored.position = vec3(-0.1f, 1.5f, -0.4f);
        mirrored.scale = vec3(-1, 1, 1);
        for (const Light& light : pack(scene).lights) EXPECT_EQ(light.type, type);
        EXPECT_TRUE(LightsSeen(scene).agree({vec3(0, 1, 0), 0.7f})) << static_cast<int>(type);
    }
}

TEST(LightSampling, ManyTrianglesFollowThePdfThroughTheTreeAndByPower) {
    for (const char* selection : {"render.light_selection=tree", "render.light_selection=power"}) {
        Scene scene = Scratch().scene(
            "environment.type = 'none'\nmaterial.dim.emission = 1\nmaterial.bright.emission = 4", {selection});
        const auto ball = std::make_shared<Mesh>(sphere_mesh(1));
        add_mesh(scene, ball, 0).position = vec3(-1, 1.5f, 0);
        Node& mirrored = add_mesh(scene, ball, 1);
        mirrored.position = vec3(1.5f, 2, 0);
        mirrored.scale = vec3(-0.7f, 1, 1.3f);
        add_mesh(scene, std::make_shared<Mesh>(sphere_mesh(0)), 1).position = vec3(0, 2, 2);
        const LightsSeen lights(scene);
        EXPECT_TRUE(lights.agree({vec3(0, 1, 0), 0.7f})) << selection;
        EXPECT_FALSE(lights.agree({vec3(0, 1, 0), 0.7f}, 1.1f)) << "a wrong pdf must fail";
    }
}

TEST(LightSampling, EnvironmentsAndSunsFollowThePdf) {
    Scratch files;
    EXPECT_TRUE(LightsSeen(files.scene("environment.color = [1, 2, 3]")).agree({}));
    EXPECT_TRUE(LightsSeen(files.scene("environment.type = 'studio'")).agree({}));
    EXPECT_TRUE(LightsSeen(files.scene("environment = { file = 'assets/grid.png', rotate = 40 }")).agree({}));
    EXPECT_TRUE(LightsSeen(files.scene("light = [{ type = 'sun', angle = 0.53 }]")).agree({vec3(0.001f, 1, 0), 2e-5f}));
}

TEST(LightSampling, ASkysDimPartsAreLeftToBounceRaysWhereTheyTakePart) {
    // Each texel is an eighth of the sphere, so the mean is 2.
    Image sky(4, 2, kTexelsRgba32f);
    for (size_t i = 0; i < sky.texel_count(); ++i) sky.set(i, vec4(i == 0 ? 9 : 1));
    Scratch files;
    files.write_image("sky.pfm", sky);
    const std::string text =
        "environment.file = 'sky.pfm'\ncollider = [{ name = 'far', shape = 'sphere', radius = 0.1, position = [9, 0, "
        "0] }]";
    const auto bright_over_dim = [&](const std::vector<std::string>& settings) {
        const LightsSeen lights(files.scene(text, settings));
        return lights.find(unit(vec3(-1, sqrtf(2), -1))).pdf / lights.find(unit(vec3(1, -sqrtf(2), 1))).pdf;
    };
    EXPECT_NEAR(bright_over_dim({}), (9 - 2) / 0.01f, 1);
    EXPECT_NEAR(bright_over_dim({"render.light_sampling=lights"}), 9, 0.01);
    EXPECT_NEAR(bright_over_dim({"collider.far.shadow_catcher=true"}), 9, 0.01);

    Scene scene = files.scene(text);
    ScenePacker packer;
    Warnings warnings;
    for (const bool catches : {false, true, false}) {
        scene.nodes[0].shadow_catcher = catches;
        packer.update(scene, warnings);
        EXPECT_TRUE(std::ranges::equal(packer.packed().environment_cdf, pack(scene).environment_cdf, {},
                                       &CdfEntry::below, &CdfEntry::below));
    }
}

// A wall of 128 triangles, which are parallelograms unless it is bent.
std::shared_ptr<const Mesh> glowing_wall(float bend) {
    const auto mesh = std::make_shared<Mesh>();
    for (uint32_t i = 0; i < 81; ++i) {
        const vec2 at = vec2(i % 9, i / 9) / 4.0f - 1.0f;
        mesh->positions.emplace_back(at.x, 1 + bend * at.x * at.y, at.y);
        if (i % 9 < 8 && i < 72)
            mesh->triangles.insert(mesh->triangles.end(), {{i, i + 1, i + 10}, {i, i + 10, i + 9}});
    }
    return mesh;
}

TEST(LightSampling, AgreesWithItsDensityAfterLightsHaveMovedInPlace) {
    for (const auto& [bend, selection] : {std::pair(0.0f, "tree"), {0.3f, "tree"}, {0.0f, "power"}}) {
        Scene scene = Scratch().scene(
            "environment.type = 'none'\nmaterial.lamp.emission = 3\n"
            "collider = [{ shape = 'disk', material = 'lamp', radius = 0.2, position = [0, 0.6, 0], rotate = [180, 0, "
            "0] }]",
            {std::string("render.light_selection=") + selection});
        add_mesh(scene, glowing_wall(bend), 0).position.x = 0.1f;
        ScenePacker packer;
        Warnings warnings;
        packer.update(scene, warnings);
        const std::vector<Light> built = packer.packed().lights;
        for (const vec3 scale : {vec3(0.8f), vec3(-1.3f, 0.9f, 0.6f)}) {
            SCOPED_TRACE(fmt::format("{} {} {}", bend, selection, scale.x));
            scene.nodes[0].position.x -= 0.2f;
            scene.nodes[0].radius *= 1.2f;
            scene.nodes[1].rotate += vec3(7, 40, -5);
            scene.nodes[1].scale = scale;
            ASSERT_TRUE(packer.patch(scene, {false, {{Section::node, 0}, {Section::node, 1}}}, warnings));
            const PackedScene& packed = packer.packed();
            EXPECT_TRUE(same_bytes(packed.lights.back(), built.back())) << "the wall's lights are not made again";
            EXPECT_TRUE(LightsSeen(packed).agree({vec3(0, 1, 0), 0.9f}));
            const auto glowing_area = [](const std::vector<Light>& lights) {
                float area = 0;
                for (const Light& light : lights) area += is_pair(light) ? light.area / 2 : light.area;
                return area;
            };
            EXPECT_NEAR(glowing_area(lights_in_world(packed)), glowing_area(pack(scene).lights), 1e-3f);
        }
    }
}

TEST(LightSampling, TheTreesProbabilitiesSumToOneAndLeaveNoVisibleLightOut) {
    Random random(1);
    Scene scene = Scratch().scene("");
    for (int i = 0; i < 300; ++i) {
        SceneLight& light = scene.lights.emplace_back();
        light.type = i % 2 == 0 ? LightType::spot : LightType::point;
        light.position = 5.0f * random.in_cube();
        light.direction = random.direction();
        light.cone = 1 + 120 * random.number();
        light.intensity = vec3(0.01f + random.number());
    }
    const DeviceScene on_device(cpu(), pack(scene));
    const SceneView& view = on_device.view();
    for (int trial = 0; trial < 30; ++trial) {
        const Receiver receiver{6.0f * random.in_cube(), trial % 2 == 0 ? vec3(0) : random.direction()};
        double sum = 0;
        for (size_t i = 0; i < view.lights.size(); ++i) {
            const float probability = light_tree_probability(view, receiver, view.lights[i].tree_leaf);
            const LightSample sample = sample_punctual(view.lights[i], receiver.position);
            ASSERT_TRUE(probability > 0 || sample.radiance.x == 0 || dot(sample.direction, receiver.normal) < 0);
            sum += probability;
        }
        // A descent may end where neither child reaches the receiver.
        int failed = 0;
        for (int i = 0; i < 4096; ++i) {
            float u = (static_cast<float>(i) + 0.5f) / 4096;
            const LightChoice choice = descend_light_tree(view, receiver, u);
            failed += choice.probability == 0 ? 1 : 0;
            if (choice.probability == 0) continue;
            ASSERT_NEAR(
                choice.probability / light_tree_probability(view, receiver, view.lights[choice.light].tree_leaf), 1,
                1e-4);
        }
        EXPECT_NEAR(sum + failed / 4096.0, 1, 5e-3);
    }
}

}  // namespace
}  // namespace blitray::testing
