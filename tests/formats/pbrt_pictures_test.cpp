// pbrt files against the values that pbrt-v4's source gives them.
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

class PbrtPictures : public ::testing::Test {
protected:
    // A camera that looks at the square from -1 to 1 in the plane z = 0.
    Scene scene(const std::string& world, const std::string& camera = "Camera \"orthographic\"",
                const std::string& film = "") {
        return files.load(files.write(
            "s.pbrt",
            fmt::format(
                "LookAt 0 0 3  0 0 0  0 1 0\n{}\nFilm \"rgb\" \"integer xresolution\" 8 \"integer yresolution\" 8 {}\n"
                "PixelFilter \"box\"\nSampler \"halton\" \"integer pixelsamples\" 256\nWorldBegin\n{}\n",
                camera, film, world)));
    }
    vec3 seen(const std::string& world) { return mean(render(cpu(), scene(world))); }
    // Under a light that makes a diffuse surface show its reflectance.
    vec3 lit(const std::string& world) { return seen(kHeadlight + world); }

    void write_plain(const std::string& name, vec4 texel, uint32_t format = kTexelsRgba32f) {
        Image image(1, 1, format);
        image.has_alpha = texel.w < 1;
        image.set(0, texel);
        files.write_image(name, image);
    }

    const std::string kHeadlight =
        R"(LightSource "distant" "point3 from" [0 0 1] "point3 to" [0 0 0] "float scale" 3.14159 )";
    const std::string kSquare =
        R"( Shape "trianglemesh" "point3 P" [-1 -1 0  1 -1 0  1 1 0  -1 1 0] "integer indices" [0 1 2  0 2 3] )";
    Scratch files;
};

TEST_F(PbrtPictures, NamesMayBeUsedBeforeTheyAreDefined) {
    const std::string material = R"( MakeNamedMaterial "m" "string type" "diffuse" "texture reflectance" "t" )";
    const std::string texture = R"( Texture "t" "spectrum" "constant" "rgb value" [0.2 0.4 0.6] )";
    const std::string mix = R"( MakeNamedMaterial "x" "string type" "mix" "string materials" ["m" "m"] )";
    const std::string worlds[] = {
        R"(NamedMaterial "m")" + kSquare + texture + material, material + R"(NamedMaterial "m")" + kSquare + texture,
        R"(ObjectInstance "o" ObjectBegin "o" NamedMaterial "x")" + kSquare + "ObjectEnd" + mix + material + texture};
    for (const std::string& world : worlds) EXPECT_TRUE(near(lit(world), {0.2f, 0.4f, 0.6f}, 1e-3f)) << world;
    EXPECT_TRUE(contains(files.error_of("s.pbrt", "WorldBegin\nNamedMaterial \"n\"" + kSquare + texture + material),
                         "s.pbrt:2:1: no material is named 'n'"));
    EXPECT_TRUE(
        contains(files.error_of("s.pbrt", R"(MakeNamedMaterial "x" "string type" "mix" "string materials" ["x" "x"])"),
                 "hold themselves"));
}

TEST_F(PbrtPictures, EveryTransformPutsAShapeInItsPlace) {
    const std::string spot = R"( AreaLightSource "diffuse" Shape "sphere" "float radius" 0.1)";
    const std::string moved = "[1 0 0 0  0 1 0 0  0 0 1 0  0.5 0.25 0 1]";
    for (const std::string& transform : std::vector<std::string>{
             "Translate 0.5 0.25 0", "Rotate 90 0 0 1 Translate 0.25 -0.5 0", "Scale 2 0.5 1 Translate 0.25 0.5 0",
             "Translate 9 9 9 Transform " + moved, "Translate 9 9 9 Identity ConcatTransform " + moved,
             R"(Translate 0.5 0.25 0 CoordinateSystem "c" Scale 9 9 9 CoordSysTransform "c")"})
        EXPECT_LT(length(centre_of_light(render(cpu(), scene(transform + spot))) - vec2(2, 3)), 0.05f) << transform;
}

TEST_F(PbrtPictures, QuadricsHaveTheirSize) {
    const std::string glow = R"(Material "diffuse" "float reflectance" 0 AreaLightSource "diffuse" )";
    EXPECT_NEAR(4 * seen(glow + R"(Shape "sphere" "float radius" 0.8)").x, 0.64f * kPi, 0.01f);
    EXPECT_NEAR(4 * seen(glow + R"(Shape "disk" "float radius" 0.8)").x, 0.64f * kPi, 0.01f);
    EXPECT_NEAR(4 * seen(glow + R"(Rotate 90 1 0 0 Shape "cylinder" "float radius" 0.4 "float zmin" 0.3)").x,
                0.8f * 0.7f, 0.01f);
}

