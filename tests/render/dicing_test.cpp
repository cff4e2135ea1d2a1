// Subdivision and displacement, against the schemes' own rules and closed forms.
#include "formats/convert.h"
#include "pack/scene_packer.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

// From -1 to 1, with a material and UVs for each pair of faces.
constexpr const char* kCubeOfQuads = R"(v -1 -1 -1
v 1 -1 -1
v 1 1 -1
v -1 1 -1
v -1 -1 1
v 1 -1 1
v 1 1 1
v -1 1 1
vt 0 0
vt 1 0
vt 1 1
vt 0 1
usemtl ends
f 4/1 3/2 2/3 1/4
f 5/1 6/2 7/3 8/4
usemtl sides
f 1/1 2/2 6/3 5/4
f 2/1 3/2 7/3 6/4
f 3/1 4/2 8/3 7/4
f 4/1 1/2 5/3 8/4
)";

using Polygons = std::vector<std::vector<size_t>>;

// One step of Catmull and Clark 1978, for a closed mesh.
void refine_by_the_book(std::vector<glm::dvec3>& points, Polygons& faces) {
    const size_t count = points.size();
    std::vector<glm::dvec3> next(count);
    std::vector<double> valences(count);
    std::map<std::pair<size_t, size_t>, size_t> middles;
    Polygons quads;
    for (const std::vector<size_t>& face : faces) {
        glm::dvec3 center(0);
        for (const size_t i : face) center += points[i] / static_cast<double>(face.size());
        const size_t center_index = append(next, center);
        const auto middle = [&](size_t a, size_t b) {
            const auto [entry, is_new] = middles.try_emplace(std::minmax(a, b), next.size());
            if (is_new) next.push_back((points[a] + points[b]) / 4.0);
            return entry->second;
        };
        for (size_t c = 0; c < face.size(); ++c) {
            const size_t at = face[c];
            const size_t ahead = face[(c + 1) % face.size()];
            quads.push_back(
                {at, middle(at, ahead), center_index, middle(at, face[(c + face.size() - 1) % face.size()])});
            next[quads.back()[1]] += center / 4.0;
            next[at] += center + points[ahead];
            ++valences[at];
        }
    }
    for (size_t i = 0; i < count; ++i) next[i] = (next[i] / valences[i] + points[i] * (valences[i] - 2)) / valences[i];
    points = next;
    faces = quads;
}

std::vector<vec3> points_of(const PackedScene& packed) {
    std::vector<vec3> points;
    points.reserve(packed.vertices.size());
    for (const Vertex& vertex : packed.vertices) points.push_back(to_vec3(vertex.position));
    return points;
}

float farthest_along(const PackedScene& packed, vec3 direction) {
    float farthest = -kFar;
    for (const vec3 p : points_of(packed)) farthest = max(farthest, dot(p, direction));
    return farthest;
}

// Each edge has a twin that runs the other way, between the very same positions.
bool is_closed(const PackedScene& packed) {
    std::map<std::array<float, 6>, int> edges;
    for (size_t i = 0; i < packed.triangles.size(); ++i) {
        const TriangleCorners p = packed_corners(packed, i);
        for (int c = 0; c < 3; ++c) {
            const vec3 a = p.at(c), b = p.at((c + 1) % 3);
            ++edges[{a.x, a.y, a.z, b.x, b.y, b.z}];
            --edges[{b.x, b.y, b.z, a.x, a.y, a.z}];
        }
    }
    return !edges.empty() && std::ranges::all_of(edges, [](const auto& edge) { return edge.second == 0; });
}

class Subdividing : public ::testing::Test {
protected:
    Scene scene_of(const std::string& keys, const std::string& obj = kCubeOfQuads, const std::string& more = "") {
        files.write("cage.obj", obj);
        return files.scene(
            fmt::format("collider = [{{ name = 'cage', shape = 'mesh', file = 'cage.obj', {} }}]\n{}", keys, more));
    }

    Scratch files;
};

