// From a model to a delivered picture.
#include <fmt/format.h>

#include "formats/images/image_file.h"
#include "scene/hierarchy.h"
#include "tests/viewer/window.h"

namespace blitray::testing {
namespace {

class StudioWindow : public Window {
protected:
    void save_render(const std::string& name) {
        desktop->find("button.Save...");
        desktop->screenshot("render " + fs::path(name).stem().string());
        desktop->click("button.Save...");
        desktop->type_into("browser.name", name);
        desktop->wait_until(name, [&] { return fs::exists(files / name); });
        desktop->click("button.Close");
    }

    void expect_as_program(const std::string& name, const std::string& arguments) {
        const fs::path program = fs::read_symlink("/proc/self/exe").replace_filename("blitray");
        ASSERT_EQ(std::system(fmt::format("cd '{}' && '{}' render {} -o program.png", (files / "").string(),
                                          program.string(), arguments)
                                  .c_str()),
                  0);
        EXPECT_TRUE(read_image(files / name).texels == read_image(files / "program.png").texels);
    }

    void start_on_bottle() {
        fs::copy_file(data_folder() / "cases/studio/add-plane-cuts-model/bottle.glb", files / "bottle.glb");
        desktop->start("bottle.glb --size 240x240 --spp 4 --window 1000x560");
    }
};

TEST_F(StudioWindow, DeliversAPackshotInElevenActions) {
    SKIP_WITHOUT_DATA();
    start_on_bottle();
    desktop->choose("Studio", "White packshot");  // 1, 2
    desktop->xdotool("key l");
    desktop->click(desktop->in_viewport({0.45f, 0.55f}));  // 4
    desktop->screenshot("packshot");
    desktop->xdotool("key ctrl+s");
    desktop->click("button.Save");  // 6
    desktop->xdotool("key F12");
    save_render("packshot.png");  // 8 to 11

    expect_as_program("packshot.png", "bottle.toml");
    const Image picture = read_image(files / "packshot.png");
    for (size_t i = 0; i < 240; ++i) {
        for (const size_t at : {i, 240 * i, 240 * i + 239, size_t{239} * 240 + i})
            ASSERT_EQ(picture.get(at), vec4(1)) << at;
    }
    int shaded = 0;
    for (size_t i = 0; i < picture.texel_count(); ++i) shaded += picture.get(i).z < 0.9f ? 1 : 0;
    EXPECT_GT(shaded, 5000);
    const Scene scene = files.load(files / "bottle.toml");
    EXPECT_TRUE(scene.render.denoise && scene.lights.size() == 3 && files.warnings.empty());
}

TEST_F(StudioWindow, APlaneLandsUnderTheModelAndAQuadLeavesTheCameraAlone) {
    SKIP_WITHOUT_DATA();
    start_on_bottle();
    const Scene model = files.load(files / "bottle.glb", {"render.size=[240, 240]"});
    desktop->choose("Add", "Plane");
    desktop->choose("Add", "Quad");
    desktop->type_into("node.position.0", "-0.25");
    desktop->xdotool("key ctrl+s");
    desktop->click("button.Save");
    const Scene scene = files.load(files / "bottle.toml");
    EXPECT_NEAR(scene.nodes[find_item(scene, Section::node, "plane")->index].position.y,
                tight_bounds(model, place_nodes(model)).low.y, 1e-4f);
    EXPECT_EQ(scene.cameras[0].position, model.cameras[0].position);
}

TEST_F(StudioWindow, LightsByHandAndRebalancesWithoutRendering) {
    desktop->start("scene.toml --window 1000x560");
    desktop->click(on_ball());
    desktop->choose("Add", "Area light");
    const SceneLight added = saved_scene().lights.at(0);
    EXPECT_TRUE(added.aimed && added.target == vec3(0));
    desktop->drag(desktop->in_viewport({0.2f, 0.1f}), desktop->in_viewport({0.6f, 0.1f}));
    const SceneLight swung = saved_scene().lights[0];
    EXPECT_GT(swung.position.x, added.position.x + 1);
    EXPECT_NEAR(length(swung.position), length(added.position), 0.05f);

    desktop->click(on_ball());
    const SceneLight placed = saved_scene().lights[0];
    EXPECT_NEAR(length(placed.target), 0.8f, 0.01f);
    EXPECT_TRUE(near(unit(unit(placed.position - placed.target) + unit(vec3(0, 0, 6) - placed.target)),
                     unit(placed.target), 0.02f))
        << "the half vector is the ball's normal";

    desktop->click("button.Lights");
    desktop->click("button.Keep light groups");
    const int restarts = desktop->state()["restarts"];
    desktop->type_into("gain.environment", "0");
    EXPECT_EQ(color_at(desktop->in_viewport({0.9f, 0.5f})), vec3(0));
    EXPECT_GT(color_at(on_ball()).z, 0.3f);
    EXPECT_EQ(desktop->state()["restarts"], restarts);
    EXPECT_EQ(saved_scene().environment.strength, 0);
}

TEST_F(StudioWindow, SelectsAndEditsSeveralAndIsolates) {
    desktop->start("scene.toml --window 1000x560");
    desktop->xdotool("key b");
    desktop->drag(desktop->in_viewport({0.02f, 0.3f}), desktop->in_viewport({0.9f, 0.7f}));
    desktop->type_into("node.position.2", "0.5");
    const vec2 handle = desktop->find("gizmo.y");
    desktop->drag(handle, handle - vec2(0, 30));
    const Scene both = saved_scene();
    EXPECT_GT(both.nodes[0].position.y, 0.2f);
    EXPECT_EQ(both.nodes[1].position, both.nodes[0].position + vec3(-1.6f, 0, 0));
    desktop->xdotool("key ctrl+z key ctrl+z");

    desktop->click("outliner.node.box");
    desktop->xdotool("key i");
    EXPECT_FALSE(is_mostly(2, on_ball()));
    EXPECT_EQ(saved(), kScene);
    desktop->xdotool("key i key F7 key ctrl+alt+0");
    EXPECT_TRUE(is_mostly(2, on_ball()));
    const SceneCamera top = saved_scene().cameras[0];
    EXPECT_TRUE(top.projection == Projection::orthographic && near(unit(top.position), {0, 1, 0}, 1e-4f));
    desktop->xdotool("key ctrl+a key Delete");
    EXPECT_TRUE(saved_scene().nodes.empty());
}

TEST_F(StudioWindow, TakesPresetsAndWiresNodes) {
    desktop->start("scene.toml --window 1200x700 --spp 1");
    desktop->click("button.Materials");
    desktop->drag(desktop->find("preset.Red plastic"), on_ball());
    EXPECT_TRUE(is_mostly(0, on_ball()));
    desktop->click(on_ball());
    desktop->type_into("variant.new", "cool");
    desktop->drag(desktop->find("preset.Matt plastic"), on_ball());
    EXPECT_TRUE(is_mostly(2, on_ball()));
    desktop->click("variant");
    desktop->click("choice.");
    EXPECT_TRUE(is_mostly(0, on_ball()));

    desktop->xdotool("key g");
    desktop->click("button.Add node");
    desktop->click("choice.voronoi");
    desktop->drag(desktop->find("graph.voronoi.out"), desktop->find("graph.red_plastic.roughness"));
    const auto roughness = [&] {
        const Scene scene = saved_scene();
        return scene.materials[scene.nodes[0].material].roughness;
    };
    EXPECT_EQ(roughness().texture, 0);
    desktop->click("graph.red_plastic.roughness");
    EXPECT_EQ(roughness().texture, kNone);
}

TEST_F(StudioWindow, ScrubsPlaysAndRendersARegionAndAnAnimation) {
    desktop->start("scene.toml --window 1000x560 --set render.fps=1 --size 60x60");
    desktop->xdotool("key ctrl+b");
    desktop->drag(desktop->in_viewport({0.5f, 0.5f}), desktop->in_viewport({1, 1}));
    save_render("corner.png");
    expect_as_program("corner.png", "scene.toml --size 60x60 --crop 30,30,30x30");

    desktop->choose("Add", "Turntable");
    const vec4 ruler = desktop->box_of("timeline");
    desktop->drag({ruler.x + 2, ruler.y + 5}, {blend(ruler.x, ruler.z, 0.5f), ruler.y + 5});
    EXPECT_EQ(saved_scene().render.frame, 2);
    desktop->xdotool("key k sleep 1.5 key k");
    EXPECT_NE(saved_scene().render.frame, 2);

    desktop->xdotool("key ctrl+F12");
    desktop->type_into("browser.name", "turn.png");
    desktop->find("button.Close");
    desktop->screenshot("animation");
    expect_as_program("turn_0004.png", "scene.toml --size 60x60 --set render.frame=4");
}

TEST_F(StudioWindow, EveryPanelsButtonsFitAtBothScales) {
    for (const int scale : {1, 2}) {
        const vec2 size = scale == 1 ? vec2(1280, 720) : vec2(1920, 1080);
        desktop->start(fmt::format("scene.toml --spp 1 --ui-scale {} --window {}x{} --set render.layers=light_groups",
                                   scale, size.x, size.y));
        const auto look = [&](const std::string& name) {
            desktop->screenshot(fmt::format("panel {} {}", scale, name));
            std::vector<vec4> boxes;
            const nlohmann::json landmarks = desktop->state()["landmarks"];
            for (const auto& [key, value] : landmarks.items()) {
                if (!key.starts_with("button.") && key != "layer") continue;
                const vec4 box = desktop->box_of(key);
                EXPECT_LE(box.z, size.x) << name << ": " << key;
                for (const vec4 other : boxes)
                    EXPECT_TRUE(box.z <= other.x || other.z <= box.x || box.w <= other.y || other.w <= box.y)
                        << name << ": " << key;
                boxes.push_back(box);
            }
        };
        desktop->click("outliner.node.ball");
        desktop->xdotool("key t key g");
        look("object");
        desktop->xdotool("key g key l");
        for (const std::string tab : {"Selection", "Lights", "Render", "Device", "Materials"}) {
            desktop->click("button." + tab);
            look(tab);
        }
        desktop->xdotool("key F1");
        desktop->screenshot(fmt::format("panel {} shortcuts", scale));
        EXPECT_LE(desktop->box_of("button.Close").w, size.y);
        desktop->xdotool("key Escape");
        desktop->xdotool("key ctrl+z");
    }
}

TEST_F(StudioWindow, ACancelledRenderKeepsItsSamples) {
    desktop->start("scene.toml --window 1000x560 --spp 1");
    desktop->xdotool("key space");
    desktop->click("button.Render");
    desktop->type_into("render.spp", "10000000");
    desktop->xdotool("key F12 sleep 1");
    desktop->click("button.Cancel");
    save_render("cancelled.png");
    EXPECT_GT(read_image(files / "cancelled.png").get(150 * 300 + 150).z, 0.5f);
}

}  // namespace
}  // namespace blitray::testing
