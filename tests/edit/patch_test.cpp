// Edits that are patched into a large scene, against the same scene packed afresh.
#include "session/session.h"
#include "tests/support/rays.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(Patches);

// Groups of shapes, instances and flattened meshes, with lamps among them. A tenth of them glow.
class Crowd {
public:
    Crowd(const Device& like, Index count)
        : session(already_open(open_device(*parse_device_choice(like.id()))), Policy::final) {
        scene = Scratch().scene(
            "render = { size = [24, 16], spp = 256, bounces = 2 }\ncamera.position = [0, 0, 9]\ncamera.target = [0, 0, "
            "0]\nenvironment.color = 0.1\n"
            "material = { plain = {}, lamp = { emission = 2 }, other = { specular = 0 } }");
        const auto shared = std::make_shared<Mesh>(sphere_mesh(2));
        for (Index i = 0; i < count; ++i) {
            Node& node = add_mesh(scene, i % 7 == 0 ? std::make_shared<Mesh>(sphere_mesh(1)) : shared,
                                  material_named(i % 10 == 1 ? "lamp" : "plain"));
            if (i % 3 == 2) node.shape = i % 2 == 0 ? Shape::sphere : Shape::box;
            if (node.shape != Shape::mesh) node.mesh = nullptr;
            node.position = 3.0f * random.in_cube();
            node.scale = vec3(i % 16 == 0 ? 1 : 0.2f);
            node.parent = i % 16 == 0 || i % 16 > 3 ? kNone : i / 16 * 16;
            if (i % 16 == 0) node.shape = Shape::group;
        }
        for (Index i = 0; i < 8; ++i) {
            SceneLight& light = scene.lights.emplace_back();
            light.parent = i % 2 == 0 ? kNone : 16 * i;
            light.position = 3.0f * random.in_cube();
            light.intensity = vec3(0.3f);
        }
        follow(SceneEdits::everything());
    }

    Index material_named(const std::string& name) const {
        return find_item(scene, Section::material, name).value().index;
    }

    // Returns how many bytes went to the device.
    size_t follow(const SceneEdits& edits) {
        const size_t before = session.device().uploaded_bytes();
        session.follow(scene, edits, {}, warnings);
        return session.device().uploaded_bytes() - before;
    }

    Item edit_at_random() {
        const auto index = static_cast<Index>(random.bits() % scene.nodes.size());
        Node& node = scene.nodes[index];
        switch (random.bits() % 8) {
            case 0: node.visible = !node.visible; break;
            case 1: node.rotate = 180.0f * random.in_cube(); break;
            case 2: node.material = material_named(random.bits() % 2 == 0 ? "lamp" : "other"); break;
            case 3: node.casts_shadow = !node.casts_shadow; break;
            case 4: scene.lights[index % 8].position = 3.0f * random.in_cube(); return {Section::light, index % 8};
            case 5:
                scene.materials[index % 3].metallic.factor = static_cast<float>(random.bits() % 2);
                scene.materials[index % 3].coat.factor = static_cast<float>(random.bits() % 2);
                return {Section::material, index % 3};
            default: node.position = 3.0f * random.in_cube();
        }
        return {Section::node, index};
    }

    Random random{5};
    Scene scene;
    Session session;
    Warnings warnings;
};

TEST_P(Patches, GiveTheHitsAndFeaturesOfAFreshScene) {
    Crowd crowd(device(), 400);
    for (int step = 0; step < 150; ++step) {
        crowd.follow({false, {crowd.edit_at_random(), crowd.edit_at_random()}});
        const BuiltScene patched = crowd.session.follower().built();
        const PackedScene fresh = pack(crowd.scene);
        ASSERT_EQ(patched.packed.shown_triangles, fresh.shown_triangles);
        ASSERT_EQ(patched.packed.lights.size(), fresh.lights.size());
        ASSERT_EQ(patched.packed.constants.features & ~kMovedLights, fresh.constants.features) << step;
        validate(patched.packed);

        const std::vector<Ray> rays = random_rays(crowd.random, 500, vec3(0), vec3(4));
        Device& own = crowd.session.device();
        const DeviceArray<Ray> on_device(own, rays);
        const DeviceArray<Hit> hits(own, rays.size());
        own.trace(crowd.session.follower().renderer()->view().scene, Query::closest_hit, on_device.span(), hits.span());
        const std::vector<Hit> found = hits.download();
        const std::vector<Hit> expected = trace(device(), fresh, rays);
        for (size_t i = 0; i < rays.size(); ++i)
            ASSERT_NEAR(found[i].t / expected[i].t, 1, 2e-3f) << step << ", ray " << i;
    }
}

TEST_P(Patches, GiveThePictureOfAFreshScene) {
    Crowd crowd(device(), 200);
    for (int step = 0; step < 60; ++step) crowd.follow({false, {crowd.edit_at_random()}});
    SceneEdits moves;
    for (Index i = 1; i < 200; i += 10) {
        crowd.scene.nodes[i].position.x += 0.5f;
        moves.items.push_back({Section::node, i});
    }
    crowd.follow(moves);
    ASSERT_TRUE(crowd.session.follower().packed()->constants.has(kMovedLights));
    crowd.session.schedule(plan_of(crowd.scene.render)).run([] { return false; }, {});
    crowd.scene.render.seed = 1;
    EXPECT_TRUE(equal_within_noise(crowd.session.renderer().picture(), render(device(), crowd.scene)));
}

TEST_P(Patches, UploadWhatTheyChange) {
    Crowd crowd(device(), 5000);
    Scene& scene = crowd.scene;
    scene.cameras[0].position.x = 1;
    EXPECT_EQ(crowd.follow({false, {{Section::camera, 0}}}), 0U);
    scene.materials[0].roughness.factor = 0.1f;
    EXPECT_EQ(crowd.follow({false, {{Section::material, 0}}}), 16U);
    scene.nodes[5].position.y += 2;
    EXPECT_LT(crowd.follow({false, {{Section::node, 5}}}), 1000U);
    scene.lights[0].position.y += 2;
    EXPECT_LT(crowd.follow({false, {{Section::light, 0}}}), 3000U) << "of 40,000 lights";
    scene.nodes[31].position.y += 2;
    EXPECT_LT(crowd.follow({false, {{Section::node, 31}}}), 128 * sizeof(Light)) << "a glowing mesh of 128 triangles";
}

TEST(EditLog, GivesEachFollowerWhatItHasMissed) {
    EditLog log;
    EXPECT_TRUE(log.since(0).is_everything);
    const uint64_t start = log.revision();
    log.note(Section::node, 4, 2);
    const uint64_t later = log.revision();
    log.note(Section::light, 0, 1);
    EXPECT_EQ(log.since(start).items, (std::vector<Item>{{Section::node, 4}, {Section::node, 5}, {Section::light, 0}}));
    EXPECT_EQ(log.since(later).items, (std::vector<Item>{{Section::light, 0}}));
    for (int i = 0; i < 100'000; ++i) log.note(Section::node, 0, 1);
    EXPECT_TRUE(log.since(later).is_everything);
    const uint64_t last = log.revision();
    log.note_everything();
    EXPECT_TRUE(log.since(last).is_everything);
    EXPECT_FALSE(log.since(log.revision()).is_everything);
}

}  // namespace
}  // namespace blitray::testing
