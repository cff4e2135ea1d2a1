#include <map>

#include "tests/kernels/probes.h"
#include "tests/support/rays.h"

extern "C" int blitray_material_size_in_c();

namespace blitray::testing {
namespace {

static_assert(std::is_trivially_copyable_v<SceneView> && std::is_trivially_copyable_v<RenderView>);
static_assert(!std::is_constructible_v<DeviceSpan<Collider>, Collider*, size_t>,
              "a host pointer must not make a device span");
static_assert(!std::is_convertible_v<DeviceSpan<const Collider>, DeviceSpan<Collider>>);

TEST_ON_DEVICES(Layout);

TEST_P(Layout, TheDeviceSeesTheHostsSizesAndOffsets) {
    std::vector<uint32_t> expected;
#define EXPECT_STRUCT(type, size) expected.push_back(sizeof(type));
#define EXPECT_FIELD(type, field, offset) expected.insert(expected.end(), {offsetof(type, field), sizeof(type::field)});
    BLITRAY_FOR_EACH_STRUCT(EXPECT_STRUCT)
    BLITRAY_FOR_EACH_FIELD(EXPECT_FIELD)
    const DeviceArray<uint32_t> numbers(device(), expected.size());
    run_probe(GetParam() == "gpu", LayoutProbe{numbers.span()}, 1);
    EXPECT_EQ(numbers.download(), expected);
}

TEST(Structs, EveryByteBelongsToAListedField) {
    std::map<std::string, size_t> covered;
#define COVER_FIELD(type, field, offset) covered[#type] += sizeof(type::field);
#define CHECK_STRUCT(type, size) EXPECT_EQ(covered[#type], sizeof(type)) << #type;
    BLITRAY_FOR_EACH_FIELD(COVER_FIELD)
    BLITRAY_FOR_EACH_STRUCT(CHECK_STRUCT)
    EXPECT_EQ(blitray_material_size_in_c(), static_cast<int>(sizeof(BlitrayMaterial)));
}

uint32_t texel_of(size_t image, size_t index, uint32_t format) {
    const uint32_t bits = hash(image, index);
    return format == kTexelsGrey8 ? (bits & 0xffu) * 0x010101u | 0xff000000u : bits;
}

// A sphere with its own material and image.
void add_textured_sphere(Scene& scene, uint32_t width, uint32_t height, uint32_t format) {
    auto image = std::make_shared<Image>(width, height, format);
    for (size_t i = 0; i < image->texel_count(); ++i) {
        const uint32_t t = texel_of(scene.nodes.size(), i, format);
        image->set(i, vec4(t & 0xffu, t >> 8 & 0xffu, t >> 16 & 0xffu, t >> 24) / 255.0f);
    }
    scene.textures.emplace_back().image = image;
    scene.materials.emplace_back().color.texture = static_cast<Index>(scene.nodes.size());
    Node& node = scene.nodes.emplace_back();
    node.shape = Shape::sphere;
    node.material = scene.materials.back().color.texture;
}

TEST_P(Layout, TexturesOfVeryDifferentSizesReadBackTexelForTexel) {
    Scene scene = empty_scene();
    add_textured_sphere(scene, 1, 1, kTexelsRgba8);
    add_textured_sphere(scene, 3, 5, kTexelsRgba8);
    add_textured_sphere(scene, 8192, 4096, kTexelsRgba8);
    for (uint32_t i = 0; i < 1000; ++i) add_textured_sphere(scene, 1 + i % 37, 1 + i % 23, i % 4);
    const PackedScene packed = pack(scene);
    EXPECT_EQ(packed.texel_buffers.size(), 2U) << "the large one has a buffer of its own, and the small ones share";
    EXPECT_LT(packed.texel_buffers[packed.textures[2].buffer].size(), 8192U * 4096 * 6) << "8 bits stay 8 bits";

    const DeviceScene on_device(device(), packed);
    for (size_t i = 0; i < scene.textures.size(); ++i) {
        const Image& image = *scene.textures[i].image;
        const DeviceArray<uint32_t> texels(device(), image.texel_count());
        run_probe(GetParam() == "gpu", TexelProbe{on_device.view(), i, texels.span()}, texels.size());
        const std::vector<uint32_t> seen = texels.download();
        size_t wrong = 0;
        for (size_t t = 0; t < seen.size(); ++t) wrong += seen[t] != texel_of(i, t, image.format) ? 1 : 0;
        ASSERT_EQ(wrong, 0U) << "texture " << i;
    }
}

TEST(Structs, ValidationNamesTheElementAndFieldThatIsOutOfRange) {
    const PackedScene good = pack(Scratch().load("scenes/showcase.toml"));
    const auto error_after = [&](const std::function<void(PackedScene&)>& corrupt) -> std::string {
        PackedScene packed = good;
        corrupt(packed);
        try {
            validate(packed);
        } catch (const Error& error) {
            return error.what();
        }
        return "accepted";
    };
    EXPECT_TRUE(
        contains(error_after([](PackedScene& p) { p.colliders[2].material = 99; }), "colliders[2].material is 99"));
    EXPECT_TRUE(contains(error_after([](PackedScene& p) { p.textures[1].offset = 1u << 30; }), "textures[1].offset"));
    EXPECT_TRUE(contains(error_after([](PackedScene& p) { p.textures[1].buffer = 77; }), "textures[1].buffer"));
    EXPECT_TRUE(contains(error_after([](PackedScene& p) { p.materials[0].texture_mask = 1u << kSlotSheen; }),
                         "materials[0].textures"));
    EXPECT_TRUE(
        contains(error_after([](PackedScene& p) { p.triangles[7].vertices[1] = ~0u; }), "triangles[7].vertices"));
    EXPECT_TRUE(contains(error_after([](PackedScene& p) { p.lights[0].collider = 500; }), "lights[0].collider"));

    TreeArrays trees = BvhAccelerator(good).arrays();
    validate_tree(trees.nodes, 0, trees.triangle_pairs.size());
    trees.nodes[0].first_child = 0;
    EXPECT_THROW(validate_tree(trees.nodes, 0, trees.triangle_pairs.size()), Error);
}

TEST(Structs, ACheckedBuildTrapsAnAccessBeyondASpan) {
#ifdef BLITRAY_CHECKED
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const DeviceArray<int> numbers(cpu(), 4);
    EXPECT_DEATH(numbers.span()[4] = 1, "");
#else
    GTEST_SKIP() << "not a checked build";
#endif
}

}  // namespace
}  // namespace blitray::testing