TEST_F(PbrtPictures, SmoothGlassAndMetalReflectAsFresnelSays) {
    const auto reflectance = [&](const std::string& material) {
        return seen("Material " + material + kSquare + R"(Material "diffuse" "float reflectance" 0
            AreaLightSource "diffuse" "bool twosided" true Shape "disk" "float radius" 9 "float height" 4)")
            .x;
    };
    EXPECT_NEAR(reflectance(R"("dielectric" "float eta" 2)"), 1.0f / 9, 3e-3f);
    EXPECT_NEAR(reflectance(R"("thindielectric" "float eta" 2)"), 0.2f, 3e-3f);
    EXPECT_NEAR(reflectance(R"("conductor" "rgb eta" [2 2 2] "rgb k" [3 3 3])"), 10.0f / 18, 3e-3f);
}

// Or a checkpoint of version 0.1 would be of another scene.
TEST_F(PbrtPictures, ARoughnessIsNotRounded) {
    const Scene read = scene(R"(Material "conductor" "float roughness" 0.1 "bool remaproughness" false)" + kSquare);
    EXPECT_EQ(read.materials.at(0).roughness.factor, sqrtf(0.1f));
}

TEST_F(PbrtPictures, TheLensAndTheDepthAreKept) {
    const Scene read = scene(kSquare, R"(Integrator "volpath" "integer maxdepth" 7
        Camera "perspective" "float lensradius" 0.25 "float focaldistance" 2)");
    EXPECT_EQ(std::tuple(read.render.bounces, read.cameras[0].aperture, read.cameras[0].focus),
              std::tuple(7, 0.25f, 2.f));
}

TEST_F(PbrtPictures, ImportAndEveryEndRestoreTheState) {
    const std::string change = R"( Translate 9 0 0 Material "diffuse" "float reflectance" 0.1 )";
    files.write("part.pbrt", change);
    for (const std::string& before :
         {std::string(R"(Import "part.pbrt")"), "TransformBegin" + change + "TransformEnd",
          "AttributeBegin" + change + "AttributeEnd", R"(ObjectBegin "o")" + change + "ObjectEnd",
          std::string(R"(CoordSysTransform "unknown")")})
        EXPECT_TRUE(near(lit(before + kSquare), vec3(0.5f), 1e-3f)) << before;
    EXPECT_TRUE(contains(files.warnings.back(), "no coordinate system is named 'unknown'"));
    EXPECT_EQ(lit(R"(Include "part.pbrt")" + kSquare), vec3(0));
}

TEST_F(PbrtPictures, TexturesHaveTwoSetsOfNamesAndFactorsAboveOne) {
    write_plain("fifth.pfm", {0.2f, 0.1f, 0.5f, 1});
    const std::string use = R"( Material "diffuse" "texture reflectance" "t")" + kSquare;
    EXPECT_TRUE(near(
        lit(R"(Texture "t" "spectrum" "constant" "rgb value" [0.8 0.4 0.1] Texture "t" "float" "constant" "float value" 0.05)" +
            use),
        {0.8f, 0.4f, 0.1f}, 1e-3f));
    const std::string image = R"(Texture "i" "spectrum" "imagemap" "string filename" "fifth.pfm" "float scale" 1.5 )";
    EXPECT_TRUE(near(lit(image + R"(Texture "t" "spectrum" "scale" "texture tex" "i" "float scale" 2)" + use),
                     {0.6f, 0.3f, 1}, 1e-3f));
    EXPECT_TRUE(near(lit(R"(Texture "t" "spectrum" "checkerboard" "float uscale" 2 "rgb tex1" [1 0 0] "rgb tex2" [0 1 0]
Material "diffuse" "texture reflectance" "t")" +
                         kSquare + R"("point2 uv" [0 0  0.75 0  0.75 1  0 1])"),
                     vec3(2, 1, 0) / 3.0f, 0.01f));
}

TEST_F(PbrtPictures, ANumberReadsAnImagesAlphaOrElseItsMean) {
    write_plain("rgb.exr", {0.9f, 0.3f, 0, 1});
    write_plain("rgba.exr", {0.9f, 0.3f, 0, 0.75f});
    const auto covered = [&](const std::string& file) {
        return lit(R"(Texture "a" "float" "imagemap" "string filename" ")" + file + "\"" + kSquare +
                   R"("texture alpha" "a")")
                   .x /
               0.5f;
    };
    EXPECT_NEAR(covered("rgb.exr"), 0.4f, 0.015f);
    EXPECT_NEAR(covered("rgba.exr"), 0.75f, 0.015f);
}

