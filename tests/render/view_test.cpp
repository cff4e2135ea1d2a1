// What the camera sees: projections, texture mapping, backdrops and visibility, and the opt-in biases.
#include "kernels/film/tone_map.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(View);

// The centre of the light in a picture, in pixels, and its total.
vec3 centroid(const Picture& picture) {
    vec3 sum(0);
    for (uint32_t y = 0; y < picture.height; ++y) {
        for (uint32_t x = 0; x < picture.width; ++x) sum += vec3(vec2(x, y) + 0.5f, 1) * pixel(picture, x, y).x;
    }
    return {vec2(sum) / sum.z, sum.z};
}

constexpr const char* kBead = R"(
render = { size = [80, 40], spp = 64, filter = "tent" }
camera = { position = [0, 0, 0], target = [0, 0, -1], fov = 90, view_size = 4 }
material.glow = { color = 0, emission = 1 }
collider = [{ name = "bead", shape = "sphere", radius = 0.1, position = [1, 0.5, -4], material = "glow" }])";

TEST_P(View, EachProjectionPutsAPointWhereGeometrySays) {
    const auto off_by = [&](const std::vector<std::string>& settings, vec2 expected) {
        return length(vec2(centroid(picture(kBead, settings))) - expected);
    };
    EXPECT_LT(off_by({}, {45, 17.5f}), 0.1f);
    EXPECT_LT(off_by({"camera.fov_axis=horizontal"}, {50, 15}), 0.1f);
    EXPECT_LT(off_by({"camera.mirrored=true"}, {35, 17.5f}), 0.1f);
    EXPECT_LT(off_by({"camera.up=1,0,0"}, {37.5f, 15}), 0.1f);
    EXPECT_LT(off_by({"camera.type=orthographic"}, {50, 15}), 0.1f);
    EXPECT_LT(off_by({"camera.type=equirectangular", "collider.bead.position=1,1,0"}, {60, 10}), 0.1f);
}

TEST_P(View, AThinLensBlursByItsCircleOfConfusion) {
    const auto peak = [&](float focus) {
        const Picture p =
            picture(kBead, {"camera.aperture=0.5", "camera.fov=20", "collider.bead.position=0,0,-4", "render.spp=1024",
                            "render.size=20,20", fmt::format("camera.focus={}", focus)});
        return pixel(p, 10, 10).x;
    };
    EXPECT_GT(peak(4), 0.75f);
    // Focused at half the distance, a point of the picture sees a disc of the lens's size, which the bead is in.
    EXPECT_NEAR(peak(2), square(0.1f / 0.5f), 0.003f);
}

// Each shape glows with its UVs as red and green.
TEST_P(View, ImagesLieUprightOnEveryShape) {
    Image ramp(256, 256, kTexelsRgba32f);
    for (size_t i = 0; i < ramp.texel_count(); ++i) ramp.set(i, vec4((vec2(i % 256, i / 256) + 0.5f) / 256.0f, 0, 1));
    files.write_image("uv.pfm", ramp);
    const auto uv_at = [&](const std::string& shape, vec3 from, vec3 to, std::vector<std::string> settings = {}) {
        settings.push_back("collider.it.shape=" + shape);
        return mean(picture(fmt::format(R"(
render = {{ size = [1, 1], spp = 1, bounces = 0 }}
camera = {{ position = [{}, {}, {}], target = [{}, {}, {}], fov = 0.001 }}
texture.uv.file = "uv.pfm"
material.m.emission = "uv"
collider = [{{ name = "it", shape = "quad", size = 2, height = 2, material = "m" }}])",
                                        from.x, from.y, from.z, to.x, to.y, to.z),
                            settings));
    };
    const vec3 above(0, 5, 0);
    for (const char* shape : {"quad", "plane", "disk"})
        EXPECT_TRUE(near(uv_at(shape, above, {-0.5f, 0, -0.8f}), {0.25f, 0.1f, 0}, 1e-3f)) << shape;
    for (const char* shape : {"box", "cylinder"})
        EXPECT_TRUE(near(uv_at(shape, above, {-0.5f, 1, -0.8f}), {0.25f, 0.1f, 0}, 1e-3f)) << shape;
    EXPECT_TRUE(near(uv_at("box", {5, 0, 0}, {1, 0.8f, 0.5f}), {0.25f, 0.1f, 0}, 1e-3f));
    EXPECT_TRUE(near(uv_at("cylinder", {5, 0, 0}, {1, 0.8f, 0}), {0.75f, 0.1f, 0}, 1e-3f));
    EXPECT_TRUE(near(uv_at("sphere", {-5, 5, 0}, vec3(0)), {0.25f, 0.25f, 0}, 1e-3f));

    const vec3 point(-0.5f, 0, -0.8f);
    EXPECT_TRUE(near(uv_at("quad", above, point, {"texture.uv.scale=5,2", "texture.uv.offset=0.1,0"}), {0.35f, 0.2f, 0},
                     1e-3f));
    EXPECT_TRUE(
        near(uv_at("quad", above, point, {"texture.uv.scale=5", "texture.uv.wrap=mirror"}), {0.75f, 0.5f, 0}, 1e-3f));
    EXPECT_TRUE(
        near(uv_at("quad", above, point, {"texture.uv.scale=5", "texture.uv.wrap=clamp"}), {0.998f, 0.5f, 0}, 1e-3f));
    EXPECT_TRUE(near(uv_at("quad", above, point, {"texture.uv.rotate=90"}), {0.1f, 0.75f, 0}, 1e-3f));
}

