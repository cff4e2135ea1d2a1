// Curves and points, against a dense chain of balls.
#include "formats/convert.h"
#include "formats/files.h"
#include "tests/support/rays.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(Curves);

using glm::dvec3;
using glm::dvec4;

Mesh random_strands(Random& random, CurveBasis basis, uint32_t count, uint32_t points, float step, float radius) {
    Mesh mesh;
    mesh.basis = basis;
    for (uint32_t strand = 0; strand < count; ++strand) {
        vec3 position = random.in_cube();
        vec3 heading = random.direction();
        for (uint32_t i = 0; i < points; ++i) {
            mesh.positions.push_back(position += step * (heading = unit(heading + 0.6f * random.direction())));
            mesh.radii.push_back(radius * (0.5f + random.number()));
        }
        if (basis != CurveBasis::points) mesh.strand_sizes.push_back(points);
    }
    return mesh;
}

// By the textbook's weights.
std::vector<dvec4> chain_of_balls(const Mesh& mesh, int points) {
    constexpr int kSteps = 600;
    const bool has_four = mesh.basis == CurveBasis::bezier || mesh.basis == CurveBasis::bspline;
    std::vector<dvec4> balls;
    for (int first = 0; first < std::ssize(mesh.positions); first += points) {
        const auto p = [&](int i) {
            i = first + std::clamp(i, 0, points - 1);
            return dvec4(mesh.positions[i], mesh.radii[i]);
        };
        for (int i = 0; i < points && mesh.basis == CurveBasis::points; ++i) balls.push_back(p(i));
        for (int i = 0; i + (has_four ? 3 : 1) < points && mesh.basis != CurveBasis::points;
             i += mesh.basis == CurveBasis::bezier ? 3 : 1) {
            for (int k = 0; k <= kSteps; ++k) {
                const double t = static_cast<double>(k) / kSteps;
                const double s = 1 - t;
                if (mesh.basis == CurveBasis::linear) balls.push_back(s * p(i) + t * p(i + 1));
                if (mesh.basis == CurveBasis::bezier)
                    balls.push_back(s * s * s * p(i) + 3 * s * s * t * p(i + 1) + 3 * s * t * t * p(i + 2) +
                                    t * t * t * p(i + 3));
                if (mesh.basis == CurveBasis::bspline)
                    balls.push_back((s * s * s * p(i) + (4 - 3 * t * t * (1 + s)) * p(i + 1) +
                                     (4 - 3 * s * s * (1 + t)) * p(i + 2) + t * t * t * p(i + 3)) /
                                    6.0);
                if (mesh.basis == CurveBasis::catmull_rom)
                    balls.push_back(0.5 * (-t * s * s * p(i - 1) + (2 + t * t * (3 * t - 5)) * p(i) +
                                           (2 + s * s * (3 * s - 5)) * p(i + 1) - s * t * t * p(i + 2)));
            }
        }
    }
    return balls;
}

// Where it first enters one, with all radii times `fatness`. Negative if it starts in one.
double first_ball(const std::vector<dvec4>& balls, const Ray& ray, double fatness) {
    double nearest = kFar;
    for (const dvec4& ball : balls) {
        const dvec3 to_middle = dvec3(ball) - dvec3(ray.origin);
        const double along = dot(to_middle, dvec3(ray.direction));
        const double inside = std::pow(fatness * ball.w, 2) - dot(to_middle, to_middle) + along * along;
        if (inside > 0 && along + std::sqrt(inside) > 0) nearest = std::min(nearest, along - std::sqrt(inside));
    }
    return nearest;
}

