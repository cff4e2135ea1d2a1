// pbrt and Mitsuba scenes, generated here.
#include <algorithm>

#include <zlib.h>

#include "formats/files.h"
#include "formats/ply.h"
#include "kernels/shading/ggx.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

class Foreign : public ::testing::Test {
protected:
    Picture seen(const std::string& name, std::string_view text, const std::vector<std::string>& settings = {}) {
        return render(cpu(), files.load(files.write(name, text), settings));
    }
    bool warned(std::string_view part) const {
        return std::any_of(files.warnings.begin(), files.warnings.end(),
                           [&](const std::string& w) { return static_cast<bool>(contains(w, part)); });
    }

    // A tiny patch of a floor at z = 0 that reflects half, from above.
    vec3 pbrt_floor(std::string_view lights) {
        return mean(seen("floor.pbrt", fmt::format(R"(LookAt 0 0 0.01  0 0 0  0 1 0
Camera "perspective" "float fov" 1
Film "rgb" "integer xresolution" 2 "integer yresolution" 2
Sampler "sobol" "integer pixelsamples" 2048
WorldBegin
Shape "disk" "float radius" 1000
Material "diffuse" "rgb reflectance" [0 0 0]
{})",
                                                   lights)));
    }
    vec3 mitsuba_floor(std::string_view lights) {
        return mean(seen("floor.xml",
                         fmt::format(R"(<scene version="3.0.0">
<sensor type="perspective"><float name="fov" value="1"/><transform name="to_world">)"
                                     R"(<lookat origin="0 0 0.02" target="0 0 0" up="0 1 0"/></transform></sensor>
<shape type="rectangle"><transform name="to_world"><scale value="1000"/></transform></shape>
{}</scene>)",
                                     lights),
                         {"render.size=2,2", "render.spp=2048"}));
    }

    Scratch files;
};

vec3 floor_in_scene(float irradiance) { return vec3(0.5f * kInvPi * irradiance); }

// Looking along +Z with Y up, pbrt has +X on the right and spans the shorter side. Mitsuba has it on the left, and
// spans the width.
TEST_F(Foreign, CamerasHaveTheirFormatsHandednessAndFieldOfView) {
    const Picture pbrt = seen("s.pbrt", R"(LookAt 0 0 0  0 0 1  0 1 0
Camera "perspective" "float fov" 90
Film "rgb" "integer xresolution" 80 "integer yresolution" 40
WorldBegin
Translate 1 0.5 4
AreaLightSource "diffuse"
Shape "sphere" "float radius" 0.2)");
    EXPECT_LT(length(centre_of_light(pbrt) - vec2(45, 17.5f)), 0.2f);
    const Picture mitsuba =
        seen("s.xml", R"(<scene version="3.0.0"><sensor type="perspective"><float name="fov" value="90"/>
<film type="hdrfilm"><integer name="width" value="80"/><integer name="height" value="40"/></film></sensor>
<shape type="sphere"><point name="center" x="1" y="0.5" z="4"/><float name="radius" value="0.2"/>)"
                      R"(<emitter type="area"/></shape></scene>)");
    EXPECT_LT(length(centre_of_light(mitsuba) - vec2(30, 15)), 0.2f);
}

