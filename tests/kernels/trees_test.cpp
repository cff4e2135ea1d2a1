// The quick tree and packets must give the very hits that single rays get from the best tree, which
// traversal_test.cpp holds to brute force.
#include "tests/support/rays.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(Trees);

TreeBuilder quick_builder(Device& device) {
    TreeBuilder builder{{}, 0, 0, TreeKind::quick};
    if (const QuickBuild build = device.tree_builder()) {
        // An Error would be taken as a reason to build on the host.
        builder.on_gpu = [build](std::span<const PairCorners> pairs) {
            WideBvh tree;
            EXPECT_NO_THROW(tree = build(pairs));
            return tree;
        };
    }
    return builder;
}

size_t count_same_hits(const std::vector<Hit>& a, const std::vector<Hit>& b) {
    size_t found = 0;
    for (size_t i = 0; i < a.size() && !::testing::Test::HasFailure(); ++i) {
        EXPECT_EQ(std::tuple(a[i].primitive, a[i].t, a[i].u), std::tuple(b[i].primitive, b[i].t, b[i].u))
            << "ray " << i;
        found += a[i].found() ? 1 : 0;
    }
    return found;
}

Scene scene_of(Mesh mesh) {
    Scene scene = empty_scene();
    add_mesh(scene, std::make_shared<Mesh>(std::move(mesh)));
    return scene;
}

TEST_P(Trees, BuiltQuicklyGiveTheSameHits) {
    Random random(11);
    std::vector<Mesh> meshes = {sphere_mesh(5)};
    for (const uint32_t count : {1, 2, 70'000}) meshes.push_back(triangle_soup(random, count));
    // All alike; some without area; and nested, so that only one pair is ever mutual.
    meshes.push_back(
        {{{-1, -1, 0}, {1, -1, 0}, {0, 1, 0}}, {}, {}, {}, {}, {}, std::vector<glm::uvec3>(3001, {0, 1, 2})});
    meshes.push_back(triangle_soup(random, 500));
    for (size_t i = 0; i < 500; i += 3) meshes.back().triangles[i].y = meshes.back().triangles[i].x;
    Mesh& nested = meshes.emplace_back();
    for (uint32_t i = 0; i < 3000; ++i) {
        const float size = 1e-8f * powf(1.0155f, static_cast<float>(i));
        for (const vec3 corner : {vec3(-1, -1, 1), vec3(1, -1, 1), vec3(0, 1, 1)})
            nested.positions.push_back(corner * size);
        nested.triangles.emplace_back(3 * i, 3 * i + 1, 3 * i + 2);
    }
    const std::vector<Ray> rays = random_rays(random, 5000, vec3(0), vec3(1));
    size_t found = 0;
    for (const Mesh& mesh : meshes) {
        SCOPED_TRACE(mesh.triangles.size());
        const PackedScene packed = pack(scene_of(mesh));
        const BvhAccelerator quick(packed, quick_builder(device()));
        found += count_same_hits(trace(device(), BuiltScene{packed, quick}, rays), trace(device(), packed, rays));
    }
    EXPECT_GT(found, 8000U);

    Mesh flat = triangle_soup(random, 9);
    std::ranges::fill(flat.positions, vec3(1));
    EXPECT_TRUE(BvhAccelerator(pack(scene_of(flat)), quick_builder(device())).arrays().nodes.empty());
}

// Fans of 32 rays, from narrow to too wide, aimed at a mesh's edges from near and far.
TEST_P(Trees, GiveRaysInPacketsTheHitsThatTheyGetAlone) {
    Random random(12);
    for (const Mesh& mesh : {sphere_mesh(4), triangle_soup(random, 3000)}) {
        std::vector<Ray> rays;
        for (int fan = 0; fan < 2000; ++fan) {
            const glm::uvec3 t = mesh.triangles[random.bits() % mesh.triangles.size()];
            const vec3 target = blend(mesh.positions[t.x], mesh.positions[t.y], fan % 2 == 0 ? 0 : random.number());
            const vec3 axis = fan % 7 == 0 ? vec3(0, -0.0f, 1) : random.direction();
            const float distance = powf(10, 5 * random.number() - 1);
            const float width = fan % 5 == 0 ? 0 : powf(10, 6 * random.number() - 7);
            for (int i = 0; i < 32; ++i) {
                const vec3 origin = target - axis * distance + random.in_cube() * (fan % 3 == 0 ? width : 0);
                const vec3 direction = width == 0 ? axis : unit(target + random.in_cube() * width - origin);
                rays.push_back({origin, i % 8 == 0 ? distance : kFar, direction, kRayCamera});
            }
        }
        rays.resize(rays.size() - 5);
        const auto scattered = [&](size_t i) { return i * 7919 % rays.size(); };
        std::vector<Ray> mixed(rays.size());
        for (size_t i = 0; i < rays.size(); ++i) mixed[scattered(i)] = rays[i];
        const PackedScene packed = pack(scene_of(mesh));
        const std::vector<Hit> mixed_hits = trace(device(), packed, mixed);
        std::vector<Hit> alone(rays.size());
        for (size_t i = 0; i < rays.size(); ++i) alone[i] = mixed_hits[scattered(i)];
        EXPECT_GT(count_same_hits(trace(device(), packed, rays), alone), rays.size() / 2);
    }
}

TEST(TreeChoice, IsQuickOnlyWithAGpuAndForLittleRendering) {
    TreeBuilder builder{build_quick_tree_on_host, 1e6};
    EXPECT_TRUE(builder.prefers_quick(1'000'000));
    EXPECT_FALSE(builder.prefers_quick(100));
    builder.idle_seconds = 100;
    EXPECT_FALSE(builder.prefers_quick(1'000'000));
    EXPECT_FALSE((TreeBuilder{build_quick_tree_on_host, 1e12}.prefers_quick(1'000'000)));
    EXPECT_FALSE((TreeBuilder{{}, 0}.prefers_quick(1'000'000)));

    Random random(13);
    const BvhAccelerator trees(pack(scene_of(triangle_soup(random, 12'000))),
                               {[](std::span<const PairCorners>) -> WideBvh { throw Error("out of memory"); }, 0});
    EXPECT_GT(trees.arrays().nodes.size(), 1000U) << "the host builds what the GPU cannot";
    EXPECT_TRUE(trees.is_untidy()) << "the viewer packs again at leisure";
}

TEST_P(Trees, AndRouletteLeaveThePictureAsItIs) {
    const auto with = [&](const std::vector<std::string>& settings) {
        std::vector<std::string> all = {"render.size=32,24", "render.spp=64"};
        all.insert(all.end(), settings.begin(), settings.end());
        return files.load("scenes/showcase.toml", all);
    };
    const Picture usual = render(device(), with({}));
    EXPECT_TRUE(identical(usual, render(device(), with({"render.tree=quick"}))));
    EXPECT_TRUE(equal_within_noise(
        usual, render(device(), with({"render.seed=1", "render.roulette=linear", "render.roulette_start=2"}))));
}

}  // namespace
}  // namespace blitray::testing