TEST_P(Curves, AreHitWhereAChainOfBallsIs) {
    for (const CurveBasis basis :
         {CurveBasis::points, CurveBasis::linear, CurveBasis::bezier, CurveBasis::bspline, CurveBasis::catmull_rom}) {
        Random random(static_cast<uint32_t>(basis));
        const auto mesh = std::make_shared<Mesh>(random_strands(random, basis, 12, 7, 0.25f, 0.04f));
        const std::vector<dvec4> balls = chain_of_balls(*mesh, 7);
        Scene scene = empty_scene();
        add_mesh(scene, mesh);
        std::vector<Ray> rays;
        for (int i = 0; i < 1500; ++i) {
            const vec3 origin = 2.0f * random.in_cube();
            const vec3 aim = vec3(balls[random.bits() % balls.size()]) + 0.06f * random.in_cube();
            rays.push_back({origin, kFar, unit(aim - origin), kRayBounce});
        }
        const std::vector<Hit> hits = trace(device(), pack(scene), rays);
        const std::vector<Hit> any = trace(device(), pack(scene), rays, Query::any_hit);
        int found = 0;
        for (size_t i = 0; i < rays.size(); ++i) {
            const double soonest = first_ball(balls, rays[i], 1.005);
            if (soonest < 0) continue;
            EXPECT_GE(hits[i].t, soonest - 1e-5) << static_cast<int>(basis) << ", ray " << i;
            EXPECT_LE(hits[i].t, first_ball(balls, rays[i], 0.995) + 1e-5) << static_cast<int>(basis) << ", ray " << i;
            EXPECT_EQ(any[i].found(), hits[i].found());
            found += hits[i].found() ? 1 : 0;
        }
        EXPECT_GT(found, 500);
    }
}

constexpr const char* kBar = R"(
render = { size = [1, 1], spp = 16384 }
camera = { type = "orthographic", view_size = 1, position = [0, 0, 5], target = [0, 0, 0] }
environment.color = 1
material.m = { color = 0, specular = 0 }
collider = [{ name = "bar", shape = "mesh", file = "bar.obj", material = "m", curve_radius = 0.2 }]
)";

TEST_P(Curves, CoverTheirWidthInEveryProfile) {
    files.write("bar.obj", "v -3 0 0\nv -1 0 0.3\nv 1 0 0\nv 3 0 0\nl 1 2 3 4\n");
    for (const std::string profile : {"round", "flat", "ribbon", "tube"}) {
        const std::vector<std::string> settings = {"render.filter=box", "collider.bar.curve_basis=bspline",
                                                   "collider.bar.curve_profile=" + profile};
        EXPECT_NEAR(mean(picture(kBar, settings)).x, 0.6, 0.003) << profile;
    }
    files.write("bar.obj", "v 0 0 0\np 1\n");
    EXPECT_NEAR(mean(picture(kBar, {"render.filter=box"})).x, 1 - kPi * 0.04, 0.003);
    EXPECT_EQ(files.warnings, std::vector<std::string>());
}

TEST_P(Curves, OnlyRoundOnesHaveCaps) {
    files.write("bar.obj", "v -0.2 0 0\nv 0.2 0 0\nl 1 2\n");
    const auto covered = [&](const std::string& profile) {
        return 1 - mean(picture(kBar, {"render.filter=box", "collider.bar.curve_profile=" + profile})).x;
    };
    EXPECT_NEAR(covered("round"), 0.16 + kPi * 0.04, 0.003);
    EXPECT_NEAR(covered("tube"), 0.16, 0.008);
}

// The sun lies in the plane across the axis of a cone, where a cylinder would show its whole albedo.
TEST_P(Curves, ATubeIsShadedAsIfItDidNotTaper) {
    Scene scene = files.scene(R"(
render = { size = [1, 1], spp = 16, bounces = 1 }
camera = { type = "orthographic", view_size = 0.001, position = [0, 0, 5], target = [0, 0, 0] }
environment.color = 0
light.sun = { type = "sun", direction = [0, 0, -1], intensity = 3.14159265, angle = 0 }
material.m = { color = 0.5, specular = 0 })");
    const auto cone = std::make_shared<Mesh>();
    cone->positions = {{-1, 0, 0}, {1, 0, 0}};
    cone->radii = {1.3f, 0.1f};
    cone->strand_sizes = {2};
    cone->basis = CurveBasis::linear;
    Node& node = add_mesh(scene, cone, 0);
    EXPECT_NEAR(mean(render(device(), scene)).x, 0.5 * 0.8, 0.003);
    node.curve_profile = CurveProfile::tube;
    EXPECT_NEAR(mean(render(device(), scene)).x, 0.5, 0.003);
}

TEST_P(Curves, WhiteHairVanishesInAFurnace) {
    Random random(1);
    for (const std::string profile : {"round", "ribbon"}) {
        Scene scene = files.scene(
            "render = { size = [4, 4], spp = 512, bounces = 1000 }\ncamera = { position = [0, 0, 4], fov = 30 }\n"
            "environment.color = 1\nmaterial.m = { hair = true, color = 1 }");
        add_mesh(scene, std::make_shared<Mesh>(random_strands(random, CurveBasis::catmull_rom, 500, 5, 0.2f, 0.02f)), 0)
            .curve_profile = profile == "round" ? CurveProfile::round : CurveProfile::ribbon;
        EXPECT_TRUE(near(mean(render(device(), scene)), vec3(1), 0.01f)) << profile;
    }
}

