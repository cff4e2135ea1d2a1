#include <algorithm>
#include <array>

#include <tbb/task_arena.h>

#include "scene/hierarchy.h"
#include "tests/support/rays.h"

namespace blitray::testing {
namespace {

using glm::dvec3;
using glm::dvec4;

TEST_ON_DEVICES(Tracing);

// Moller and Trumbore's test in double precision, on triangles that are grown or shrunk by `margin`.
double brute_force(const std::vector<std::array<dvec3, 3>>& triangles, const Ray& ray, double margin) {
    double nearest = kFar;
    for (const auto& [a, b, c] : triangles) {
        const dvec3 p = cross(dvec3(ray.direction), c - a);
        const double determinant = dot(b - a, p);
        const dvec3 s = dvec3(ray.origin) - a;
        const dvec3 q = cross(s, b - a);
        const double u = dot(s, p) / determinant;
        const double v = dot(dvec3(ray.direction), q) / determinant;
        const double t = dot(c - a, q) / determinant;
        if (u >= -margin && v >= -margin && u + v <= 1 + margin && t > -margin * 0.01) nearest = std::min(nearest, t);
    }
    return nearest;
}

void expect_brute_force_hits(Device& device, const Scene& scene, Random& random) {
    std::vector<std::array<dvec3, 3>> triangles;
    for (const Node& node : scene.nodes) {
        const auto corner = [&](uint32_t i) { return dvec3(local_matrix(node) * dvec4(node.mesh->positions[i], 1)); };
        for (const glm::uvec3 t : node.mesh->triangles) triangles.push_back({corner(t.x), corner(t.y), corner(t.z)});
    }
    const PackedScene packed = pack(scene);
    const std::vector<Ray> rays = random_rays(random, 4001, vec3(0), vec3(1.2f));
    const std::vector<Hit> hits = trace(device, packed, rays);
    const std::vector<Hit> occlusions = trace(device, packed, rays, Query::any_hit);
    size_t found = 0;
    for (size_t i = 0; i < rays.size(); ++i) {
        ASSERT_GE(hits[i].t, std::min<double>(brute_force(triangles, rays[i], 1e-3), rays[i].t_max) * (1 - 1e-4) - 1e-4)
            << i;
        ASSERT_LE(hits[i].t,
                  std::min<double>(brute_force(triangles, rays[i], -1e-3), rays[i].t_max) * (1 + 1e-4) + 1e-4)
            << i;
        ASSERT_EQ(occlusions[i].found(), hits[i].found()) << i;
        found += hits[i].found() ? 1 : 0;
    }
    EXPECT_GT(found, rays.size() / 5);
}

TEST_P(Tracing, MatchesBruteForceOnOneTree) {
    Random random(1);
    Scene scene = empty_scene();
    add_mesh(scene, std::make_shared<Mesh>(triangle_soup(random, 3000)));
    EXPECT_GT(BvhAccelerator(pack(scene)).arrays().triangle_pairs.size(), 3300U) << "slivers should be split";
    expect_brute_force_hits(device(), scene, random);
    if (GetParam() == "cpu")
        expect_brute_force_hits(*open_cpu_device({.most_vectors = Vectors::portable}), scene, random);
}

TEST_P(Tracing, MatchesBruteForceOnInstancesBesideAFlatTree) {
    Random random(2);
    Scene scene = empty_scene();
    add_mesh(scene, std::make_shared<Mesh>(triangle_soup(random, 500))).scale = vec3(1, -1, 1);
    const auto shared = std::make_shared<Mesh>(triangle_soup(random, 100));
    for (int i = 0; i < 40; ++i) {
        Node& node = add_mesh(scene, shared);
        node.position = random.in_cube();
        node.rotate = 180.0f * random.in_cube();
        node.scale = (0.6f + 0.3f * random.in_cube()) * (i % 3 == 0 ? -1.0f : 1.0f);
    }
    EXPECT_EQ(pack(scene).triangles.size(), 600U) << "instances share their triangles";
    expect_brute_force_hits(device(), scene, random);
}

// Quads that are folded at random, whose halves start at any corner. Every other second half comes last.
Mesh folded_quads(Random& random, uint32_t count) {
    Mesh mesh;
    std::vector<glm::uvec3> last;
    for (uint32_t quad = 0; quad < count; ++quad) {
        const vec3 center = random.in_cube();
        const Frame frame = frame_around(random.direction());
        for (const vec3 corner : {vec3(-1, -1, 0), vec3(1, -1, 0), vec3(1, 1, 0), vec3(-1, 1, 0)})
            mesh.positions.push_back(center + frame.to_world(0.08f * corner + 0.03f * random.in_cube()));
        const auto turned = [&](glm::uvec3 t) {
            const int first = static_cast<int>(random.bits() % 3);
            return glm::uvec3(t[first], t[(first + 1) % 3], t[(first + 2) % 3]) + 4 * quad;
        };
        mesh.triangles.push_back(turned({0, 1, 2}));
        (quad % 2 == 0 ? mesh.triangles : last).push_back(turned({0, 2, 3}));
    }
    mesh.triangles.insert(mesh.triangles.end(), last.begin(), last.end());
    return mesh;
}

TEST_P(Tracing, PairedTrianglesAreHitAsThemselves) {
    Random random(8);
    Scene scene = empty_scene();
    add_mesh(scene, std::make_shared<Mesh>(folded_quads(random, 400))).scale = vec3(-1, 1, 1);
    const auto shared = std::make_shared<Mesh>(folded_quads(random, 200));
    add_mesh(scene, shared).rotate = vec3(20, 30, 40);
    add_mesh(scene, shared).scale = vec3(1, 1, -1);
    expect_brute_force_hits(device(), scene, random);

    const PackedScene packed = pack(scene);
    EXPECT_LT(BvhAccelerator(packed).arrays().triangle_pairs.size(), 0.7 * 1200)
        << "those far apart in the list are paired too";
    const DeviceScene on_host(cpu(), packed);
    const std::vector<Ray> rays = random_rays(random, 4000, vec3(0), vec3(1.2f));
    const std::vector<Hit> hits = trace(device(), packed, rays);
    for (size_t i = 0; i < rays.size(); ++i) {
        if (!hits[i].found()) continue;
        const Collider& collider = packed.colliders[collider_of(on_host.view(), hits[i])];
        const vec3 by_weights = hit_surface(on_host.view(), collider, rays[i], hits[i]).position;
        ASSERT_LT(length(by_weights - (rays[i].origin + hits[i].t * rays[i].direction)), 1e-3f) << i;
    }
}

TEST_P(Tracing, BundlesOfRaysFindWhatSingleOnesDoAmongInstancesAndShapes) {
    Random random(9);
    Scene scene =
        Scratch().scene("collider = [{ shape = 'sphere', radius = 0.3 }, { shape = 'plane', position = [0, -2, 0] }]");
    add_mesh(scene, std::make_shared<Mesh>(folded_quads(random, 100)));
    const auto shared = std::make_shared<Mesh>(folded_quads(random, 50));
    for (int i = 0; i < 20; ++i) add_mesh(scene, shared).rotate = 180.0f * random.in_cube();
    std::vector<Ray> bundled;
    for (const Ray& leader : random_rays(random, 200, vec3(0), vec3(1.2f))) {
        for (int i = 0; i < 32; ++i)
            bundled.push_back({leader.origin, leader.t_max, leader.direction + 0.01f * random.in_cube(), leader.key});
    }
    const auto apart = [](size_t i) { return i % 32 * 200 + i / 32; };
    std::vector<Ray> scattered(bundled.size());
    for (size_t i = 0; i < bundled.size(); ++i) scattered[apart(i)] = bundled[i];
    const PackedScene packed = pack(scene);
    const std::vector<Hit> together = trace(device(), packed, bundled);
    const std::vector<Hit> alone = trace(device(), packed, scattered);
    for (size_t i = 0; i < bundled.size(); ++i) {
        const Hit& expected = alone[apart(i)];
        ASSERT_EQ(std::tie(together[i].t, together[i].primitive, together[i].collider),
                  std::tie(expected.t, expected.primitive, expected.collider))
            << i;
    }
}

// Negative inside, or below a flat shape.
double implicit(const Node& node, dvec3 p) {
    const dvec3 half = half_size(node);
    if (node.shape == Shape::sphere) return length(p) - half.x;
    if (node.shape == Shape::cylinder) return std::max(std::hypot(p.x, p.z) - half.x, std::abs(p.y) - half.y);
    if (node.shape == Shape::box)
        return std::max({std::abs(p.x) - half.x, std::abs(p.y) - half.y, std::abs(p.z) - half.z});
    return p.y;
}

// The first change of sign along the ray, by small steps.
double march(const Node& node, const Ray& ray, double limit, double step) {
    const glm::dmat4 to_object = inverse(local_matrix(node));
    const auto at = [&](double t) { return dvec3(to_object * dvec4(dvec3(ray.origin) + t * dvec3(ray.direction), 1)); };
    const bool inside = implicit(node, at(0)) < 0;
    for (int i = 1; i * step < limit; ++i) {
        const dvec3 p = at(i * step);
        if ((implicit(node, p) < 0) == inside) continue;
        if (node.shape == Shape::disk && std::hypot(p.x, p.z) > node.radius) break;
        if (node.shape == Shape::quad && (std::abs(p.x) > node.size.x / 2 || std::abs(p.z) > node.size.z / 2)) break;
        return i * step;
    }
    return limit;
}

TEST_P(Tracing, ShapesAreWhereTheirEquationsSay) {
    Random random(3);
    for (const Shape shape : {Shape::sphere, Shape::plane, Shape::quad, Shape::disk, Shape::box, Shape::cylinder}) {
        Scene scene = empty_scene();
        Node& node = scene.nodes.emplace_back();
        node.shape = shape;
        node.radius = 0.8f;
        node.size = vec3(1.7f, 0.7f, 1.4f);
        node.position = 0.2f * random.in_cube();
        node.rotate = 180.0f * random.in_cube();
        node.scale = vec3(1.2f, -0.8f, 0.9f);
        const std::vector<Ray> rays = random_rays(random, 600, vec3(0), vec3(1));
        const std::vector<Hit> hits = trace(device(), pack(scene), rays);
        int wrong = 0;
        int found = 0;
        for (size_t i = 0; i < rays.size(); ++i) {
            const double limit = min(rays[i].t_max, 4);
            wrong += std::abs(std::min<double>(hits[i].t, limit) - march(node, rays[i], limit, 2e-4)) > 3e-4 ? 1 : 0;
            found += hits[i].found() ? 1 : 0;
        }
        EXPECT_LE(wrong, 1) << "shape " << static_cast<int>(shape);  // a step can pass over a corner
        EXPECT_GT(found, 40);
    }
}

TEST_P(Tracing, NoRayEscapesAClosedMeshThroughItsEdgesOrVertices) {
    Random random(4);
    Mesh bumpy = sphere_mesh(4);
    for (vec3& p : bumpy.positions) p *= 1 + 0.2f * random.number();
    Mesh cube = sphere_mesh(4);
    for (vec3& p : cube.positions) p /= max_component(absolute(p));
    for (const Mesh& shape : {bumpy, cube, sphere_mesh(0)}) {
        for (const auto& [size, place] : {std::pair(1.0f, 0.0f), {1e-4f, 0}, {1e4f, 0}, {1, 1000}}) {
            for (const bool instanced : {false, true}) {
                Scene scene = empty_scene();
                const auto mesh = std::make_shared<Mesh>(shape);
                if (instanced) add_mesh(scene, mesh).position = vec3(-1e6f);
                Node& node = add_mesh(scene, mesh);
                node.scale = size * vec3(1, 0.25f, 8);
                node.position = vec3(place);
                if (instanced) node.rotate = vec3(20, 30, 40);
                const auto world = [&](vec3 p) { return vec3(local_matrix(node) * dvec4(p, 1)); };
                std::vector<Ray> rays;
                for (size_t i = 0; i < 20000; ++i) {
                    const glm::uvec3 t = shape.triangles[random.bits() % shape.triangles.size()];
                    const vec3 target = blend(world(shape.positions[t.x]), world(shape.positions[t.y]),
                                              i % 2 == 0 ? 0 : random.number());
                    const vec3 origin = world(i % 3 == 0 ? vec3(0) : 0.3f * random.in_cube());
                    rays.push_back({origin, kFar, i % 5 == 0 ? target - origin : unit(target - origin), kRayBounce});
                }
                const std::vector<Hit> hits = trace(device(), pack(scene), rays);
                EXPECT_EQ(std::count_if(hits.begin(), hits.end(), [](const Hit& hit) { return !hit.found(); }), 0)
                    << size << " " << place << " " << instanced;
            }
        }
    }
}

Scene stack_of_triangles(uint32_t copies) {
    Mesh mesh;
    mesh.positions = {{-4, -4, 0}, {4, -4, 0}, {0, 4, 0}};
    mesh.triangles.assign(copies, {0, 1, 2});
    Scene scene = empty_scene();
    add_mesh(scene, std::make_shared<Mesh>(mesh));
    return scene;
}

TEST_P(Tracing, EqualDistancesGoToTheLowestTriangle) {
    Random random(5);
    int found = 0;
    for (const Hit& hit : trace(device(), pack(stack_of_triangles(500)), random_rays(random, 500, vec3(0), vec3(1)))) {
        found += hit.found() ? 1 : 0;
        ASSERT_TRUE(!hit.found() || hit.primitive == 0);
    }
    EXPECT_GT(found, 100);
}

TEST_P(Tracing, AFlattenedColliderCanBeMaskedOutWithoutARebuild) {
    Scene scene = stack_of_triangles(1);
    add_mesh(scene, std::make_shared<Mesh>(*scene.nodes[0].mesh)).position.z = -1;
    PackedScene packed = pack(scene);
    const std::vector<Ray> ray = {{vec3(0, 0, 1), kFar, vec3(0, 0, -1), kRayCamera}};
    BvhAccelerator trees(packed);
    EXPECT_FLOAT_EQ(trace(device(), BuiltScene{packed, trees}, ray)[0].t, 1);
    packed.colliders[0].flags |= kRayKinds;
    PackChanges changes;
    trees.build(packed, {}, changes);
    EXPECT_FALSE(changes.affects_picture) << "no tree has changed";
    EXPECT_FLOAT_EQ(trace(device(), BuiltScene{packed, trees}, ray)[0].t, 2);
}

TEST_P(Tracing, SizesOverTwentyOrdersOfMagnitudeFitTheStack) {
    Mesh mesh;
    std::vector<Ray> rays;
    for (uint32_t i = 0; i < 3000; ++i) {
        const float size = 1e-8f * powf(1.0155f, static_cast<float>(i));
        mesh.positions.insert(mesh.positions.end(),
                              {vec3(-1, -1, 1) * size, vec3(1, -1, 1) * size, vec3(0, 1, 1) * size});
        mesh.triangles.emplace_back(3 * i, 3 * i + 1, 3 * i + 2);
        rays.push_back({vec3(0, 0, 0.995f * size), kFar, vec3(0, 0, 1), kRayBounce});
    }
    Scene scene = empty_scene();
    add_mesh(scene, std::make_shared<Mesh>(mesh));
    const std::vector<Hit> hits = trace(device(), pack(scene), rays);
    for (uint32_t i = 0; i < hits.size(); ++i) ASSERT_EQ(hits[i].primitive, i);
}

TEST_P(Tracing, AnEmptySceneAndNonsenseRaysEnd) {
    const std::vector<Ray> rays = {
        {vec3(NAN), kFar, vec3(1, 0, 0), 0}, {vec3(0, 0, 1), kFar, vec3(0), 0}, {vec3(0, 0, 1), -1, vec3(0, 0, -1), 0}};
    for (const Scene& scene : {empty_scene(), stack_of_triangles(20)}) {
        for (const Hit& hit : trace(device(), pack(scene), rays)) EXPECT_FALSE(hit.found());
    }
}

TEST(Builder, GivesTheSameTreeOnAnyNumberOfThreads) {
    Random random(6);
    Scene scene = empty_scene();
    add_mesh(scene, std::make_shared<Mesh>(triangle_soup(random, 40000)));
    const auto bytes_on = [&](int threads) {
        const TreeArrays packed =
            tbb::task_arena(threads).execute([&] { return BvhAccelerator(pack(scene)).arrays(); });
        return std::string(reinterpret_cast<const char*>(packed.nodes.data()), packed.nodes.size() * sizeof(BvhNode)) +
               std::string(reinterpret_cast<const char*>(packed.triangle_pairs.data()),
                           packed.triangle_pairs.size() * sizeof(TrianglePair));
    };
    EXPECT_TRUE(bytes_on(1) == bytes_on(tbb::task_arena::automatic));
}

}  // namespace
}  // namespace blitray::testing
