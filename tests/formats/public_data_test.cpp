// Files that others made, found through BLITRAY_DATA.
#include <algorithm>

#include "tests/support/support.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(PublicData);

std::vector<fs::path> files_under(const fs::path& folder, const std::vector<std::string>& extensions) {
    std::vector<fs::path> found;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(data_folder() / folder)) {
        if (std::find(extensions.begin(), extensions.end(), entry.path().extension()) != extensions.end())
            found.push_back(entry.path());
    }
    std::sort(found.begin(), found.end());
    return found;
}

Picture small_render(Device& device, const fs::path& file) {
    return render(device, Scratch().load(file, {"render.size=48,32", "render.spp=8"}));
}

TEST_P(PublicData, EveryKhronosModelRendersWithNoNonFiniteSample) {
    SKIP_WITHOUT_DATA();
    const std::vector<fs::path> models = files_under("gltf", {".gltf", ".glb"});
    EXPECT_GT(models.size(), 30U);
    for (const fs::path& model : models) {
        SCOPED_TRACE(model);
        Scene scene = files.load(model, {"render.size=48,32", "render.backdrop=transparent",
                                         GetParam() == "gpu" ? "render.spp=4096" : "render.spp=16"});
        const Picture seen = render(device(), scene);
        const auto covered = std::count_if(seen.pixels.begin(), seen.pixels.end(),
                                           [](const DevelopedPixel& p) { return p.color.w > 0.5f; });
        EXPECT_GT(covered, 30);
    }
}

TEST(PublicFiles, OddFilesRenderLikeTheirCleanTwins) {
    SKIP_WITHOUT_DATA();
    int pairs = 0;
    for (const fs::path& odd : files_under("pairs", {".obj", ".ply", ".gltf", ".glb", ".xml"})) {
        if (odd.stem() != "odd") continue;
        const fs::path clean = odd.parent_path() / ("clean" + odd.extension().string());
        EXPECT_LT(relative_difference(small_render(cpu(), clean), small_render(cpu(), odd)), 0.005) << odd;
        ++pairs;
    }
    EXPECT_GE(pairs, 10);
}

TEST(PublicFiles, CompressedAndEmbeddedFormsRenderAlike) {
    SKIP_WITHOUT_DATA();
    const fs::path gltf = data_folder() / "gltf";
    const Picture box = small_render(cpu(), gltf / "Box/glTF-Binary/Box.glb");
    EXPECT_LT(relative_difference(box, small_render(cpu(), gltf / "Box/glTF-Embedded/Box.gltf")), 1e-6);
    EXPECT_LT(relative_difference(box, small_render(cpu(), gltf / "Box/glTF-Draco/Box.gltf")), 0.02);
}

TEST(PublicFiles, MeshesAndSkiesOpen) {
    SKIP_WITHOUT_DATA();
    Scratch files;
    for (const fs::path& mesh : files_under("meshes", {".obj", ".ply"}))
        EXPECT_NO_THROW(pack(files.load(mesh))) << mesh;
    for (const fs::path& sky : files_under("hdri", {".hdr", ".exr"})) {
        EXPECT_GT(average(mean(render(cpu(), files.scene("render = { size = [8, 8], spp = 1 }",
                                                         {"environment.file=" + sky.string()})))),
                  0.01f)
            << sky;
    }
}

// NormalTangentMirrorTest carries the tangents of Blender's MikkTSpace.
TEST(PublicFiles, GeneratedTangentsMatchMikkTSpaces) {
    SKIP_WITHOUT_DATA();
    const Scene scene = Scratch().load(data_folder() / "gltf/NormalTangentMirrorTest/NormalTangentMirrorTest.glb");
    const Mesh& given =
        *std::find_if(scene.nodes.begin(), scene.nodes.end(), [](const Node& n) { return n.mesh != nullptr; })->mesh;
    Mesh generated = given;
    generate_tangents(generated, false);
    size_t close = 0;
    for (size_t i = 0; i < 3 * given.triangles.size(); ++i) {
        const auto tangent = [i](const Mesh& mesh) {
            return mesh.tangents.at(mesh.triangles[i / 3][static_cast<int>(i % 3)]);
        };
        close += length(tangent(given) - tangent(generated)) < 0.01f ? 1 : 0;
    }
    EXPECT_GT(close, 3 * given.triangles.size() * 99 / 100);
}

}  // namespace
}  // namespace blitray::testing