TEST_F(Subdividing, CatmullClarkGivesTheLimitOfItsRulesForAnyPolygons) {
    // A crooked pyramid on a pentagonal prism.
    Random random(2);
    std::vector<glm::dvec3> points = {{0, 2, 0}};
    Polygons faces = {{10, 9, 8, 7, 6}};
    for (int i = 0; i < 10; ++i) {
        const float angle = 0.4f * kPi * static_cast<float>(i);
        points.emplace_back(vec3(sinf(angle), i < 5 ? 1 : 0, cosf(angle)) + 0.1f * random.in_cube());
    }
    for (size_t i = 0; i < 5; ++i)
        faces.insert(faces.end(), {{0, 1 + i, 1 + (i + 1) % 5}, {1 + i, 6 + i, 6 + (i + 1) % 5, 1 + (i + 1) % 5}});
    std::string obj;
    for (const glm::dvec3 p : points) obj += fmt::format("v {} {} {}\n", p.x, p.y, p.z);
    for (const std::vector<size_t>& face : faces) {
        obj += "\nf";
        for (const size_t i : face) obj += fmt::format(" {}", i + 1);
    }
    const PackedScene packed = pack(scene_of("subdivide = 2", obj + "\n"));
    EXPECT_EQ(packed.triangles.size(), 40 * 4 * 2U);
    EXPECT_TRUE(is_closed(packed));
    size_t count = 0;
    for (int level = 1; level <= 7; ++level) {
        refine_by_the_book(points, faces);
        if (level == 2) count = points.size();
    }
    const std::vector<vec3> own = points_of(packed);
    EXPECT_EQ(own.size(), count);
    for (size_t i = 0; i < count; ++i) {
        const auto distance = [&](vec3 p) { return length(p - vec3(points[i])); };
        EXPECT_LT(distance(std::ranges::min(own, {}, distance)), 2e-4f) << i;
    }
}

TEST_F(Subdividing, LoopMovesAnOctahedronsCornerToItsLimit) {
    Scene scene = files.scene("");
    add_mesh(scene, std::make_shared<Mesh>(sphere_mesh(0))).subdivide = 3;
    const PackedScene packed = pack(scene);
    const float beta = (5.0f / 8 - square(3.0f / 8)) / 4;
    EXPECT_NEAR(farthest_along(packed, {0, 1, 0}), 1 - 4 / (4 + 3 / (8 * beta)), 1e-5f);
    EXPECT_EQ(packed.triangles.size(), 8 * 64U);
    EXPECT_TRUE(is_closed(packed));
}

TEST_F(Subdividing, CreasesKeepACubesCornersByTheirSharpness) {
    const auto corner = [&](const std::string& keys) {
        const PackedScene packed = pack(scene_of("subdivide = 3, " + keys));
        EXPECT_TRUE(is_closed(packed)) << keys;
        return farthest_along(packed, vec3(1)) / 3;
    };
    EXPECT_NEAR(corner("crease_angle = 91"), 0.5f, 1e-5f);
    EXPECT_NEAR(corner("crease_angle = 89"), 1, 1e-5f);
    EXPECT_NEAR(corner("subdivision = 'flat'"), 1, 1e-5f);
    // After one sharp level its neighbours are the middles of the edges and faces: (9 + 4 * 2 + 1) / 24.
    EXPECT_NEAR(corner("crease_angle = 89, crease_sharpness = 1"), 0.75f, 1e-5f);
    for (const Vertex& vertex : pack(scene_of("subdivide = 2, crease_angle = 30")).vertices)
        EXPECT_NEAR(max_component(absolute(unpack_direction(vertex.normal))), 1, 1e-4f);
}