TEST_F(PbrtPictures, EachTriangleWithoutUvsHasItsOwn) {
    Image ramp(64, 1, kTexelsRgba32f);
    for (size_t i = 0; i < 64; ++i) ramp.set(i, vec4((static_cast<float>(i) + 0.5f) / 64));
    files.write_image("ramp.pfm", ramp);
    EXPECT_NEAR(lit(R"(Texture "t" "spectrum" "imagemap" "string filename" "ramp.pfm" "string wrap" "clamp"
Material "diffuse" "texture reflectance" "t")" +
                    kSquare)
                    .x,
                2 / 3.0f, 0.01f);
}

TEST_F(PbrtPictures, ASheetReflectsAndTransmitsWhatItSays) {
    write_plain("quarter.pfm", {0.25f, 0.25f, 0.25f, 1});
    const std::string colored =
        R"(Material "diffusetransmission" "rgb reflectance" [0.8 0.1 0.1] "rgb transmittance" [0.1 0.8 0.1])" + kSquare;
    EXPECT_TRUE(near(lit(colored), {0.8f, 0.1f, 0.1f}, 1e-3f));
    EXPECT_TRUE(
        near(seen("AttributeBegin Scale 1 1 -1 " + kHeadlight + "AttributeEnd " + colored), {0.1f, 0.8f, 0.1f}, 1e-3f));
    EXPECT_TRUE(near(lit(R"(Texture "t" "spectrum" "imagemap" "string filename" "quarter.pfm"
Material "diffusetransmission" "texture reflectance" "t" "texture transmittance" "t")" +
                         kSquare),
                     vec3(0.25f), 1e-3f));
    EXPECT_NEAR(seen(R"(LightSource "infinite" Material "thindielectric" "float eta" 2)" + kSquare +
                     R"(Material "diffuse" "float reflectance" 0 Translate 0 0 -1)" + kSquare)
                    .x,
                0.2f, 0.01f)
        << "2R / (1 + R)";
}

TEST_F(PbrtPictures, NormalAndBumpMapsTiltAsTheirFramesSay) {
    write_plain("up.pfm", {0.5f, 0.8f, 0.9f, 1});
    const std::string from_above =
        R"(LightSource "distant" "point3 from" [0 0.6 0.8] "point3 to" [0 0 0] "float scale" 3.14159 )";
    // Green is a quarter turn from the direction of growing u, whichever way v runs.
    for (const char* uvs : {"[0 0  1 0  1 1  0 1]", "[0 1  1 1  1 0  0 0]"})
        EXPECT_NEAR(
            seen(from_above + R"(Material "diffuse" "string normalmap" "up.pfm")" + kSquare + R"("point2 uv" )" + uvs)
                .x,
            0.5f, 2e-3f)
            << uvs;
    Image slope(1, 64, kTexelsRgba32f);
    for (size_t i = 0; i < 64; ++i) slope.set(i, vec4((static_cast<float>(i) + 0.5f) / 64));
    files.write_image("slope.pfm", slope);
    EXPECT_NEAR(seen(from_above + R"(Texture "h" "float" "imagemap" "string filename" "slope.pfm" "float scale" 3
Material "diffuse" "texture displacement" "h")" +
                     kSquare + R"("point2 uv" [0 0.25  1 0.25  1 0.75  0 0.75])")
                    .x,
                0.5f, 2e-3f);
}

TEST_F(PbrtPictures, ASpotFadesByASmoothStep) {
    // The camera sees one point, 20 degrees off the spot's axis and 1 m from it.
    const Scene spot = scene(
        R"(LightSource "spot" "point3 from" [0 0 1] "point3 to" [0.36397 0 0] "float coneangle" 30 "float conedeltaangle" 20 "float scale" 6.28319)" +
            kSquare,
        R"(Camera "perspective" "float fov" 0.01)");
    const double t = (0.939693 - 0.866025) / (0.984808 - 0.866025);
    EXPECT_NEAR(mean(render(cpu(), spot)).x, t * t * (3 - 2 * t), 2e-3);
}

