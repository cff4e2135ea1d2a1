// Looking, editing, and keeping the file safe.
#include <csignal>
#include <thread>

#include "formats/files.h"
#include "formats/images/image_file.h"
#include "tests/viewer/window.h"

namespace blitray::testing {
namespace {

TEST_F(Window, PicksDragsEditsUndoesAndSaves) {
    desktop->start("scene.toml");
    RecordProperty("interop", desktop->state()["interop"].dump());
    if (getenv("BLITRAY_TEST_DISPLAY") != nullptr) {
        EXPECT_EQ(desktop->state()["interop"], gpu() != nullptr);
    }
    EXPECT_TRUE(is_mostly(2, on_ball()));
    EXPECT_EQ(saved(), kScene);
    EXPECT_EQ(count_in_viewport(kOutline), 0);
    desktop->click(on_ball());
    EXPECT_GT(count_in_viewport(kOutline), 300);

    desktop->type_into("material.color.0", "0.9");
    desktop->type_into("material.color.2", "0.05");
    EXPECT_TRUE(is_mostly(0, on_ball()));
    const std::string red = replaced(kScene, "[0.10, 0.1, 0.8]", "[0.9, 0.1, 0.05]");
    EXPECT_EQ(saved(), red);

    // The picture is 2 * 6 * tan(20 degrees) metres wide.
    const vec4 box = desktop->box_of("viewport");
    const float metre = min(box.z - box.x, box.w - box.y) / 4.368f;
    const vec2 handle = desktop->find("gizmo.x");
    desktop->drag(handle, handle + vec2(1.2f * metre, 20));
    desktop->screenshot("edited");
    EXPECT_FALSE(is_mostly(0, on_ball()));
    EXPECT_TRUE(is_mostly(0, on_ball() + vec2(1.2f * metre, 0)));
    const float x = saved_scene().nodes[0].position.x;
    EXPECT_NEAR(x, 1.2f, 0.02f);
    const std::string moved = replaced(red, "[0, 0.0, 0]", fmt::format("[{}, 0.0, 0]", x));
    EXPECT_EQ(saved(), moved);

    desktop->xdotool("key ctrl+z");
    EXPECT_EQ(saved(), red) << "a drag is one step";
    desktop->xdotool("key ctrl+z key ctrl+z");
    EXPECT_TRUE(is_mostly(2, on_ball()));
    EXPECT_EQ(saved(), kScene);
    desktop->xdotool("key ctrl+shift+z key ctrl+y key ctrl+y");
    EXPECT_EQ(saved(), moved);
    desktop->xdotool("key ctrl+q");
    expect_exit();
}

TEST_F(Window, FollowsTheDiskKeepingTheViewAndTheLastGoodScene) {
    desktop->start("scene.toml");
    desktop->xdotool("keydown shift");
    desktop->drag(desktop->in_viewport({0.5f, 0.1f}), desktop->in_viewport({0.5f, 0.4f}), 2);
    desktop->xdotool("keyup shift");
    const vec2 ball = desktop->in_viewport({0.5f, 0.8f});
    EXPECT_TRUE(is_mostly(2, ball));

    const std::string green = replaced(kScene, "[0.10, 0.1, 0.8]", "[0.05, 0.8, 0.05]");
    write_and_wait(green, "a green ball", [&] { return is_mostly(1, ball); });
    write_and_wait(replaced(kScene, "radius = 0.8", "radius = 0,8"), "the error",
                   [&] { return count_in_viewport(kErrorBanner) > 1000; });
    desktop->screenshot("broken");
    EXPECT_TRUE(contains(desktop->state()["error"], "scene.toml:20:"));
    EXPECT_TRUE(is_mostly(1, ball));

    Image red(1, 1, kTexelsRgba8);
    red.set(0, vec4(1, 0, 0, 1));
    files.write_image("paint.png", red);
    write_and_wait(replaced(kScene, "[0.10, 0.1, 0.8]", "'skin'") + "[texture.skin]\nfile = 'paint.png'\n",
                   "a red ball", [&] { return is_mostly(0, ball); });
    EXPECT_LT(count_in_viewport(kErrorBanner), 100);
    red.set(0, vec4(0, 1, 0, 1));
    files.write_image("paint.png", red);
    desktop->wait_until("the new texture", [&] { return is_mostly(1, ball); });

    desktop->resize(1300, 800);
    EXPECT_EQ(desktop->screenshot("resized").width, 1300U);
    EXPECT_TRUE(is_mostly(1, desktop->in_viewport({0.5f, 0.8f})));
    desktop->click(desktop->in_viewport({0.5f, 0.8f}));
    EXPECT_GT(count_in_viewport(kOutline), 300);
    desktop->xdotool("key ctrl+alt+0");
    EXPECT_GT(saved_scene().cameras[0].target.y, 1);
}

TEST_F(Window, OrbitsFliesFocusesAndSearches) {
    desktop->start("scene.toml --spp 1");
    const auto stored_view = [&] {
        desktop->xdotool("key ctrl+alt+0");
        return saved_scene().cameras[0];
    };
    desktop->click(desktop->in_viewport({0.5f, 0.5f}), 2);
    EXPECT_TRUE(near(stored_view().target, {0, 0, 0.8f}, 0.01f)) << "the front of the ball";
    desktop->drag(desktop->in_viewport({0.2f, 0.1f}), desktop->in_viewport({0.6f, 0.1f}));
    const SceneCamera turned = stored_view();
    EXPECT_LT(turned.position.x, -2);
    EXPECT_NEAR(length(turned.position - turned.target), 5.2f, 0.01f);
    desktop->xdotool("keydown e sleep 1 keyup e");
    const SceneCamera risen = stored_view();
    EXPECT_GT(risen.position.y, 0.01f);
    EXPECT_TRUE(near(risen.position - risen.target, turned.position - turned.target, 1e-3f));

    desktop->xdotool("key ctrl+f");
    desktop->xdotool("type OX");
    EXPECT_FALSE(desktop->state()["landmarks"].contains("outliner.node.ball"));
    desktop->click("outliner.node.box");
    desktop->xdotool("key f");
    EXPECT_TRUE(near(stored_view().target, {-1.6f, 0, 0}, 1e-3f));
    const vec2 grip = desktop->find("right splitter");
    desktop->drag(grip, grip + vec2(60, 0));
    EXPECT_NEAR(desktop->find("right splitter").x, grip.x + 60, 2);
    const vec2 number = desktop->find("node.position.1");
    desktop->drag(number, number + vec2(40, 0));
    EXPECT_GT(saved_scene().nodes[1].position.y, 0.05f);
    desktop->xdotool("key ctrl+z");
    EXPECT_EQ(saved_scene().nodes[1].position.y, 0) << "a drag is one step";
}

TEST_F(Window, AsksBeforeLosingAnythingAndOffersEditsAfterACrash) {
    desktop->start("scene.toml");
    desktop->click(on_ball());
    desktop->xdotool("key Delete");
    const std::string theirs = replaced(kScene, "spp = 2", "spp = 3");
    files.write("scene.toml", theirs);
    desktop->click("button.Keep my edits");
    EXPECT_EQ(saved(), theirs);
    desktop->screenshot("conflict");
    desktop->click("button.Cancel");
    desktop->xdotool("key ctrl+q");
    desktop->click("button.Cancel");

    desktop->viewer().signal(SIGKILL);
    desktop->start("scene.toml");
    desktop->click("button.Restore");
    EXPECT_FALSE(is_mostly(2, on_ball()));
    desktop->xdotool("key ctrl+q");
    desktop->click("button.Save");
    EXPECT_EQ(read_text(files / "scene.toml"), theirs);
    desktop->click("button.Overwrite");
    expect_exit();
    EXPECT_EQ(files.load(files / "scene.toml").nodes.size(), 1U);
    EXPECT_TRUE(contains(read_text(files / "scene.toml"), "# here"));
    EXPECT_TRUE(fs::is_empty(files / "state/blitray/unsaved"));
}

TEST_F(Window, ShowsWhatThePngHoldsUnderEveryToneMapWithoutRestarting) {
    desktop->start("scene.toml --env sky --set render.exposure=1.5 --no-interop");
    EXPECT_EQ(desktop->state()["interop"], false);
    desktop->xdotool("key Home");
    desktop->click("button.Render");
    const int restarts = desktop->state()["restarts"];
    for (const std::string tonemap : {"agx", "aces", "none", "neutral"}) {
        desktop->click("render.tonemap");
        desktop->click("choice." + tonemap);
        desktop->xdotool("key shift+F12");
        desktop->type_into("browser.name", tonemap);
        desktop->wait_until("the image", [&] { return fs::exists(files / (tonemap + ".png")); });
        const Image png = read_image(files / (tonemap + ".png"));
        const Image screen = desktop->screenshot();
        const glm::uvec2 corner(desktop->box_of("viewport"));
        float worst = 0;
        for (size_t i = 0; i < png.texel_count(); ++i) {
            const vec3 shown = screen.get((corner.y + i / png.width) * screen.width + corner.x + i % png.width);
            worst = max(worst, max_component(absolute(shown - vec3(png.get(i)))));
        }
        EXPECT_LE(lrintf(255 * worst), 1) << tonemap;
    }
    desktop->type_into("render.exposure", "-1");
    EXPECT_EQ(desktop->state()["restarts"], restarts);

    std::this_thread::sleep_for(std::chrono::seconds(5));
    const double before = desktop->viewer().cpu_seconds();
    std::this_thread::sleep_for(std::chrono::seconds(1));
    EXPECT_LT(desktop->viewer().cpu_seconds() - before, 0.1) << "it rests at the sample target";
}

TEST_F(Window, TurnsScalesAddsAndTakesDropsAtTwiceTheSize) {
    desktop->start("scene.toml --ui-scale 2 --window 1900x1000 --spp 1");
    desktop->click(desktop->in_viewport({0.13f, 0.5f}));
    desktop->click("button.Snap");
    desktop->xdotool("key 3");
    const vec2 middle = desktop->find("gizmo.all");
    desktop->drag(desktop->find("gizmo.y"), blend(middle, desktop->find("gizmo.y"), 1.52f));
    desktop->xdotool("key 2");
    const vec2 arm = desktop->find("gizmo.z") - middle;
    desktop->drag(middle + arm, middle + arm + vec2(arm.y, -arm.x));
    desktop->screenshot("hidpi");
    desktop->xdotool("key ctrl+d");
    desktop->xdotool("key F2");
    desktop->xdotool("type twin");
    desktop->xdotool("key Return");
    desktop->xdotool("key h");
    desktop->drop(files / "assets/grid.png", on_ball());
    desktop->drop(files.write_image("sky.hdr", Image(4, 2, kTexelsRgba32f)), on_ball());
    desktop->drop(files / "assets/knot.ply", on_ball());
    desktop->click("menu.Add");
    desktop->click("menu.Spot light");

    const Scene scene = saved_scene();
    EXPECT_EQ(scene.nodes[1].scale, vec3(1, 1.5f, 1));
    EXPECT_EQ(scene.nodes[1].rotate, vec3(0, 0, 45));
    EXPECT_EQ(scene.nodes[2].name, "twin");
    EXPECT_FALSE(scene.nodes[2].visible);
    EXPECT_EQ(scene.nodes[3].name, "knot");
    EXPECT_EQ(scene.textures.at(scene.materials.back().color.texture).name, "grid");
    EXPECT_EQ(scene.environment.file.filename(), "sky.hdr");
    EXPECT_EQ(scene.lights.at(0).type, LightType::spot);
}

TEST_F(Window, SavesAPictureBesideTheTextureOfTheSameName) {
    files.write("crate.obj", "mtllib crate.mtl\nusemtl wood\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    files.write("crate.mtl", "newmtl wood\nmap_Kd crate.png\n");
    fs::copy_file("assets/grid.png", files / "crate.png");
    desktop->start("crate.obj --spp 1");
    desktop->xdotool("key shift+F12");
    desktop->click("button.Save");
    desktop->wait_until("the picture is saved", [&] { return fs::exists(files / "crate_render.png"); });
    EXPECT_EQ(read_bytes(files / "crate.png"), read_bytes("assets/grid.png"));
}

TEST_F(Window, StartsWithASceneAndSavesAnImportedOneAsToml) {
    desktop->start("--spp 1");
    desktop->click("outliner.node.ball");
    desktop->click("button.Device");
    desktop->find("device.Collider");
    desktop->click("layer");
    desktop->click("choice.Normal");
    EXPECT_TRUE(near(color_at(desktop->in_viewport({0.1f, 0.67f})), {0.5f, 1, 0.5f}, 0.01f));
    desktop->screenshot("starter");

    fs::copy_file("assets/knot.ply", files / "knot.ply");
    desktop->xdotool("key space key ctrl+o");
    desktop->screenshot("browser");
    desktop->xdotool("type knot.ply");
    desktop->xdotool("key Return");
    desktop->click("outliner.node.knot");
    desktop->click("button.Selection");
    desktop->type_into("node.position.1", "0.25");
    desktop->xdotool("key ctrl+s");
    desktop->click("button.Save");
    EXPECT_EQ(files.load(files / "knot.toml").nodes[0].position.y, 0.25f);
    EXPECT_EQ(read_bytes(files / "knot.ply"), read_bytes("assets/knot.ply"));
    EXPECT_TRUE(contains(read_text(files / "state/blitray/recent"), "knot.toml"));
}

TEST(NoWindow, SuggestsRenderWithoutADisplay) {
    const Scratch files;
    const fs::path program = fs::read_symlink("/proc/self/exe").replace_filename("blitray");
    const std::string command = fmt::format("env -u DISPLAY -u WAYLAND_DISPLAY -u XDG_RUNTIME_DIR '{}' view 2>'{}'",
                                            program.string(), (files / "err").string());
    EXPECT_EQ(std::system(command.c_str()), 1 << 8);
    EXPECT_TRUE(contains(read_text(files / "err"), "no display"));
    EXPECT_TRUE(contains(read_text(files / "err"), "blitray render"));
}

}  // namespace
}  // namespace blitray::testing