TEST_F(Subdividing, PolygonsAndCreasesOfAPlyFileSurviveAConversion) {
    files.write("cage.ply",
                "ply\nformat ascii 1.0\nelement vertex 8\nproperty float x\nproperty float y\nproperty float z\n"
                "element face 6\nproperty list uchar int vertex_indices\n"
                "element edge 3\nproperty int vertex1\nproperty int vertex2\nproperty float crease\nend_header\n"
                "-1 -1 -1 1 -1 -1 1 1 -1 -1 1 -1 -1 -1 1 1 -1 1 1 1 1 -1 1 1\n"
                "4 3 2 1 0 4 4 5 6 7 4 0 1 5 4 4 1 2 6 5 4 2 3 7 6 4 3 0 4 7\n6 2 10 6 5 10 7 6 10\n");
    const Scene scene = files.scene("collider = [{ shape = 'mesh', file = 'cage.ply', subdivide = 2 }]");
    EXPECT_NEAR(farthest_along(pack(scene), vec3(1)), 3, 1e-5f);
    convert_scene(scene, files / "converted.toml");
    EXPECT_EQ(points_of(pack(files.load(files / "converted.toml"))), points_of(pack(scene)));
    EXPECT_EQ(files.warnings, std::vector<std::string>());
}

TEST_F(Subdividing, EdgesAreAsLongAsAskedAndFinerNearTheCamera) {
    const std::string ground = R"(render.size = [100, 100]
camera = { position = [0, 1, 8], target = [0, 0, 4], fov = 90 }
texture.t = { node = "noise" }
material.m.displacement = { texture = "t", factor = 1e-6 }
collider = [{ name = "ground", shape = "quad", size = 14, material = "m" }])";
    for (const bool in_pixels : {false, true}) {
        const PackedScene packed = pack(
            files.scene(ground, {in_pixels ? "collider.ground.edge_pixels=4" : "collider.ground.edge_length=0.3"}));
        for (size_t i = 0; i < packed.triangles.size(); ++i) {
            const TriangleCorners p = packed_corners(packed, i);
            const float longest = max(length(p[1] - p[0]), max(length(p[2] - p[1]), length(p[0] - p[2])));
            const float allowed = in_pixels ? 4 * length(p[0] - vec3(0, 1, 8)) / 50 : 0.3f;
            if (fabsf(p[0].x) > 0.7f * (8 - p[0].z)) continue;
            ASSERT_LT(longest, 1.1f * allowed);
            ASSERT_GT(longest, 0.2f * allowed);
        }
    }
}

