#include <nlohmann/json.hpp>

#include "abi/spelling.h"
#include "abi/struct_map.h"
#include "formats/files.h"
#include "tests/api/c_api.h"
#include "tests/support/cli.h"

namespace blitray::testing {
namespace {

TEST(LibraryStructs, HaveEveryKeyOfTheSceneFileAndItsChoices) {
    for (const Section section : {Section::node, Section::material, Section::texture, Section::light, Section::camera,
                                  Section::render, Section::fog, Section::environment}) {
        const StructLayout& layout = StructMap::of(section).layout();
        for (const Field& key : fields_in(section)) {
            const std::set<std::string_view> elsewhere = {"file",        "scene",     "variant", "keyframes", "grid",
                                                          "light_group", "replaces",  "output",  "layers",    "denoise",
                                                          "denoiser",    "bits",      "half",    "dpi",       "fps",
                                                          "first_frame", "last_frame"};
            if (!key.storage || elsewhere.contains(key.key) || key.kind == FieldKind::resolution) continue;
            const std::string name = std::string(key.key) + (key.kind == FieldKind::texture ? "_texture" : "");
            const auto field = std::ranges::find(layout.fields, name, &LayoutField::name);
            ASSERT_NE(field, layout.fields.end()) << layout.name << " lacks " << name;
            if (key.kind != FieldKind::choice) continue;
            const ConstantGroup& group = *std::ranges::find(constant_groups(), field->constants, &ConstantGroup::type);
            ASSERT_EQ(group.constants.size(), key.choices.size()) << name;
            for (const Constant& constant : group.constants)
                EXPECT_EQ(lower_case(member_name(constant, group)), key.choices.at(constant.value));
        }
    }
    for (const StructLayout& layout : all_layouts()) {
        size_t end = 0;
        for (const LayoutField& field : layout.fields) EXPECT_EQ(std::exchange(end, end + field.size), field.offset);
        EXPECT_EQ(end, layout.size) << layout.name << " has padding";
    }
}

// The file is never edited.
TEST_F(Cli, EveryFieldAndConstantOfTheFirstReleaseIsWhereItWas) {
    ASSERT_EQ(run("blitray layout --format json"), 0);
    const auto now = nlohmann::json::parse(out);
    std::istringstream released(read_text("tests/api/layout-0.1.txt"));
    size_t count = 0;
    for (std::string owner, name; released >> owner >> name; ++count) {
        int value = 0;
        released >> value;
        const bool is_constant = name.starts_with("BLITRAY_");
        EXPECT_EQ(
            is_constant ? now["constants"].at(owner).at(name) : now["structs"].at(owner)["fields"].at(name)["offset"],
            value)
            << owner << "." << name;
    }
    EXPECT_GT(count, 300U);
}

TEST(LibraryStructs, DescribeThemselves) {
    const char* name = nullptr;
    const char* type = nullptr;
    int32_t count = 0;
    size_t offset = 0, size = 0;
    ASSERT_OK(blitray_describe_field("blitray_collider", 10, &name, &type, &count, &offset, &size));
    EXPECT_EQ(fmt::format("{} {}[{}] {} {}", type, name, count, offset, size),
              fmt::format("float matrix[12] {} 48", offsetof(blitray_collider, matrix)));
    ASSERT_OK(blitray_describe_struct(blitray_struct_count() - 1, &name, &size, &count));
    EXPECT_OK(blitray_check_struct(name, size));
    EXPECT_REFUSED(blitray_describe_struct(blitray_struct_count(), &name, &size, &count), "there is no structs[");
    EXPECT_REFUSED(blitray_check_field("blitray_collider", "radius", 32, 4),
                   "blitray_collider.radius has 4 bytes at offset 20");
    EXPECT_REFUSED(blitray_check_struct("blitray_colider", 4), "did you mean 'blitray_collider'");
}

TEST(LibraryScenes, TakeAShorterStructFromAnOlderHeader) {
    struct Older {
        int32_t shape, material;
        float position[3], radius;
    };
    const LibraryScene scene;
    const Older older[] = {{BLITRAY_SPHERE, BLITRAY_NONE, {1, 2, 3}, 0.5f}, {BLITRAY_DISK, BLITRAY_NONE, {4, 5, 6}, 2}};
    const auto* as_colliders = reinterpret_cast<const blitray_collider*>(older);
    ASSERT_OK(blitray_set_colliders(scene.handle, 0, 2, as_colliders, sizeof(Older)));
    blitray_collider second = scene.colliders()[1];
    EXPECT_EQ(second.position.y, 5);
    EXPECT_EQ(second.scale.x * second.visible, 1) << "what it lacks has its default";

    second.holdout = 1;
    ASSERT_OK(blitray_set_colliders(scene.handle, 1, 1, &second, sizeof second));
    ASSERT_OK(blitray_set_colliders(scene.handle, 0, 2, as_colliders, sizeof(Older)));
    EXPECT_EQ(scene.colliders()[1].holdout, 1) << "or keeps its value";

    Older back[3] = {};
    ASSERT_OK(blitray_get_colliders(scene.handle, 0, 2, reinterpret_cast<blitray_collider*>(back), sizeof(Older)));
    EXPECT_EQ(back[1].radius, 2);
    EXPECT_EQ(back[2].material, 0) << "nothing is written beyond them";
}

TEST(LibraryScenes, RefuseBadInputByElementAndFieldAndStayAsTheyWere) {
    const LibraryScene scene("scenes/spheres.toml");
    const std::string before = scene.state();
    const auto set_with = [&](const std::function<void(blitray_collider*)>& corrupt) {
        std::vector<blitray_collider> colliders(30, default_of(blitray_default_collider));
        corrupt(colliders.data());
        return blitray_set_colliders(scene.handle, 0, 30, colliders.data(), sizeof colliders[0]);
    };
    EXPECT_REFUSED(set_with([](auto* c) { c[29].material = 99; }), "colliders[29].material: it is 99");
    EXPECT_REFUSED(set_with([](auto* c) { c[2].position.y = NAN; }),
                   "colliders[2].position: 'position' must be a finite");
    EXPECT_REFUSED(set_with([](auto* c) { c[2].radius = -1; }), "colliders[2].radius");
    EXPECT_REFUSED(set_with([](auto* c) { c[2].shape = 8; }), "colliders[2].shape: it is 8, which is no blitray_shape");
    EXPECT_REFUSED(set_with([](auto* c) { c[2].shape = BLITRAY_MESH; }), "colliders[2].mesh");
    EXPECT_REFUSED(set_with([](auto* c) { c[2].visible = 2; }), "colliders[2].visible");
    EXPECT_REFUSED(set_with([](auto* c) { c[2].matrix[5] = 0; }), "colliders[2].matrix");
    EXPECT_REFUSED(set_with([](auto* c) { c[2].radius = c[2].scale.x = 1e10f; }), "reaches beyond");
    EXPECT_REFUSED(set_with([](auto* c) { c[2].parent = 7, c[7].parent = 2; }), "colliders[2].parent");
    EXPECT_REFUSED(set_with([](auto* c) { c[0] = {}; }), "colliders[0].");

    blitray_material material = default_of(blitray_default_material);
    EXPECT_REFUSED(blitray_set_materials(nullptr, 0, 1, &material, sizeof material), "scene is null");
    EXPECT_REFUSED(blitray_set_materials(scene.handle, 0, 1, nullptr, sizeof material), "is null");
    EXPECT_REFUSED(blitray_set_materials(scene.handle, 500, 1, &material, sizeof material), "first is 500");
    EXPECT_REFUSED(blitray_set_materials(scene.handle, 0, 1, &material, sizeof material + 4), "from a newer blitray");
    EXPECT_REFUSED(blitray_set_materials(scene.handle, 0, 1, &material, 8), "cuts off the field 'color'");
    material.coat_texture = 77;
    EXPECT_REFUSED(blitray_set_materials(scene.handle, 0, 1, &material, sizeof material), "materials[0].coat_texture");
    blitray_camera camera = default_of(blitray_default_camera);
    camera.target = camera.position;
    EXPECT_REFUSED(blitray_set_cameras(scene.handle, 0, 1, &camera, sizeof camera), "cameras[0].target");
    EXPECT_REFUSED(blitray_remove(scene.handle, BLITRAY_CAMERAS, 0, scene.count(BLITRAY_CAMERAS)), "the last camera");
    EXPECT_REFUSED(blitray_set(scene.handle, "environment.file=nowhere.hdr"), "nowhere.hdr");

    const float texels[] = {0, 1, NAN, 1};
    EXPECT_REFUSED(blitray_add_texture(scene.handle, texels, 16, 2, 2, 1, BLITRAY_FLOAT32, 0, nullptr),
                   "row 1, column 0");
    EXPECT_REFUSED(blitray_add_texture(scene.handle, texels, 16, 2, 2, 4, BLITRAY_UINT8, 9, nullptr),
                   "byte_count is 16");
    EXPECT_REFUSED(blitray_add_texture(scene.handle, texels, 16, 2, 2, 4, BLITRAY_UINT8, INT64_MIN, nullptr),
                   "row_stride");
    blitray_vertex vertices[3] = {};
    const uint32_t indices[] = {0, 1, 3};
    EXPECT_REFUSED(blitray_add_mesh(scene.handle, vertices, 3, sizeof vertices[0], indices, 1, nullptr),
                   "indices[2] is 3");
    vertices[1].uv.y = INFINITY;
    EXPECT_REFUSED(blitray_add_mesh(scene.handle, vertices, 3, sizeof vertices[0], indices, 0, nullptr),
                   "vertices[1].uv.y");
    EXPECT_TRUE(scene.state() == before);

    blitray_scene* gone = nullptr;
    EXPECT_EQ(blitray_load_scene("nowhere.gltf", &gone), BLITRAY_BAD_FILE);
    ASSERT_OK(blitray_create_scene(&gone));
    EXPECT_REFUSED(blitray_clear(reinterpret_cast<blitray_renderer*>(gone)), "never was one");
    blitray_destroy_scene(gone);
    blitray_destroy_scene(gone);
    EXPECT_REFUSED(blitray_set(gone, "render.spp=1"), "has been destroyed");
}

// An unlit quad fills the picture, a texel a pixel.
TEST(LibraryScenes, ShowPixelsOfEveryTypeChannelCountAndStrideAndSaveThem) {
    const LibraryScene scene;
    for (const char* setting :
         {"render.size=5,3", "render.filter=box", "render.mipmaps=false", "camera.type=orthographic",
          "camera.view_size=3", "camera.position=0,2,0", "camera.target=0,0,0"})
        scene.set(setting);
    blitray_texture texture = default_of(blitray_default_texture);
    texture.filter = BLITRAY_NEAREST;
    texture.color_space = BLITRAY_COLOR_SPACE_LINEAR;
    ASSERT_OK(blitray_set_textures(scene.handle, 0, 1, &texture, sizeof texture));
    blitray_material material = default_of(blitray_default_material);
    material.color = {1, 1, 1};
    material.color_texture = 0;
    material.unlit = 1;
    ASSERT_OK(blitray_set_materials(scene.handle, 0, 1, &material, sizeof material));
    blitray_collider quad = default_of(blitray_default_collider);
    quad.shape = BLITRAY_QUAD;
    quad.size = {5, 1, 3};
    quad.material = 0;
    scene.add(quad);
    const LibraryRenderer renderer(scene);
    const Scratch files;
    for (int trial = 0; trial < 36; ++trial) {
        const int type = trial % 3, channels = 1 + trial / 3 % 4, width = 1 << type;
        const int row = 5 * channels * width, strides[] = {0, row + 3, -row - 1}, stride = strides[trial / 12];
        const auto level = [](int x, int y, int c) { return 10 + 50 * y + 9 * x + 20 * c; };
        Bytes bytes(1 + 3 * (row + 3));  // from 1, to be misaligned
        for (int i = 0; i < 15 * channels; ++i) {
            const int y = i / channels / 5, value = level(i / channels % 5, y, i % channels);
            const uint16_t deep = value * 257;
            const float real = static_cast<float>(value) / 255;
            const void* forms[] = {&value, &deep, &real};
            const int start = stride < 0 ? (y - 2) * stride : y * std::max(stride, row);
            memcpy(&bytes[1 + start + i % (5 * channels) * width], forms[type], width);
        }
        ASSERT_OK(
            blitray_set_texture_pixels(scene.handle, 0, &bytes[1], bytes.size() - 1, 5, 3, channels, type, stride));
        const std::vector<vec4> picture = renderer.render();
        for (int i = 0; i < 15; ++i) {
            const auto channel = [&](int c) { return level(i % 5, i / 5, channels < 3 ? 0 : c); };
            ASSERT_TRUE(near(picture[i], vec3(channel(0), channel(1), channel(2)) / 255.0f, 1e-4f))
                << "trial " << trial;
        }
        ASSERT_OK(blitray_save_scene(scene.handle, (files / "saved.toml").c_str()));
        ASSERT_TRUE(LibraryRenderer(LibraryScene(files / "saved.toml")).render() == picture) << "trial " << trial;
    }
}

TEST(LibraryScenes, CanBeCopiedStructByStructAndKeepTheirIndicesThroughRemovals) {
    const LibraryScene loaded("tests/render/all_features.toml");
    loaded.set("render.size=24,16");
    loaded.set("render.spp=2");
    const std::vector<vec4> picture = LibraryRenderer(loaded).render();
    const std::vector<blitray_collider> colliders = loaded.colliders();
    const std::vector<blitray_material> materials = loaded.materials();
    ASSERT_OK(blitray_remove(loaded.handle, BLITRAY_MATERIALS, 0, materials.size()));
    EXPECT_EQ(loaded.colliders()[0].material, BLITRAY_NONE);
    ASSERT_OK(blitray_set_materials(loaded.handle, 0, materials.size(), materials.data(), sizeof materials[0]));
    ASSERT_OK(blitray_remove(loaded.handle, BLITRAY_COLLIDERS, 0, colliders.size()));
    for (blitray_collider collider : colliders) {
        if (collider.shape == BLITRAY_MESH && collider.mesh == BLITRAY_NONE) collider.shape = BLITRAY_GROUP;
        loaded.add(collider);
    }
    EXPECT_TRUE(LibraryRenderer(loaded).render() == picture);

    int32_t index = 0;
    const char* name = nullptr;
    ASSERT_OK(blitray_set_name(loaded.handle, BLITRAY_MATERIALS, 2, "böden"));
    EXPECT_REFUSED(blitray_set_name(loaded.handle, BLITRAY_MATERIALS, 1, "böden"), "materials[2] is named");
    ASSERT_OK(blitray_remove(loaded.handle, BLITRAY_MATERIALS, 0, 1));
    ASSERT_OK(blitray_find(loaded.handle, BLITRAY_MATERIALS, "böden", &index));
    ASSERT_OK(blitray_get_name(loaded.handle, BLITRAY_MATERIALS, index, &name));
    EXPECT_EQ(fmt::format("{} {}", index, name), "1 böden");
}

// Words are replaced by values that lie at and beyond the edges of what is allowed.
TEST(LibraryScenes, RefuseOrRenderTenThousandCorruptedArrays) {
    const LibraryScene scene("tests/render/all_features.toml");
    for (const char* setting : {"render.size=3,2", "render.spp=1", "render.bounces=6", "environment.color=1"})
        scene.set(setting);
    const LibraryRenderer renderer(scene);
    Random random(7);
    const auto corrupt = [&](void* structs, size_t bytes) {
        const float odd[] = {NAN,    INFINITY, -INFINITY, 0,     -0.0f, 1,     -1, 1e-40f,
                             1e-15f, 1e-7f,    1e7f,      1e15f, 3e38f, 0.99f, 179};
        const uint32_t words[] = {bit_cast<uint32_t>(odd[random.bits() % std::size(odd)]), random.bits() % 12 - 2,
                                  bit_cast<uint32_t>(random.number()), random.bits()};
        memcpy(static_cast<char*>(structs) + random.bits() % (bytes / 4) * 4, &words[random.bits() % 4], 4);
    };
    int refused = 0, rendered = 0;
    const auto try_structs = [&]<class T>(const std::vector<T>& good, const auto& set) {
        std::vector<T> bad = good;
        for (uint32_t i = 1 + random.bits() % 3; i > 0; --i) corrupt(bad.data(), bad.size() * sizeof(T));
        // These may ask for any amount of work, and meet their limits only once the scene is packed.
        for (T& each : bad) {
            if constexpr (std::is_same_v<T, blitray_collider>) {
                each.subdivide = 0;
                each.edge_pixels = each.edge_length = 0;
            } else if constexpr (std::is_same_v<T, blitray_material>) {
                each.displacement = 0;
                each.displacement_offset = {};
            }
        }
        const std::string before = scene.state();
        if (set(bad) != BLITRAY_OK) {
            ++refused;
            ASSERT_TRUE(scene.state() == before) << blitray_last_error();
            return;
        }
        ++rendered;
        for (const vec4 pixel : renderer.render(1)) ASSERT_TRUE(is_finite(pixel.x + pixel.y + pixel.z + pixel.w));
        ASSERT_OK(set(good));
    };
    const auto try_list = [&](blitray_list list, auto get, auto set) {
        try_structs(scene.all(list, get),
                    [&](const auto& s) { return set(scene.handle, 0, s.size(), s.data(), sizeof s[0]); });
    };
    std::vector<blitray_fog> fog(1);
    ASSERT_OK(blitray_get_fog(scene.handle, fog.data(), sizeof fog[0]));
    const int32_t square = add_square(scene);
    blitray_collider holder = default_of(blitray_default_collider);
    holder.shape = BLITRAY_MESH;
    holder.mesh = square;
    scene.add(holder);
    std::vector<blitray_vertex> vertices(4);
    uint32_t indices[6];
    ASSERT_OK(blitray_get_mesh(scene.handle, square, vertices.data(), 4, sizeof vertices[0], indices, 2));
    for (int i = 0; i < 10'000 && !HasFailure(); ++i) {
        SCOPED_TRACE(i);
        if (i % 10 < 4) try_list(BLITRAY_COLLIDERS, blitray_get_colliders, blitray_set_colliders);
        if (i % 10 >= 4 && i % 10 < 7) try_list(BLITRAY_MATERIALS, blitray_get_materials, blitray_set_materials);
        if (i % 10 == 7) try_list(BLITRAY_TEXTURES, blitray_get_textures, blitray_set_textures);
        if (i % 10 == 8) try_list(BLITRAY_LIGHTS, blitray_get_lights, blitray_set_lights);
        if (i % 30 == 9) try_list(BLITRAY_CAMERAS, blitray_get_cameras, blitray_set_cameras);
        if (i % 30 == 19)
            try_structs(fog, [&](const auto& s) { return blitray_set_fog(scene.handle, s.data(), sizeof s[0]); });
        if (i % 30 != 29) continue;
        try_structs(vertices, [&](const auto& s) {
            return blitray_set_mesh(scene.handle, square, s.data(), 4, sizeof s[0], indices, 2);
        });
    }
    EXPECT_EQ(refused + rendered, 10'000);
    EXPECT_GT(std::min(refused, rendered), 2000);
}

}  // namespace
}  // namespace blitray::testing