TEST_F(Foreign, PbrtsLightsHaveTheirUnits) {
    EXPECT_TRUE(near(pbrt_floor(R"(LightSource "point" "point3 from" [4 0 3] "rgb I" [5 5 5] "float scale" 2)"),
                     floor_in_scene(0.24f), 0.01f));
    EXPECT_TRUE(near(pbrt_floor(R"(Translate 0 0 2 LightSource "point" "float power" 100)"),
                     floor_in_scene(100 / (16 * kPi)), 0.01f));
    EXPECT_TRUE(near(pbrt_floor(R"(LightSource "spot" "point3 from" [4 0 3] "point3 to" [0 0 0])"),
                     floor_in_scene(0.024f), 0.01f));
    EXPECT_TRUE(
        near(pbrt_floor(R"(LightSource "distant" "point3 from" [4 0 3] "point3 to" [0 0 0] "float illuminance" 2)"),
             floor_in_scene(1.2f), 0.01f));
    EXPECT_TRUE(near(pbrt_floor(R"(LightSource "infinite" "rgb L" [1 2 3])"), vec3(0.5f, 1, 1.5f), 0.01f));
    EXPECT_NEAR(luminance(pbrt_floor(R"(LightSource "infinite" "blackbody L" 3000)")), 0.5f, 0.005f);
    EXPECT_NEAR(luminance(pbrt_floor(R"(LightSource "infinite" "spectrum L" [300 7 800 7])")), 0.5f, 0.005f);
    const std::string disk = R"(AreaLightSource "diffuse" Shape "disk" "float height" 1 "float radius" 2)";
    EXPECT_EQ(pbrt_floor(disk), vec3(0));
    EXPECT_TRUE(near(pbrt_floor("ReverseOrientation " + disk), floor_in_scene(0.8f * kPi), 0.01f));
    EXPECT_TRUE(near(pbrt_floor("ReverseOrientation " + disk + R"( "float innerradius" 1)"), floor_in_scene(0.3f * kPi),
                     0.01f));
    EXPECT_TRUE(near(pbrt_floor(R"(ReverseOrientation AreaLightSource "diffuse" Shape "sphere" "float radius" 5)"),
                     vec3(0.5f), 0.01f));
    // Normals say which side glows, whatever the winding.
    EXPECT_TRUE(
        near(pbrt_floor(R"(AreaLightSource "diffuse" Shape "bilinearmesh" "point3 P" [-1 -1 1  1 -1 1  -1 1 1  1 1 1] )"
                        R"("normal N" [0 0 -1 0 0 -1 0 0 -1 0 0 -1])"),
             floor_in_scene(4 * atanf(M_SQRT1_2f) * M_SQRT1_2f), 0.01f));
}

TEST_F(Foreign, MitsubasEmittersHaveTheirUnits) {
    EXPECT_TRUE(near(
        mitsuba_floor(
            R"(<emitter type="point"><point name="position" x="4" z="3"/><rgb name="intensity" value="10"/></emitter>)"),
        floor_in_scene(0.24f), 0.01f));
    EXPECT_TRUE(near(mitsuba_floor(R"(<emitter type="directional"><vector name="direction" x="4" z="-3"/>)"
                                   R"(<float name="irradiance" value="2"/></emitter>)"),
                     floor_in_scene(1.2f), 0.01f));
    EXPECT_TRUE(near(mitsuba_floor(R"(<emitter type="spot"><transform name="to_world">)"
                                   R"(<lookat origin="4 0 3" target="0 0 0" up="0 1 0"/></transform></emitter>)"),
                     floor_in_scene(0.024f), 0.01f));
    EXPECT_TRUE(near(
        mitsuba_floor(R"(<shape type="disk"><boolean name="flip_normals" value="true"/><transform name="to_world">)"
                      R"(<scale value="2"/><translate z="1"/></transform><emitter type="area"/></shape>)"),
        floor_in_scene(0.8f * kPi), 0.01f));
    for (const char* shape : {"cube", "sphere"}) {
        EXPECT_TRUE(
            near(mitsuba_floor(fmt::format(
                     R"(<shape type="{}"><boolean name="flip_normals" value="true"/><emitter type="area"/></shape>)",
                     shape)),
                 vec3(0.5f), 0.01f))
            << shape;
    }
}

// Clarberg's map, forwards.
vec3 equal_area_direction(vec2 uv) {
    const vec2 p = 2.0f * uv - 1.0f;
    const float inside = 1 - fabsf(p.x) - fabsf(p.y);
    const float r = 1 - fabsf(inside);
    const float phi = kPi / 4 * (1 + (fabsf(p.y) - fabsf(p.x)) / r);
    return {vec2(copysignf(cosf(phi), p.x), copysignf(sinf(phi), p.y)) * r * sqrtf(2 - r * r),
            copysignf(1 - r * r, inside)};
}