TEST_F(Subdividing, DisplacementMovesByItsHeightAndOffsetInTheRightSpaces) {
    const PackedScene packed = pack(files.scene(R"(
texture.uv = { node = "coordinates", output = "uv" }
material.m = { displacement = { texture = "uv", channel = "r", factor = 3 }, displacement_midlevel = 0.5, displacement_offset = [0, 0, 1] }
collider = [{ shape = "quad", size = 2, scale = 2, subdivide = 2, material = "m" }])"));
    EXPECT_EQ(packed.triangles.size(), 32U);
    EXPECT_NEAR(farthest_along(packed, {0, 0, 1}), 3, 1e-5f);
    for (const Vertex& vertex : packed.vertices) {
        EXPECT_NEAR(vertex.position[1], 1.5f * vertex.position[0], 1e-4f);
        EXPECT_TRUE(near(unpack_direction(vertex.normal), unit(vec3(-1.5f, 1, 0)), 1e-3f));
    }
}

TEST_F(Subdividing, ShapesKeepTheirUvsWhenTheyBecomeMeshes) {
    for (const std::string shape : {"sphere", "box", "quad"}) {
        const std::string text = R"(render = { size = [24, 24], spp = 16, bounces = 0 }
camera = { position = [1, 2, 2], target = [0, 0, 0] }
texture.uv = { node = "coordinates", output = "uv" }
material.m.emission = "uv"
collider = [{ material = "m", subdivide = 3, shape = ")" +
                                 shape + "\" }]";
        EXPECT_LT(relative_difference(render(cpu(), files.scene(text, {"material.m.displacement=1e-6"})),
                                      render(cpu(), files.scene(text))),
                  0.003)
            << shape;
    }
}

TEST_F(Subdividing, AnEditDicesAgainOnlyIfItHasToAndInstancesShareAMesh) {
    Scene scene = files.scene(R"(texture.t = { node = "noise" }
material.m.displacement = "t"
collider = [{ shape = "box", subdivide = 3, material = "m" }, { shape = "box", subdivide = 3, material = "m", position = [3, 0, 0] }])");
    Warnings warnings;
    ScenePacker packer;
    packer.update(scene, warnings);
    EXPECT_EQ(packer.packed().triangles.size(), 12 * 64U);
    const auto patches = [&](Section section) { return packer.patch(scene, {false, {{section, 0}}}, warnings); };
    scene.nodes[0].position.y = 1;
    scene.materials[0].roughness = {0.1f};
    EXPECT_TRUE(patches(Section::node) && patches(Section::material));
    packer.update(scene, warnings);
    EXPECT_EQ(packer.packed().meshes.size(), 1U);
    const std::pair<Section, std::function<void()>> edits[] = {
        {Section::material, [&] { scene.materials[0].displacement.factor = 0.5f; }},
        {Section::texture, [&] { scene.textures[0].node.numbers[1].factor += 1; }},
        {Section::node, [&] { scene.nodes[0].subdivide = 2; }}};
    for (const auto& [section, edit] : edits) {
        const size_t before = packer.packed().meshes.size();
        edit();
        EXPECT_FALSE(patches(section));
        packer.update(scene, warnings);
        EXPECT_EQ(packer.packed().meshes.size(), before + 1);
    }
}

TEST_F(Subdividing, TooManyTrianglesAreRefusedBeforeAnyIsMade) {
    files.write("cage.obj", kCubeOfQuads);
    for (const std::string keys : {"subdivide = 14", "edge_length = 1e-7", "edge_pixels = 1e-4"}) {
        const auto start = std::chrono::steady_clock::now();
        const std::string error = files.error_of("s.toml", "[[collider]]\nshape = 'mesh'\nfile = 'cage.obj'\n" + keys);
        EXPECT_TRUE(contains(error, "in subdividing"));
        EXPECT_TRUE(contains(error, "s.toml:1:"));
        EXPECT_TRUE(contains(error, "limit of 536,870,912 triangles"));
        EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::seconds(2));
    }
}

TEST_F(Subdividing, PbrtsLoopSurfacesAndDisplacedMeshesAreRead) {
    files.write("one.ply",
                "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
                "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0 1 0 0 0 1 0 3 0 1 2\n");
    const PackedScene loop = pack(files.load(files.write("loop.pbrt", R"(WorldBegin
Shape "loopsubdiv" "integer levels" 2 "point3 P" [1 1 1  1 -1 -1  -1 1 -1  -1 -1 1] "integer indices" [0 1 2  0 3 1  0 2 3  1 3 2])")));
    EXPECT_EQ(loop.triangles.size(), 64U);
    EXPECT_NEAR(farthest_along(loop, vec3(1)), 0.6f, 1e-5f);
    const PackedScene displaced = pack(files.load(files.write("moved.pbrt", R"(WorldBegin
Texture "height" "float" "constant" "float value" 0.25
Shape "plymesh" "string filename" "one.ply" "texture displacement" "height" "float edgelength" 0.9)")));
    EXPECT_EQ(displaced.triangles.size(), 4U);
    for (const vec3 p : points_of(displaced)) EXPECT_NEAR(p.z, 0.25f, 1e-6f);
}

TEST_ON_DEVICES(Displacement);

// It is black, and the camera is inside, so any light comes through a crack.
TEST_P(Displacement, NoRayEscapesFromAClosedMesh) {
    files.write("cage.obj", kCubeOfQuads);
    for (const std::string keys : {"subdivide = 4", "edge_pixels = 3", "edge_pixels = 3, subdivision = 'loop'",
                                   "edge_length = 0.2, subdivision = 'flat'", "edge_pixels = 3, crease_angle = 30"}) {
        const Scene scene = files.scene(R"(render = { size = [64, 32], spp = 16, bounces = 0 }
camera = { type = "equirectangular", position = [0.2, 0.1, 0] }
environment.color = 1
texture.t.file = "assets/grid.png"
material."cage/sides" = { displacement = { texture = "t", factor = 0.2 } }
collider = [{ shape = "mesh", file = "cage.obj", )" +
                                        keys + " }]");
        EXPECT_TRUE(is_closed(pack(scene))) << keys;
        EXPECT_EQ(mean(render(device(), scene)), vec3(0)) << keys;
    }
}

}  // namespace
}  // namespace blitray::testing
