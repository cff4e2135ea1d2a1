// Input past a limit is refused before it takes memory, and cost follows the size of the job.
#include <sys/resource.h>
#include <zlib.h>

#include <numeric>

#include "formats/ear_clipping.h"
#include "tests/support/cli.h"

namespace blitray::testing {
namespace {

std::string repeated(size_t count, const std::function<std::string(size_t)>& piece, std::string_view separator = "") {
    std::string text;
    for (size_t i = 0; i < count; ++i) text.append(i > 0 ? separator : "").append(piece(i));
    return text;
}

std::string repeated(size_t count, const std::string& piece, std::string_view separator = "") {
    return repeated(
        count, [&](size_t) { return piece; }, separator);
}

// `members` may use accessor 0, a triangle's corners, and accessor 1, two times.
std::string gltf_with(const std::string& members, const std::string& accessors = "") {
    return fmt::format(R"({{"asset": {{"version": "2.0"}},
        "buffers": [{{"uri": "data:;base64,AAAAAAAAgD8AAAAAAACAPwAAAAAAAAAAAAAAAAAAAAAAAAAA"}}],
        "bufferViews": [{{"buffer": 0, "byteLength": 36}}],
        "accessors": [{{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}},
                      {{"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR"}}{}], {}}})",
                       accessors, members);
}

constexpr const char* kOneMesh = R"("meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}])";

// A zlib stream of `blocks` times 16 MB of zeros, without its end.
std::string deflated_zeros(size_t blocks, bool as_gzip) {
    z_stream stream = {};
    deflateInit2(&stream, 9, Z_DEFLATED, MAX_WBITS + (as_gzip ? 16 : 0), 8, Z_DEFAULT_STRATEGY);
    Bytes zeros(1 << 24);
    std::string pieces[2];
    for (std::string& piece : pieces) {
        piece.resize(1 << 16);
        stream.next_in = zeros.data();
        stream.avail_in = zeros.size();
        stream.next_out = reinterpret_cast<Bytef*>(piece.data());
        stream.avail_out = piece.size();
        deflate(&stream, Z_FULL_FLUSH);
        piece.resize(piece.size() - stream.avail_out);
    }
    deflateEnd(&stream);
    return pieces[0] + repeated(blocks - 1, pieces[1]);
}

