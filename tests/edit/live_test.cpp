// A device's scene follows edits piece by piece, and renders as a fresh load does.
#include <malloc.h>

#include <thread>

#include "formats/images/image_file.h"
#include "scene/cameras.h"
#include "session/scene_follower.h"
#include "tests/support/random_edits.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(Live);

class Follower {
public:
    Follower(const Device& like, const Scene& scene)
        : live_(already_open(open_device(*parse_device_choice(like.id()))), Policy::interactive),
          device_(live_.device()) {
        follow(scene);
    }

    Device& device() { return device_; }

    // Returns how many bytes went to the device.
    size_t follow(const Scene& scene) {
        const size_t before = device_.uploaded_bytes();
        changed = live_.follow(scene, edits_between(std::exchange(last_, scene), scene), {}, warnings_);
        while (live_.is_building()) poll(scene);
        return device_.uploaded_bytes() - before;
    }

    void settle(const Scene& scene) {
        while (live_.has_background_work()) poll(scene);
    }

    Picture picture(const Scene& scene) {
        Renderer& renderer = *live_.renderer();
        renderer.restart(pack_camera(in_world(scene.cameras[0], place_nodes(scene)), scene.render.size),
                         scene.render.size);
        add_samples(renderer, {0, static_cast<uint32_t>(scene.render.spp)});
        return renderer.picture();
    }

    Camera camera() { return live_.renderer()->view().camera; }
    const SceneView& view() { return live_.renderer()->view().scene; }

    bool changed = false;

private:
    void poll(const Scene& scene) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        live_.poll(scene, warnings_);
    }

    SceneFollower live_;
    Device& device_;
    Warnings warnings_;
    Scene last_;
};

Node& node_named(Scene& scene, const std::string& name) {
    return scene.nodes[find_item(scene, Section::node, name)->index];
}

// Paths that differ by rounding, or in how partial alpha falls, leave a few pixels apart. A refitted light tree gives
// other noise altogether, which takes more samples to judge.
::testing::AssertionResult is_like_a_fresh_load(Follower& follower, const Picture& picture, Scene scene) {
    const Picture fresh = render(follower.device(), scene);
    if (identical(picture, fresh) || relative_difference(picture, fresh) < 0.002) return ::testing::AssertionSuccess();
    scene.render.spp = 512;
    return equal_within_noise(follower.picture(scene), render(follower.device(), scene));
}

TEST_P(Live, RandomEditsRenderLikeAFreshLoad) {
    for (uint32_t seed = 0; seed < 6 && !HasFailure(); ++seed) {
        OpenScene open(write_edited_scene(files, static_cast<int>(seed % 3)),
                       {{}, {parse_override("render.spp=16", "")}});
        const Scene& scene = open.document().scene();
        Follower follower(device(), scene);
        RandomEdits edits(open, 100 + seed);
        Picture before = follower.picture(scene);
        for (int step = 0; step < 40 && !HasFailure(); ++step) {
            const std::string label = edits.next();
            edits.move_copy_aside();
            const Camera camera = follower.camera();
            follower.follow(scene);
            const Picture after = follower.picture(scene);
            EXPECT_TRUE(is_like_a_fresh_load(follower, after, scene))
                << seed << ", " << step << ": " << label << ", in\n"
                << open.document().text();
            const bool same_camera = !label.starts_with("set camera") && follower.camera().position == camera.position;
            EXPECT_TRUE(follower.changed || !same_camera || identical(before, after)) << "no restart after " << label;
            before = after;
        }
    }
}

TEST_P(Live, AMovedMeshBecomesAnInstanceAndIsFlattenedAgainLater) {
    Scene scene = files.load(write_edited_scene(files, 0), {"material.cut.alpha=1", "node.knot.rotate=[10, 20, 30]"});
    Follower follower(device(), scene);
    const auto check = [&](uint32_t first_refusable_tag) {
        EXPECT_EQ(follower.view().trees.first_refusable_tag, first_refusable_tag);
        EXPECT_LT(relative_difference(follower.picture(scene), render(device(), scene)), 0.002);
    };
    node_named(scene, "knot").scale = {-0.7f, 0.5f, 0.6f};
    follower.follow(scene);
    check(0);
    node_named(scene, "knot").position.x = 0.5f;
    EXPECT_LT(follower.follow(scene), 1000U) << "a further step of the drag";
    check(0);
    follower.settle(scene);
    check(kRefusableTag);
    EXPECT_TRUE(identical(follower.picture(scene), render(device(), scene)));
    node_named(scene, "knot").visible = false;
    EXPECT_LT(follower.follow(scene), 1000U);
    check(0);
}