TEST_P(View, ABumpMapTiltsTheNormalByItsSlope) {
    Image ramp(64, 1, kTexelsRgba32f);
    for (size_t i = 0; i < 64; ++i) ramp.set(i, vec4(static_cast<float>(i) / 64));
    files.write_image("ramp.pfm", ramp);
    // It rises 1.5 m over the tile's 2 m towards +X, so the normal is (-0.6, 0.8, 0).
    const std::string text = looking_down_at(0, 16) +
                             "texture.ramp.file = 'ramp.pfm'\nlight = [{ type = 'sun', direction = [4, -3, 0], "
                             "intensity = 6.2831853, angle = 0 }]" +
                             kGreyFloor;
    EXPECT_TRUE(near(mean(picture(text, {"collider.floor.size=2", "material.floor.bump={texture='ramp',factor=1.5}"})),
                     vec3(0.96f), 2e-3f));
}

TEST_P(View, MipMapsAverageWhatIsTooFineAndCanBeSwitchedOff) {
    const std::string text = R"(
render = { size = [16, 16], spp = 1, light_sampling = "bsdf" }
camera = { position = [0, 5, 0], target = [0, 0, 0] }
environment.color = 1
texture.t = { pattern = "checker", cells = 1000 }
material.m = { color = "t", specular = 0 }
collider = [{ shape = "plane", material = "m" }])";
    for (const DevelopedPixel& p : picture(text).pixels) ASSERT_NEAR(p.color.x, 0.5f, 1e-4f);
    for (const DevelopedPixel& p : picture(text, {"render.mipmaps=false"}).pixels)
        ASSERT_NEAR(fabsf(p.color.x - 0.5f), 0.5f, 1e-4f);
    for (const DevelopedPixel& p : picture(text, {"texture.t.cells=2"}).pixels)
        ASSERT_NEAR(fabsf(p.color.x - 0.5f), 0.5f, 1e-4f);
    const Picture noise = picture(text, {"texture.t.pattern=noise", "texture.t.cells=16", "render.size=64,64"});
    EXPECT_NEAR(mean(noise).x, 0.5f, 0.03f);
    EXPECT_GT(relative_difference(noise, picture(text, {"render.size=64,64"})), 0.15);
}

// From above: a ball, its shadow to the right of it, and open floor to the left. The floor ends before the picture's
// top.
constexpr const char* kBallOnFloor = R"(
render = { size = [12, 12], spp = 256, filter = "box", bounces = 1 }
camera = { type = "orthographic", view_size = 6, position = [0, 9, 0], target = [0, 0, 0] }
light = [{ type = "sun", direction = [1, -1, 0], intensity = 4.44288, angle = 0 }]
material.m = { color = 0.5, specular = 0 }
collider = [{ name = "ball", shape = "sphere", radius = 0.9, position = [0, 2, 0], material = "m" }, )"
                                     R"({ name = "floor", shape = "quad", size = [8, 4], material = "m" }])";