double child_seconds() {
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

#ifdef BLITRAY_SANITIZE
constexpr const char* kUnderTwoGigabytes = "";
#else
constexpr const char* kUnderTwoGigabytes = "ulimit -v 2000000;";
#endif

class Limits : public Cli {
protected:
    void expect_within(double seconds, const std::string& arguments, int status) {
        const double before = child_seconds();
        EXPECT_EQ(run(fmt::format("{} taskset -c 0 blitray {}", kUnderTwoGigabytes, arguments)), status) << err;
        EXPECT_LT(child_seconds() - before, seconds * kSlowdown) << shortened(arguments, 80);
    }

    void expect_past_limit(const std::string& name, const std::string& contents, std::string_view limit,
                           const std::string& named = "") {
        files.write(name, contents);
        expect_within(2, "check " + name, 1);
        EXPECT_TRUE(contains(err, (named.empty() ? name : named) + ":"));
        EXPECT_TRUE(contains(err, limit));
    }

    // The sizes are such that a quadratic cost takes over ten times as long as is allowed.
    void expect_quick(const std::string& name, const std::string& contents, const std::string& flags = "") {
        files.write(name, contents);
        expect_within(3, fmt::format("render {} --device cpu --size 4x4 --spp 1 -o o.pfm {}", name, flags), 0);
    }
};

TEST_F(Limits, NodesAreCountedBeforeAnyInstanceIsMade) {
    constexpr const char* kLimit = "limit of 16,777,216 nodes";
    expect_past_limit("a.pbrt",
                      "ObjectBegin \"o\"" + repeated(4096, " Shape \"disk\"") + " ObjectEnd" +
                          repeated(4097, " ObjectInstance \"o\""),
                      kLimit);
    expect_past_limit("a.xml",
                      "<scene version='3.0.0'><shape type='shapegroup' id='g'>" +
                          repeated(4096, "<shape type='cube'/>") + "</shape>" +
                          repeated(4097, "<shape type='instance'><ref id='g'/></shape>") + "</scene>",
                      kLimit);
    expect_past_limit(
        "a.gltf",
        gltf_with(
            kOneMesh +
                std::string(
                    R"(, "nodes": [{"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 2}}}}])"),
            R"(, {"componentType": 5126, "count": 17000000, "type": "VEC3"})"),
        kLimit);
    expect_past_limit("b.gltf",
                      gltf_with(fmt::format(R"("meshes": [{{"primitives": [{}]}}], "nodes": [{}])",
                                            repeated(4096, R"({"attributes": {"POSITION": 0}})", ","),
                                            repeated(4097, R"({"mesh": 0})", ","))),
                      kLimit);
    files.write("parts.pbrt", repeated(4096, "Shape \"disk\"\n"));
    expect_past_limit("a.toml", repeated(4097, "[[collider]]\nshape = 'mesh'\nfile = 'parts.pbrt'\n"), kLimit);
    expect_past_limit("b.pbrt", repeated(4097, "Include \"parts.pbrt\"\n"), kLimit);
    files.write("parts.xml", "<scene>" + repeated(4096, "<shape type='cube'/>") + "</scene>");
    expect_past_limit("b.xml", "<scene>" + repeated(4097, "<include filename='parts.xml'/>") + "</scene>", kLimit);
}

TEST_F(Limits, IncludesThatDoubleAreCountedBeforeTheyAreRead) {
    for (int i = 1; i < 30; ++i)
        files.write(fmt::format("{}.pbrt", i), repeated(2, fmt::format("Include \"{}.pbrt\"\n", i + 1)));
    files.write("30.pbrt", repeated(3000, "Shape \"sphere\"\n"));
    expect_past_limit("0.pbrt", "Include \"1.pbrt\"", "may include 20,000 files");
}

TEST_F(Limits, TrianglesAreCountedBeforeTheyAreMade) {
    constexpr const char* kLimit = "limit of 536,870,912 triangles";
    expect_past_limit("a.gltf",
                      gltf_with(fmt::format(R"("meshes": [{{"primitives": [{}]}}], "nodes": [{{"mesh": 0}}])",
                                            repeated(100, R"({"attributes": {"POSITION": 2}})", ",")),
                                R"(, {"componentType": 5126, "count": 22000000, "type": "VEC3"})"),
                      kLimit);
    expect_past_limit(
        "a.pbrt", repeated(60000, [](size_t i) { return fmt::format("Shape \"sphere\" \"float zmax\" 0.{:05}\n", i); }),
        kLimit);
}

TEST_F(Limits, DecodedBytesAreCountedBeforeTheyAreMade) {
    constexpr const char* kLimit = "limit of 137,438,953,472 decoded bytes";
    files.write("zeros.ply.gz", deflated_zeros(512, true));
    expect_past_limit("a.pbrt", R"(Shape "plymesh" "string filename" "zeros.ply.gz")", "limit of 100 times its size",
                      "zeros.ply.gz");
    files.write("zeros.serialized", std::string("\x1c\x04\x04\x00", 4) + deflated_zeros(512, false));
    expect_past_limit(
        "a.xml", "<scene><shape type='serialized'><string name='filename' value='zeros.serialized'/></shape></scene>",
        "limit of 100 times its size", "zeros.serialized");
    expect_past_limit(
        "a.gltf",
        gltf_with(
            R"("meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 2}}]}], "nodes": [{"mesh": 0}])",
            R"(, {"componentType": 5126, "count": 20000000000, "type": "VEC3"})"),
        kLimit);
    // The header of a lossless WebP of 16,384 x 16,384, which needs hardly more than that to be whole.
    const std::string image("RIFF\x12\0\0\0WEBPVP8L\6\0\0\0\x2f\xff\xff\xff\x0f\0", 26);
    const auto with_image = [&](size_t i) {
        files.write(fmt::format("{}.webp", i), image);
        return fmt::format("texture.t{0}.file = '{0}.webp'\nmaterial.m{0}.color = 't{0}'\n", i);
    };
    expect_past_limit("a.toml", repeated(130, with_image), kLimit);
    if (kSlowdown == 1) expect_past_limit("b.toml", repeated(3, with_image), "limit of what is free for this process");
}