TEST_P(Live, AMaterialEditUploadsUnderAKilobyteAndExposureNothing) {
    Scene scene = files.load("scenes/showcase.toml");
    Follower follower(device(), scene);
    for (Item item{Section::material, 0}; item.index < count_in(scene, item.section); ++item.index) {
        for (const Field& field : fields_in(item.section)) {
            if (!field.storage || field.key.starts_with("emi") || field.key.starts_with("alpha") ||
                field.key.starts_with("displacement") || field.key.starts_with("volume_"))
                continue;
            FieldValue value = get_field(scene, item, field);
            if (auto* flag = std::get_if<bool>(&value)) *flag = !*flag;
            if (auto* number = std::get_if<float>(&value)) *number += 0.125f;
            if (auto* input = std::get_if<ScalarInput>(&value)) input->factor = input->factor > 0 ? 0 : 0.5f;
            if (auto* input = std::get_if<ColorInput>(&value)) input->factor = vec3(0.3f);
            put_field(scene, {item, &field, value});
            EXPECT_LT(follower.follow(scene), 1000U) << named(scene, item).name << "." << field.key;
        }
    }
    scene.render.exposure = 2;
    scene.render.tonemap = ToneMap::agx;
    EXPECT_EQ(follower.follow(scene), 0U);
    EXPECT_FALSE(follower.changed);
}

TEST_P(Live, ReplacingATextureUploadsThatTextureAlone) {
    Scene scene = files.load("scenes/spheres.toml", {"render.size=[16, 16]", "render.spp=1"});
    Follower follower(device(), scene);
    const size_t in_use = follower.device().bytes_in_use();
    scene.textures[1].image = std::make_shared<Image>(*scene.textures[1].image);
    const size_t with_mips = scene.textures[1].image->texels.size() * 4 / 3;
    EXPECT_NEAR(follower.follow(scene), with_mips, 1000);
    EXPECT_TRUE(follower.changed);
    EXPECT_NEAR(follower.device().bytes_in_use(), in_use, 1000) << "the old one is freed";
}

TEST_P(Live, KeepsTheOldSceneWhenTheNewOneDoesNotFit) {
    const Scene scene = files.load(write_edited_scene(files, 0));
    Follower follower(device(), scene);
    Device* own = &follower.device();
    const Picture before = follower.picture(scene);
    own->release_working_memory();
    own->limit_memory(own->bytes_in_use() + own->least_working_bytes() + (8 << 20));
    Scene larger = scene;
    larger.textures[0].image = std::make_shared<Image>(2048, 2048, kTexelsRgba8);
    larger.nodes[1].radius = 1;
    try {
        follower.follow(larger);
        ADD_FAILURE();
    } catch (const Error& error) {
        EXPECT_TRUE(contains(error.cause(), "texture 'pair/tiled_map_kd' (22.4 MB)"));
    }
    EXPECT_TRUE(identical(follower.picture(scene), before));
    larger.textures[0] = scene.textures[0];
    follower.follow(larger);
    EXPECT_TRUE(identical(follower.picture(larger), render(device(), larger)));
}

TEST_P(Live, MemoryStaysFlatOverAThousandEditsAndReloads) {
    const fs::path file = write_edited_scene(files, 0);
    const std::string text = read_text(file);
    OpenScene open(file, {});
    const Scene& scene = open.document().scene();
    Follower follower(device(), scene);
    std::vector<std::pair<size_t, size_t>> used;
    for (uint32_t round = 0; round < 110; ++round) {
        RandomEdits edits(open, round % 5);
        for (int step = 0; step < 9; ++step) {
            edits.next();
            follower.follow(scene);
        }
        files.write("edited.toml", text + fmt::format("\n[environment]\nfile = 'sky.pfm'\nstrength = {}\n", round + 1));
        files.write_image("sky.pfm", Image(128, 64, kTexelsRgba32f));
        files.write("pair.mtl", fmt::format("newmtl red\nNs {}\nnewmtl tiled\nmap_Kd assets/lattice.png\n", round));
        open.reload_file();
        follower.follow(scene);
        follower.picture(scene);
        if (round != 9 && round != 109) continue;
        follower.settle(scene);
        open.document().forget_history();
        used.emplace_back(follower.device().bytes_in_use(), mallinfo2().uordblks + mallinfo2().hblkhd);
    }
    RecordProperty("bytes", fmt::format("device {} to {}, host {} to {}", used[0].first, used[1].first, used[0].second,
                                        used[1].second));
    EXPECT_LE(used[1].first, used[0].first + 4096);
    EXPECT_LE(used[1].second, used[0].second + (512 << 10));
}

}  // namespace
}  // namespace blitray::testing