vec4 ball(const Picture& p) { return pixel(p, 5, 5); }
vec4 shadow(const Picture& p) { return pixel(p, 9, 5); }
vec4 open_floor(const Picture& p) { return pixel(p, 1, 5); }
vec4 backdrop(const Picture& p) { return pixel(p, 1, 0); }

TEST_P(View, ABackdropChangesWhatIsSeenButNotTheLighting) {
    const Picture plain = picture(kBallOnFloor, {"environment.color=0.2"});
    const Picture red = picture(kBallOnFloor, {"environment.color=0.2", "render.backdrop_color=1,0,0"});
    const Picture clear = picture(kBallOnFloor, {"environment.color=0.2", "render.backdrop=transparent"});
    EXPECT_TRUE(near(backdrop(plain), vec3(0.2f), 1e-5f));
    EXPECT_EQ(backdrop(red), vec4(1, 0, 0, 1));
    EXPECT_EQ(backdrop(clear), vec4(0));
    EXPECT_EQ(shadow(red), shadow(plain));
    EXPECT_EQ(shadow(clear), shadow(plain));
    EXPECT_FALSE(plain.rows().summary().has_transparency);
    EXPECT_TRUE(clear.rows().display_image(ToneMap::neutral, 0).has_alpha);
}

TEST_P(View, CollidersCanBeHiddenFromTheCameraOrFromShadows) {
    const Picture plain = picture(kBallOnFloor);
    EXPECT_TRUE(near(open_floor(plain), vec3(0.5f), 1e-3f));
    EXPECT_EQ(shadow(plain), vec4(0, 0, 0, 1));
    const Picture unseen = picture(kBallOnFloor, {"collider.ball.camera_visible=false"});
    EXPECT_TRUE(near(ball(unseen), vec3(0.5f), 1e-3f));
    EXPECT_EQ(shadow(unseen), shadow(plain));
    const Picture held_out = picture(kBallOnFloor, {"collider.ball.holdout=true"});
    EXPECT_EQ(ball(held_out), vec4(0));
    EXPECT_EQ(shadow(held_out), shadow(plain));
    const Picture shadowless = picture(kBallOnFloor, {"collider.ball.casts_shadow=false"});
    EXPECT_EQ(ball(shadowless), ball(plain));
    EXPECT_TRUE(near(shadow(shadowless), vec3(0.5f), 1e-3f));
    // Nor is there a soft shadow from a light that bounce rays find.
    const Picture soft =
        picture(kBallOnFloor, {"collider.ball.casts_shadow=false", "collider.ball.camera_visible=false",
                               "environment.color=1", "light.light.intensity=0", "render.spp=8192"});
    EXPECT_TRUE(near(ball(soft), vec3(0.5f), 0.02f));
}

TEST_P(View, AShadowCatcherShowsOnlyItsShadows) {
    const Picture clear = picture(kBallOnFloor, {"collider.floor.shadow_catcher=true", "render.backdrop=transparent"});
    EXPECT_NEAR(open_floor(clear).w, 0, 1e-6f);
    EXPECT_NEAR(shadow(clear).w, 1, 1e-6f);
    EXPECT_EQ(ball(clear), ball(picture(kBallOnFloor)));
    // A second sun, which the ball does not hide there, gives a quarter of the light.
    Scene scene =
        files.scene(kBallOnFloor, {"collider.floor.shadow_catcher=true", "render.backdrop_color=0.8,0.4,0.2"});
    scene.lights.push_back(scene.lights[0]);
    scene.lights[1].direction = vec3(0, -1, 1);
    scene.lights[1].intensity /= 3.0f;
    const Picture colored = render(device(), scene);
    EXPECT_TRUE(near(open_floor(colored), vec3(0.8f, 0.4f, 0.2f), 1e-5f));
    EXPECT_TRUE(near(shadow(colored), vec3(0.2f, 0.1f, 0.05f), 0.02f));
}