TEST_F(Limits, FlagsHaveLimitsToo) {
    expect_within(2, "render grey.toml --frames 0:16777216 --camera all", 1);
    EXPECT_TRUE(contains(err, "grey.toml: error: 16,777,217 pictures are past the limit of 1,000,000"));
    expect_within(2, fmt::format("check grey.toml --set 'render.spp={{{}a=1}}'", repeated(20000, "a.")), 2);
    EXPECT_TRUE(contains(err, "a key is nested too deeply"));
}

TEST_F(Limits, CostFollowsTheJob) {
    expect_quick("line.xml", "<scene>" + repeated(20000, [](size_t i) {
                                 return fmt::format("<shape type='sphere'><point name='center' x='{}'/></shape>",
                                                    3 * i);
                             }) + "</scene>");
    expect_quick("domes.pbrt", repeated(5000, "Translate 3 0 0 Shape \"sphere\" \"float zmax\" 0.5\n"));
    const auto animation = [](size_t i) {
        return fmt::format(
            R"({{"samplers": [{{"input": 1, "output": 2}}], "channels": [{{"sampler": 0, "target": {{"node": {}, "path": "translation"}}}}]}})",
            i);
    };
    expect_quick("many.gltf",
                 gltf_with(fmt::format(R"("nodes": [{}], "animations": [{}])", repeated(20000, "{}", ","),
                                       repeated(20000, animation, ",")),
                           R"(, {"bufferView": 0, "componentType": 5126, "count": 2, "type": "VEC3"})"),
                 "--frames 1:1");
    const auto corner = [](size_t i) {
        const double turn = static_cast<double>(i < 32768 ? i : 65535 - i) / 6;
        const double radius = turn / 6 + (i < 32768 ? 1 : 0.6);
        return fmt::format("v {} {} 0\n", radius * cos(turn), radius * sin(turn));
    };
    expect_quick("spiral.obj",
                 repeated(65536, corner) + "f" + repeated(65536, [](size_t i) { return fmt::format(" {}", i + 1); }));
}

TEST_F(Limits, WarningsOfOneKindStopAtAFewAndACount) {
    files.write("a.mtl", repeated(20000, [](size_t i) { return fmt::format("newmtl known{}\n", i); }) + "Nonsense 1\n");
    expect_quick("a.obj", "mtllib a.mtl\n" + repeated(20000, [](size_t i) {
                              return fmt::format("usemtl unknown{0}\nv {0} 0 0\nv {0} 1 0\nv {0} 0 1\nf -1 -2 -3\n", i);
                          }));
    EXPECT_LT(std::ranges::count(err, '\n'), 15);
    for (const char* part : {"no material is named 'unknown0'; did you mean 'known0'?",
                             "a.obj: warning: 19,992 more like", "'Nonsense' is ignored"})
        EXPECT_TRUE(contains(err, part));
    files.write("a.toml", repeated(50, [](size_t i) {
                    return fmt::format("texture.t{0}.file = '{0}.png'\nmaterial.m{0}.color = 't{0}'\n", i);
                }));
    expect_refusal("blitray check a.toml", "50 assets could not be loaded");
}