// Each map shows its own directions as colours.
TEST_F(Foreign, EnvironmentMapsFaceTheRightWay) {
    Image square(64, 64, kTexelsRgba32f);
    Image wide(128, 64, kTexelsRgba32f);
    for (size_t i = 0; i < square.texel_count(); ++i)
        square.set(i, vec4(1.0f + equal_area_direction((vec2(i % 64, i / 64) + 0.5f) / 64.0f), 1));
    for (size_t i = 0; i < wide.texel_count(); ++i) {
        const vec2 angles = (vec2(i % 128, i / 128) + vec2(0.5f, 0)) * vec2(2 * kPi / 128, kPi / 63);
        wide.set(
            i, vec4(1.0f + vec3(sinf(angles.x) * sinf(angles.y), cosf(angles.y), -cosf(angles.x) * sinf(angles.y)), 1));
    }
    for (const char* name : {"square.exr", "square.pfm"}) files.write_image(name, square);
    files.write_image("wide.exr", wide);
    const std::string light = R"(WorldBegin Rotate 90 0 0 1 LightSource "infinite" "float scale" 2 "string filename" )";
    const std::pair<const char*, std::string> scenes[] = {
        {"s.pbrt", light + "\"square.exr\""},
        {"s.pbrt", light + "\"square.pfm\""},
        {"s.xml", R"(<scene version="3.0.0"><emitter type="envmap"><string name="filename" value="wide.exr"/>)"
                  R"(<float name="scale" value="2"/>
                     <transform name="to_world"><rotate z="1" angle="90"/></transform></emitter></scene>)"}};
    for (const auto& [name, text] : scenes) {
        for (const vec3 d : {vec3(0.6f, 0, 0.8f), vec3(-0.48f, 0.64f, -0.6f), vec3(0.36f, -0.8f, -0.48f)}) {
            const vec3 color = mean(seen(name, text,
                                         {"render.size=1,1", "render.spp=1", "camera.fov=0.01", "camera.position=0,0,0",
                                          fmt::format("camera.target={},{},{}", d.x, d.y, d.z)}));
            EXPECT_TRUE(near(color, 2.0f * (1.0f + vec3(d.y, -d.x, d.z)), 0.01f)) << text;
        }
    }
}

std::string compressed(std::string_view bytes, bool gzip) {
    std::string result(bytes.size() + 128, '\0');
    std::string input(bytes);
    z_stream stream = {};
    deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzip ? 31 : 15, 8, Z_DEFAULT_STRATEGY);
    stream.next_in = reinterpret_cast<Bytef*>(input.data());
    stream.avail_in = input.size();
    stream.next_out = reinterpret_cast<Bytef*>(result.data());
    stream.avail_out = result.size();
    EXPECT_EQ(deflate(&stream, Z_FINISH), Z_STREAM_END);
    result.resize(stream.total_out);
    deflateEnd(&stream);
    return result;
}

TEST_F(Foreign, PbrtIncludesGzippedMeshesAndSharesThemAmongInstances) {
    files.write("parts/ball.ply.gz", compressed(encode_ply(sphere_mesh(1)), true));
    files.write(
        "parts/ball.pbrt",
        R"(ObjectBegin "ball" Translate 0 0 1 Shape "plymesh" "string filename" "parts/ball.ply.gz" ObjectEnd)");
    const PackedScene packed = pack(files.load(files.write(
        "s.pbrt", R"(WorldBegin Import "parts/ball.pbrt" ObjectInstance "ball" Scale 2 2 2 ObjectInstance "ball")")));
    EXPECT_EQ(packed.triangles.size(), 32U);
    EXPECT_EQ(packed.shown_triangles, 64U);
    EXPECT_EQ(translation(packed.colliders[1]), vec3(0, 0, 2));
}

TEST_F(Foreign, MitsubaReadsTheChosenMeshOfASerializedFile) {
    const auto raw = [](auto... values) {
        return (std::string(reinterpret_cast<const char*>(&values), sizeof values) + ...);
    };
    const auto mesh = [&](double z) {
        return raw(uint16_t{0x041c}, uint16_t{4}) + compressed(raw(0x2000u, 'm', '\0', uint64_t{3}, uint64_t{1}, 0.0,
                                                                   0.0, z, 1.0, 0.0, z, 0.0, 1.0, z, 0u, 1u, 2u),
                                                               false);
    };
    files.write("m.serialized", mesh(5) + mesh(7) + raw(uint64_t{0}, uint64_t{mesh(5).size()}, 2u));
    const auto scene = [](int index) {
        return fmt::format(
            R"(<scene version="0.5.0"><shape type="serialized">)"
            R"(<string name="filename" value="m.serialized"/><integer name="shapeIndex" value="{}"/></shape></scene>)",
            index);
    };
    EXPECT_EQ(files.load(files.write("s.xml", scene(1))).nodes[0].mesh->positions[1], vec3(1, 0, 7));
    EXPECT_TRUE(contains(files.error_of("s.xml", scene(2)), "shape index 2 is out of range"));
}