TEST_P(View, TheBackOfASingleSidedMaterialIsHiddenFromTheCameraAlone) {
    const Picture front = picture(kBallOnFloor, {"material.m.hide_back=true"});
    EXPECT_TRUE(identical(front, picture(kBallOnFloor)));
    const Picture back = picture(
        kBallOnFloor, {"material.m.hide_back=true", "collider.ball.shape=disk", "collider.ball.rotate=180,0,0"});
    EXPECT_TRUE(near(ball(back), vec3(0.5f), 1e-3f));
    EXPECT_EQ(shadow(back), shadow(front));
    EXPECT_TRUE(near(ball(picture(kBallOnFloor, {"material.m.hide_back=true", "material.m.emission=1",
                                                 "render.bounces=0", "collider.floor.rotate=180,0,0",
                                                 "collider.ball.visible=false", "environment.color=0.3"})),
                     vec3(0.3f), 1e-5f));
}

TEST_P(View, UnlitShowsItsColourInTheDark) {
    const Picture p = picture(kBallOnFloor, {"material.m.unlit=true", "material.m.color=0.1,0.2,0.3"});
    EXPECT_TRUE(near(shadow(p), vec3(0.1f, 0.2f, 0.3f), 1e-5f));
    EXPECT_TRUE(near(ball(p), vec3(0.1f, 0.2f, 0.3f), 1e-5f));
}

TEST_P(View, ClampAndRoughenTouchIndirectLightAlone) {
    // A mirror throws a point light on to the floor, which no path can find until the mirror is roughened.
    const std::string text = looking_down_at(0, 4096) +
                             "light = [{ position = [0, 1, 0], intensity = 1000 }]\nmaterial.mirror = { color = 1, "
                             "metallic = 1, roughness = 0 }" +
                             kGreyFloor + "[[collider]]\nshape = 'plane'\nposition = [0, 2, 0]\nmaterial = 'mirror'";
    const float direct = 500 * kInvPi;
    EXPECT_NEAR(mean(picture(text, {"render.bounces=2"})).x, direct, 0.01f);
    EXPECT_NEAR(mean(picture(text, {"render.bounces=2", "render.roughen=0.2"})).x - direct, direct / 9,
                0.1f * direct / 9);
    const float clamped = mean(picture(text, {"render.bounces=2", "render.roughen=0.2", "render.clamp=1"})).x - direct;
    EXPECT_GT(clamped, 0.01f);
    EXPECT_LT(clamped, 1);
}

TEST(ToneMaps, MatchTheirDefinitions) {
    // Khronos PBR Neutral returns a base colour from the radiance that it has under even white light.
    EXPECT_TRUE(near(tone_map(ToneMap::neutral, vec3(0.7f, 0.3f, 0.1f) + 0.04f), vec3(0.7f, 0.3f, 0.1f), 1e-6f));
    EXPECT_TRUE(near(tone_map(ToneMap::neutral, vec3(1.04f)), vec3(0.88f), 1e-5f));
    EXPECT_EQ(tone_map(ToneMap::none, vec3(0.25f, 3, -1)), vec3(0.25f, 1, 0));
    EXPECT_TRUE(near(tone_map(ToneMap::agx, vec3(0.18f)), vec3(0.215f), 0.02f));
    EXPECT_TRUE(near(tone_map(ToneMap::aces, vec3(0.18f)), vec3(0.105f), 0.02f));
    for (const ToneMap map : {ToneMap::neutral, ToneMap::agx, ToneMap::aces}) {
        EXPECT_LT(tone_map(map, vec3(0)).x, 1e-4f);
        EXPECT_GT(tone_map(map, vec3(1e20f)).x, 0.98f);
        for (int stop = -9; stop < 4; ++stop)
            EXPECT_LE(tone_map(map, vec3(ldexpf(1, stop))).y, tone_map(map, vec3(ldexpf(2, stop))).y);
    }
}

}  // namespace
}  // namespace blitray::testing