TEST(SharedVertices, EachPrimitiveGetsThoseThatItUses) {
    Scratch files;
    // Three triangles in a row, and then the indices 0 to 8.
    std::string data;
    for (int i = 0; i < 9; ++i) {
        const vec3 corner(i, i % 3 == 1 ? 1 : 0, 0);
        data.append(reinterpret_cast<const char*>(&corner), sizeof corner);
    }
    files.write("row.bin", data + std::string("\0\1\2\5\4\3\6\7\x8", 9));
    const auto indices = [](size_t i) {
        return fmt::format(
            R"({{"bufferView": 0, "byteOffset": {}, "componentType": 5121, "count": 3, "type": "SCALAR"}})",
            108 + 3 * i);
    };
    const auto primitive = [](size_t i) {
        return fmt::format(R"({{"attributes": {{"POSITION": 0}}, "indices": {}}})", i + 1);
    };
    const Scene scene = files.load(files.write(
        "row.gltf",
        fmt::format(
            R"({{"asset": {{"version": "2.0"}}, "buffers": [{{"uri": "row.bin"}}], "bufferViews": [{{"buffer": 0, "byteLength": 117}}],
        "accessors": [{{"bufferView": 0, "componentType": 5126, "count": 9, "type": "VEC3"}}, {}],
        "meshes": [{{"primitives": [{}]}}], "nodes": [{{"mesh": 0}}]}})",
            repeated(3, indices, ","), repeated(3, primitive, ","))));
    const Mesh& second = *scene.nodes.at(2).mesh;
    EXPECT_EQ(second.positions, (std::vector<vec3>{{3, 0, 0}, {4, 1, 0}, {5, 0, 0}}));
    EXPECT_EQ(second.triangles, (std::vector<glm::uvec3>{{2, 1, 0}}));
}

// Brute force: each ear is the first corner, going round, that is convex and holds no corner that started out
// otherwise.
TEST(EarClipping, TakesTheEarsThatTryingEveryCornerWould) {
    Random random(14);
    for (int polygon = 0; polygon < 500; ++polygon) {
        // On a coarse grid, so that corners coincide and lie on each other's edges. Every third one crosses itself.
        std::vector<glm::dvec2> points(5 + random.bits() % 60);
        for (size_t i = 0; i < points.size(); ++i) {
            const float turn =
                polygon % 3 == 0 ? random.number() : static_cast<float>(i) / static_cast<float>(points.size());
            points[i] = round(on_circle(turn) * (1 + 12 * random.number()));
        }
        const auto turn = [&](uint32_t a, uint32_t b, uint32_t c) {
            return cross(glm::dvec3(points[b] - points[a], 0), glm::dvec3(points[c] - points[a], 0)).z;
        };
        std::vector<uint32_t> ring(points.size());
        std::iota(ring.begin(), ring.end(), 0);
        std::vector<uint32_t> blockers = ring;
        std::erase_if(blockers, [&](uint32_t i) {
            return turn((i + ring.size() - 1) % ring.size(), i, (i + 1) % ring.size()) > 0;
        });
        const auto is_ear = [&](uint32_t a, uint32_t b, uint32_t c) {
            return turn(a, b, c) >= 0 && std::ranges::none_of(blockers, [&](uint32_t p) {
                       return points[p] != points[a] && points[p] != points[b] && points[p] != points[c] &&
                              turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0;
                   });
        };
        std::vector<glm::uvec3> expected;
        for (bool is_tangled = false; ring.size() >= 3; ring.erase(ring.begin() + 1)) {
            for (size_t tried = 0; !is_tangled && !is_ear(ring[0], ring[1], ring[2]);
                 is_tangled = ++tried == ring.size())
                std::rotate(ring.begin(), ring.begin() + 1, ring.end());
            expected.emplace_back(ring[0], ring[1], ring[2]);
            std::erase(blockers, ring[1]);
        }
        ASSERT_EQ(clip_ears(points), expected) << polygon;
    }
}

}  // namespace
}  // namespace blitray::testing