TEST_F(Foreign, MaterialsMapToTheNearest) {
    const Scene pbrt = files.load("tests/fuzz/seeds/pbrt/scene.pbrt");
    const auto named = [](const Scene& scene, const std::string& name) {
        return *std::find_if(scene.materials.begin(), scene.materials.end(),
                             [&](const Named& m) { return m.name == name; });
    };
    const SceneMaterial gold = named(pbrt, "gold");
    EXPECT_NEAR(gold.conductor_k.factor.x, 3.98f, 0.01f);
    EXPECT_NEAR(make_ggx(gold.roughness.factor, gold.anisotropy.factor).alpha_x, 0.3f, 1e-5f);
    EXPECT_NEAR(make_ggx(gold.roughness.factor, gold.anisotropy.factor).alpha_y, 0.1f, 1e-5f);
    EXPECT_EQ(named(pbrt, "dielectric").ior.factor, 1.5168f);
    EXPECT_EQ(pbrt.fog.scattering, vec3(0.01f));
    EXPECT_EQ(pbrt.render.spp, 8);
    EXPECT_FALSE(warned("'mix'"));

    const Scene mitsuba = files.load("tests/fuzz/seeds/xml/scene.xml");
    EXPECT_EQ(mitsuba.render.bounces, 4);
    EXPECT_EQ(mitsuba.render.size, glm::ivec2(24));
    EXPECT_EQ(named(mitsuba, "dielectric").scattering, vec3(1.5f));
    EXPECT_NEAR(named(mitsuba, "dielectric").ior.factor, 1.333f, 1e-3f);
    EXPECT_EQ(named(mitsuba, "conductor").alpha.factor, 0.5f);
    EXPECT_NEAR(mitsuba.textures[0].rotate, -20, 1e-4f);
}

TEST_F(Foreign, WhatIsIgnoredIsReportedOnceWithItsLine) {
    files.load(files.write(
        "s.pbrt",
        "WorldBegin\nShape \"sphere\" \"float wobble\" 1\nShape \"sphere\" \"float wobble\" 2\nShape \"cone\""));
    EXPECT_EQ(files.warnings,
              (std::vector<std::string>{"s.pbrt:2:16: 'wobble' of a 'sphere' shape is ignored",
                                        "s.pbrt:4:1: the shape 'cone' is not supported, and is left out"}));
    files.load(files.write(
        "s.xml", "<scene version='3.0.0'>\n<shape type='sphere'>\n  <float name='wobble' value='1'/></shape></scene>"));
    EXPECT_EQ(files.warnings, std::vector<std::string>{"s.xml:3:3: 'wobble' of a 'sphere' shape is ignored"});
}

TEST_F(Foreign, ErrorsNameLineAndColumn) {
    const std::pair<const char*, const char*> pbrt[] = {
        {"WorldBegin\n Shpe \"sphere\"", "s.pbrt:2:2: unknown statement 'Shpe'; did you mean 'Shape'?"},
        {"Translate 1 0,5 0", "s.pbrt:1:13: '0,5' is not a number"},
        {"Shape \"sphere\" \"float radius\" -1", "s.pbrt:1:16: 'radius' must be between"},
        {"Shape \"trianglemesh\" \"point3 P\" [0 0", "s.pbrt:1:37: the file is cut short in 'P'"},
        {"Shape \"trianglemesh\" \"integer indices\" [0 1 2]", "s.pbrt:1:22: vertex index 0 is out of range"},
        {"NamedMaterial \"gold\"", "s.pbrt:1:1: no material is named 'gold'"},
        {"\nAttributeBegin", "s.pbrt:2:1: this block is never closed"},
        {"Include \"s.pbrt\"", "s.pbrt:1:1: 's.pbrt' includes itself"}};
    for (const auto& [text, message] : pbrt) EXPECT_TRUE(contains(files.error_of("s.pbrt", text), message));
    const std::pair<const char*, const char*> mitsuba[] = {
        {"<scene>\n<shape type='cube'>", "s.xml:2:"},
        {"<scene>\n <shap type='cube'/></scene>", "s.xml:2:2: unknown element <shap>; did you mean 'shape'?"},
        {"<scene><float name='a' value='0,5'/></scene>",
         "s.xml:1:8: 'value' must be one number, with a point and not a comma"},
        {"<scene><bsdf type='diffuse' id='red'/>\n<ref id='rad'/></scene>",
         "s.xml:2:1: no plugin is named 'rad'; did you mean 'red'?"},
        {"<scene><shape type='$what'/></scene>", "s.xml:1:8: no default is named 'what'"},
        {"<scene><include filename='s.xml'/></scene>", "s.xml:1:8: 's.xml' includes itself"}};
    for (const auto& [text, message] : mitsuba) EXPECT_TRUE(contains(files.error_of("s.xml", text), message));
}

}  // namespace
}  // namespace blitray::testing