std::string hair_file(uint32_t strands, uint32_t segments, std::span<const vec3> points) {
    std::string bytes = "HAIR";
    const auto put = [&](auto value) { bytes.append(reinterpret_cast<const char*>(&value), sizeof value); };
    put(std::array<uint32_t, 4>{strands, static_cast<uint32_t>(points.size()), 2, segments});
    put(std::array<float, 5>{0.4f, 0, 0.5f, 0.4f, 0.3f});
    bytes.resize(128);
    for (const vec3 point : points) put(point);
    return bytes;
}

TEST(CurveFiles, EachFormatGivesTheSameBar) {
    Scratch files;
    const auto covered = [&](const std::string& name, const std::string& contents, const std::string& radius = "0") {
        files.write(name, contents);
        return 1 - mean(render(cpu(),
                               files.scene(kBar, {"render.filter=box", "collider.bar.file=" + (files / name).string(),
                                                  "collider.bar.curve_radius=" + radius})))
                       .x;
    };
    const std::array ends = {vec3(-3, 0, 0), vec3(3, 0, 0)};
    EXPECT_NEAR(covered("a.hair", hair_file(1, 1, ends)), 0.4, 0.003);
    EXPECT_NEAR(
        covered(
            "a.ply",
            "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty float z\nproperty "
            "float radius\nelement strand 1\nproperty int count\nend_header\n-3 0 0 0.2\n3 0 0 0.2\n2\n"),
        0.4, 0.003);
    EXPECT_NEAR(
        covered(
            "a.pbrt",
            R"(WorldBegin Shape "curve" "point3 P" [-3 0 0 -1 0 0 1 0 0 3 0 0] "float width0" 0.2 "float width1" 0.6)"),
        0.4, 0.003);
    files.write("a.txt", "-3 0 0 0.2\n3 0 0 0.2\n");
    EXPECT_NEAR(
        covered(
            "a.xml",
            R"(<scene version="3.0.0"><shape type="linearcurve"><string name="filename" value="a.txt"/></shape></scene>)"),
        0.4, 0.003);
    files.write("a.bin", {reinterpret_cast<const char*>(ends.data()), sizeof ends});
    EXPECT_NEAR(covered("a.gltf", R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
"meshes": [{"primitives": [{"mode": 1, "attributes": {"POSITION": 0}}]}], "buffers": [{"uri": "a.bin", "byteLength": 24}],
"bufferViews": [{"buffer": 0, "byteLength": 24}], "accessors": [{"bufferView": 0, "componentType": 5126, "count": 2, "type": "VEC3"}]})",
                        "0.2"),
                0.4, 0.003);

    EXPECT_TRUE(
        contains(files.error_of("cut.hair", hair_file(1, 1, ends).substr(0, 140)), "cut.hair: the file is cut short"));
    EXPECT_TRUE(contains(files.error_of("odd.hair", hair_file(1, 4000000000, ends)), "odd.hair: its strands have"));
}

TEST(CurveFiles, ConvertKeepsThem) {
    Scratch files;
    Random random(2);
    Scene scene = files.scene(
        "render = { size = [16, 16], spp = 2 }\ncamera.position = [0, 0, 5]\nmaterial.m = { eumelanin = 0.5 }");
    for (const CurveBasis basis : {CurveBasis::points, CurveBasis::bezier, CurveBasis::catmull_rom}) {
        const auto mesh = std::make_shared<Mesh>(random_strands(random, basis, 20, 4, 0.3f, 0.05f));
        mesh->profile = basis == CurveBasis::bezier ? CurveProfile::flat : CurveProfile::round;
        add_mesh(scene, mesh, 0).name = kCurveBasisNames[static_cast<int>(basis)];
    }
    convert_scene(scene, files / "converted.toml");
    EXPECT_TRUE(identical(render(cpu(), files.load(files / "converted.toml")), render(cpu(), scene)));
    EXPECT_EQ(files.warnings, std::vector<std::string>());
}

}  // namespace
}  // namespace blitray::testing