TEST_F(PbrtPictures, ALightWithAnAlphaOfZeroShinesUnseen) {
    EXPECT_NEAR(
        mean(
            render(
                cpu(),
                scene(
                    kSquare +
                        R"(AreaLightSource "diffuse" ReverseOrientation Shape "disk" "float height" 1 "float alpha" 0)",
                    R"(Camera "perspective" "float fov" 0.01)")))
            .x,
        0.25f, 3e-3f);
}

TEST_F(PbrtPictures, TheMediumOutsideAReversedShapeFillsIt) {
    const std::string smoke = R"(LightSource "infinite" Material "interface" )";
    const std::string medium =
        R"( MakeNamedMedium "ink" "string type" "homogeneous" "float sigma_a" 0.5 "float sigma_s" 0)";
    const std::string ball = R"( Translate 0 0 -20 Shape "sphere" "float radius" 2)";
    const auto through = [&](const std::string& sides) {
        return mean(render(cpu(), scene(smoke + sides + ball + medium, R"(Camera "perspective" "float fov" 0.01)"))).x;
    };
    EXPECT_NEAR(through(R"(MediumInterface "ink" "")"), expf(-2), 1e-3f);
    EXPECT_NEAR(through(R"(MediumInterface "" "ink" ReverseOrientation)"), expf(-2), 1e-3f);
    EXPECT_TRUE(files.warnings.empty());
    through(R"(MediumInterface "" "ink")");
    EXPECT_TRUE(contains(files.warnings.at(0), "the outside medium 'ink'"));
}

TEST_F(PbrtPictures, WindowsChooseWhatTheCameraSees) {
    // pbrt's picture has the world's +X on its left. The square then covers its left half.
    const std::string glowing = R"(AreaLightSource "diffuse" Translate 1 0 0)" + kSquare;
    const auto covered = [&](const std::string& camera, const std::string& film = "") {
        return mean(render(cpu(), scene(glowing, camera, film))).x;
    };
    EXPECT_NEAR(covered(R"(Camera "orthographic" "float screenwindow" [-1.5 0.5 -1 1])"), 0.75f, 0.01f);
    EXPECT_NEAR(covered(R"(Camera "orthographic" "float screenwindow" [-1 1 0 4])"), 0.125f, 0.01f);
    EXPECT_NEAR(covered(R"(Camera "orthographic" "float frameaspectratio" 4)"), 0.25f, 0.01f);
    EXPECT_NEAR(covered(R"(Camera "perspective" "float fov" 90 "float screenwindow" [-1 0 -0.5 0.5])"), 4 / 9.0f,
                0.01f);
    EXPECT_NEAR(covered(R"(Camera "orthographic")", R"("float cropwindow" [0.125 0.625 0 0.5])"), 0.75f, 0.01f);
    EXPECT_EQ(scene(glowing, R"(Camera "orthographic")", R"("integer pixelbounds" [1 4 2 8])").render.size,
              glm::ivec2(3, 6));
    EXPECT_TRUE(files.warnings.empty());
}

TEST_F(PbrtPictures, ShutterAndIsoMakeTheExposure) {
    EXPECT_EQ(
        scene(kSquare, R"(Camera "perspective" "float shutterclose" 0.01)", R"("float iso" 10000)").render.exposure, 0);
    EXPECT_NEAR(scene(kSquare, R"(Camera "perspective" "float shutteropen" 0.75)").render.exposure, -2, 1e-5f);
}

TEST_F(PbrtPictures, OptionsAndPresetsAreRead) {
    scene(kSquare, "Option \"seed\" 7\nOption \"bool forcediffuse\" true\nCamera \"perspective\"");
    EXPECT_EQ(files.warnings, std::vector<std::string>{"s.pbrt:3:8: 'forcediffuse' of Option is ignored"});
    const Scene milky =
        scene(R"(MakeNamedMedium "m" "string type" "homogeneous" "string preset" "Skimmilk" "float scale" 10
Material "interface" MediumInterface "m" "" Shape "sphere")");
    EXPECT_TRUE(near(milky.materials[0].scattering, {7, 12.2f, 19}, 1e-5f));
}

TEST_F(PbrtPictures, Version3IsNamedAndItsPlainMaterialsAreKept) {
    EXPECT_TRUE(
        near(lit(R"(Material "matte" "color Kd" [0.8 0.1 0.1])" + kSquare + "WorldEnd"), {0.8f, 0.1f, 0.1f}, 1e-3f));
    ASSERT_EQ(files.warnings.size(), 1U);
    EXPECT_TRUE(contains(files.warnings[0], "pbrt-v3"));
    EXPECT_TRUE(contains(files.warnings[0], "--upgrade"));
}

}  // namespace
}  // namespace blitray::testing
