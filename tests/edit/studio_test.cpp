// Grounds, studios, presets and turntables, as edits of a scene file.
#include "edit/studio.h"

#include "edit/additions.h"
#include "edit/material_presets.h"
#include "edit/transform_drag.h"
#include "edit/turntable.h"
#include "scene/variants.h"
#include "tests/support/random_edits.h"

namespace blitray::testing {
namespace {

class StudioEdits : public ::testing::Test {
protected:
    const Scene& scene() const { return open.document().scene(); }
    Stage stage() const { return {scene(), {}, scene().cameras[0]}; }
    void edit(const std::function<void(Draft&)>& change) {
        open.edit("", change);
        for (const Warning& warning : open.warnings())
            ADD_FAILURE() << warning.message << "\n" << open.document().text();
    }

    Scratch files;
    OpenScene open{files.write("scene.toml", R"([render]
size = [24, 24]
spp = 8
[material.paint]
color = [0.5, 0.1, 0.1]
[[collider]]
name = "ball"
shape = "sphere"
radius = 0.05
position = [3, 0.25, 1]
material = "paint"
)"),
                   {}};
};

TEST_F(StudioEdits, GroundsLandUnderTheModelAndLeaveTheCameraWhereItWas) {
    const SceneCamera before = scene().cameras[0];
    for (const Ground ground : {Ground::plane, Ground::shadow, Ground::sweep}) {
        edit([&](Draft& draft) { add_ground(draft, stage(), ground); });
        EXPECT_NEAR(scene().nodes.back().position.y, 0.2f, 1e-4f);
        EXPECT_EQ(product_nodes(scene()), std::vector<Index>{0});
        EXPECT_EQ(scene().cameras[0].position, before.position);
        EXPECT_EQ(scene().cameras[0].target, before.target);
    }
}

TEST_F(StudioEdits, EachStudioLightsTheModelAndReplacesTheLast) {
    for (const Studio& studio : studios()) {
        edit([&](Draft& draft) { add_studio(draft, stage(), studio); });
        EXPECT_EQ(scene().lights.size(), studio.lights.size());
        EXPECT_EQ(scene().nodes.size(), 3U);
        EXPECT_LE(scene().materials.size(), 2U);
        const float red = pixel(render(cpu(), scene()), 12, 9).x;
        EXPECT_TRUE(red > 0.08f && red < 1) << studio.name << ": " << red;
    }
}

TEST_F(StudioEdits, PresetsLoadCleanlyAndDifferAndVariantsLeaveTheOriginal) {
    edit([](Draft& draft) { add_variant(draft, "lux", {0}); });
    std::set<float> looks;
    for (const MaterialPreset& preset : material_presets()) {
        edit([&](Draft& draft) { apply_preset(draft, preset, {0}); });
        looks.insert(mean(render(cpu(), scene())).x);
    }
    EXPECT_EQ(looks.size(), material_presets().size());
    EXPECT_EQ(scene().materials.size(), 2U);
    EXPECT_EQ(variant_names(scene()), std::vector<std::string>{"lux"});
    EXPECT_EQ(scene().materials[scene().nodes[0].material].name, "paint");
}

TEST_F(StudioEdits, APresetTakesThePlaceOfTheLastButNotOfTheUsersOwn) {
    for (const size_t preset : {0, 8, 8, 16})
        open.edit("", [&](Draft& draft) { apply_preset(draft, material_presets()[preset], {0}); });
    ASSERT_EQ(scene().materials.size(), 2U);
    EXPECT_EQ(scene().materials[0].name, "paint");
    EXPECT_EQ(scene().materials[scene().nodes[0].material].name, "clear_glass");
}

TEST_F(StudioEdits, APresetInAVariantKeepsTheUsersOwnStandIn) {
    edit([](Draft& draft) { add_variant(draft, "lux", {0}); });
    edit([](Draft& draft) { draft.set({Section::material, 1}, "sheen", "0.25"); });
    open.edit("", [](Draft& draft) { apply_preset(draft, material_presets()[8], {0}); });
    ASSERT_EQ(scene().materials.size(), 3U);
    EXPECT_EQ(scene().materials[1].sheen.factor, vec3(0.25f));
    EXPECT_EQ(scene().materials[1].replaces, kNone);
    EXPECT_EQ(scene().materials[2].replaces, 0);
}

TEST_F(StudioEdits, APresetLeavesAMaterialThatOnlyHasAPresetsName) {
    edit([](Draft& draft) { draft.rename({Section::material, 0}, "gold_leaf"); });
    for (const size_t preset : {18, 0})
        open.edit("", [&](Draft& draft) { apply_preset(draft, material_presets()[preset], {0}); });
    ASSERT_EQ(scene().materials.size(), 2U);
    EXPECT_EQ(scene().materials[0].name, "gold_leaf");
}

TEST_F(StudioEdits, ATurntableTurnsTheModelInPlaceAndNotItsLights) {
    edit([&](Draft& draft) { add_studio(draft, stage(), studios()[1]); });
    edit([&](Draft& draft) { add_turntable(draft, product_nodes(scene())); });
    const glm::dmat4 rig = place_nodes(scene())[scene().lights[0].parent].to_world;
    open.show_frame(30);
    const Scene turned = files.scene(open.text_for(files / ""));
    const std::vector<Placement> placements = place_nodes(turned);
    const glm::dmat4& ball = placements[find_item(turned, Section::node, "ball")->index].to_world;
    EXPECT_TRUE(near(ball[3], {3, 0.25f, 1}, 1e-5f));
    EXPECT_TRUE(near(ball[0], {0, 0, -1}, 1e-5f));
    EXPECT_EQ(placements[turned.lights[0].parent].to_world, rig);
    EXPECT_EQ(turned.render.last_frame, 119);
}

TEST_F(StudioEdits, SeveralItemsTurnAboutTheirMiddle) {
    edit([](Draft& draft) {
        draft.add(Section::light, "lamp",
                  {{"type", "'spot'"}, {"position", "[5, 0.25, 1]"}, {"target", "[4, 0.25, 1]"}});
    });
    const SelectionDrag drag(scene(), place_nodes(scene()), {{Section::node, 0}, {Section::light, 0}}, {});
    edit([&](Draft& draft) {
        for (const FieldEdit& each : drag.each(&TransformDrag::turned, vec3(0, 1, 0), 90.0f, 1e-3f)) draft.set(each);
    });
    EXPECT_TRUE(near(scene().nodes[0].position, {4, 0.25f, 2}, 1e-4f));
    EXPECT_TRUE(near(scene().lights[0].position, {4, 0.25f, 0}, 1e-4f));
    EXPECT_TRUE(near(scene().lights[0].target, {4, 0.25f, 1}, 1e-4f));
}

}  // namespace
}  // namespace blitray::testing
