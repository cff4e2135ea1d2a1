// The ways in which path-traced pictures commonly go wrong.
#include "formats/files.h"
#include "formats/images/image_file.h"
#include "tests/support/support.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(Faults);

vec2 extremes(const Picture& picture) {
    vec2 range(kFar, 0);
    for (const DevelopedPixel& p : picture.pixels) range = vec2(min(range.x, p.color.y), max(range.y, p.color.y));
    return range;
}

// A square of side 2 that faces +Z, with the image upright.
Mesh square_mesh() {
    Mesh mesh;
    mesh.positions = {{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, 1, 0}};
    mesh.normals.assign(4, {0, 0, 1});
    mesh.uvs = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    mesh.triangles = {{0, 1, 2}, {0, 2, 3}};
    return mesh;
}

constexpr const char* kFacingZ = R"(
render = { size = [8, 8], spp = 16, filter = "box" }
camera = { type = "orthographic", view_size = 2, position = [0, 0, 3], target = [0, 0, 0] }
)";

Image float_image(uint32_t width, uint32_t height, vec3 color) {
    Image image(width, height, kTexelsRgba32f);
    for (size_t i = 0; i < image.texel_count(); ++i) image.set(i, vec4(color, 1));
    return image;
}

TEST_P(Faults, NoAcneAtAnySizeOrPlace) {
    for (const auto& [size, place] : {std::pair(1.0f, 0.0f), {1e-4f, 0}, {1e4f, 0}, {1, 300}}) {
        for (const std::string shape :
             {"sphere", "plane", "quad", "disk", "box", "cylinder", "flattened", "instanced", "slivers"}) {
            const bool meshed = shape == "flattened" || shape == "instanced" || shape == "slivers";
            // A convex body under an even sky and no more than one bounce: a ray that hits it again comes back black.
            Scene scene = files.scene(R"(
render = { size = [16, 16], spp = 32, bounces = 1, light_sampling = "bsdf" }
camera.fov = 6
environment.color = 1
material.m = { color = 1, specular = 0 }
collider = [{ name = "it", shape = "sphere", material = "m", size = 2, height = 2, rotate = [33, 21, 12] }])",
                                      {"collider.it.shape=" + (meshed ? "group" : shape)});
            if (meshed) {
                const auto mesh = std::make_shared<Mesh>(sphere_mesh(shape == "slivers" ? 0 : 2));
                for (vec3& p : mesh->positions) p *= shape == "slivers" ? vec3(1000, 1, 1) : vec3(1);
                add_mesh(scene, mesh).parent = 0;
                if (shape == "instanced") add_mesh(scene, mesh).position = vec3(-1e9f);
            }
            scene.nodes[0].scale = size * vec3(1, 0.7f, 1.2f);
            scene.cameras[0].target = scene.nodes[0].position = vec3(place);
            scene.cameras[0].position = place + size * vec3(1, 3, 4);
            EXPECT_GT(extremes(render(device(), scene)).x, 0.999f)
                << shape << " at size " << size << " and place " << place;
        }
    }
}

TEST_P(Faults, ASealedRoomStaysBlack) {
    const std::string outside = R"(
render = { size = [32, 16], spp = 64, bounces = 24 }
camera = { type = "equirectangular", parent = "room", position = [0.1, 0.2, 0.1] }
environment.color = 1000
light = [{ type = "sun", direction = [1, -1, 1], intensity = 1000 }]
material.white = { color = 1, specular = 0 }
node.room = { material = "white" }
)";
    std::string quads;
    for (const char* side : {"[1, 0, 0], rotate = [0, 0, 90]", "[-1, 0, 0], rotate = [0, 0, -90]", "[0, 1, 0]",
                             "[0, -1, 0]", "[0, 0, 1], rotate = [90, 0, 0]", "[0, 0, -1], rotate = [90, 0, 0]"}) {
        quads += fmt::format("{{ shape = 'quad', parent = 'room', size = 2, position = {} }},", side);
    }
    Mesh cube = sphere_mesh(3);
    for (vec3& p : cube.positions) p /= max_component(absolute(p));
    for (const char* placement : {"node.room.scale=1", "node.room.scale=1e-4", "node.room.position=300,-200,100"}) {
        for (const std::string& walls : {quads, std::string("{ shape = 'box', parent = 'room' }"),
                                         std::string("{ shape = 'cylinder', parent = 'room' }"), std::string()}) {
            Scene scene =
                files.scene(fmt::format("{}collider = [{}]", outside, walls), {placement, "node.room.rotate=10,25,5"});
            if (walls.empty()) add_mesh(scene, std::make_shared<Mesh>(cube)).parent = 0;
            EXPECT_EQ(extremes(render(device(), scene)).y, 0) << walls << placement;
        }
    }
}

TEST_P(Faults, BentNormalsLeaveNoBlackRimOnAMirror) {
    Scene scene = files.scene(std::string(kFacingZ) +
                                  "environment.color = 1\ntexture.n.file = 'assets/dimples.png'\nmaterial.m = { color "
                                  "= 1, metallic = 1, roughness = 0 }",
                              {"render.size=64,64"});
    const auto coarse = std::make_shared<Mesh>(sphere_mesh(1));
    coarse->normals = coarse->positions;
    add_mesh(scene, coarse, 0);
    EXPECT_GT(extremes(render(device(), scene)).x, 0.99f);
    scene.nodes[0].shape = Shape::sphere;
    scene.materials[0].normal = 0;
    scene.textures[0].image = std::make_shared<Image>(read_image("assets/dimples.png"));
    EXPECT_GT(extremes(render(device(), scene)).x, 0.99f);
}

TEST_P(Faults, BadNormalsCollapsedUvsAndZeroAreaLightsGiveNoNan) {
    const std::string text = std::string(kFacingZ) + R"(
light = [{ type = "sun", direction = [0, 0, -1], intensity = 3.14159265 }]
texture.n.file = "flat.pfm"
material.m = { color = 0.5, specular = 0, normal = "n", bump = "n", anisotropy = 0.5 }
material.glow.emission = 100)";
    files.write_image("flat.pfm", float_image(2, 2, vec3(0.5f, 0.5f, 1)));
    for (const vec3 normal : {vec3(0), vec3(NAN), vec3(0, 0, INFINITY), vec3(0, 0, -1), vec3(0, 0, 1e-30f)}) {
        Scene scene = files.scene(text);
        const auto mesh = std::make_shared<Mesh>(square_mesh());
        mesh->normals.assign(4, normal);
        mesh->uvs.assign(4, vec2(normal));
        add_mesh(scene, mesh, 0);
        const auto line = std::make_shared<Mesh>();
        line->positions = {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}};
        line->triangles = {{0, 1, 2}, {0, 0, 0}};
        add_mesh(scene, line, 1);
        EXPECT_TRUE(near(mean(render(device(), scene)), vec3(0.5f), 1e-3f));
    }
}

TEST_P(Faults, SamplesThatAreNotFiniteAreCountedAndKeptOffTheFilm) {
    PackedScene packed = pack(files.scene(std::string(kFacingZ) + R"(
environment.color = 1
material.m = { emission = 1, alpha = 0.5 }
collider = [{ shape = "plane", rotate = [90, 0, 0], material = "m" }])"));
    packed.materials[0].emission[1] = INFINITY;
    Renderer renderer(device(), packed);
    add_samples(renderer, {0, 64});
    EXPECT_NEAR(static_cast<double>(renderer.picture().rows().summary().nonfinite_samples), 64 * 64 / 2.0, 150);
    EXPECT_EQ(mean(renderer.picture()), vec3(1));
}

TEST_P(Faults, MirroringFlipsWindingTangentsAndTheEmittingSideTogether) {
    // The normal map leans right and up, towards a sun there; and the front glows.
    files.write_image("lean.pfm", float_image(1, 1, 0.5f + 0.5f * unit(vec3(1, 2, 4))));
    const std::string text = std::string(kFacingZ) + R"(
light = [{ type = "sun", direction = [-1, -2, -4], intensity = 3.14159265, angle = 0 }]
texture.n.file = "lean.pfm"
material.m = { color = [1, 0, 0], specular = 0, normal = "n", emission = [0, 1, 0] }
node.mirror = { material = "m" })";
    for (const std::string kind : {"quad", "flattened", "instanced", "given tangents", "no normals"}) {
        for (const vec3 scale : {vec3(1), vec3(-1, 1, 1), vec3(1, -1, 1)}) {
            Scene scene = files.scene(
                text + (kind == "quad"
                            ? "\ncollider = [{ shape = 'quad', size = 2, rotate = [90, 0, 0], parent = 'mirror' }]"
                            : ""));
            const auto mirror = static_cast<Index>(scene.nodes.size() - 1);
            const auto mesh = std::make_shared<Mesh>(square_mesh());
            if (kind == "given tangents") mesh->tangents.assign(4, {1, 0, 0, 1});
            if (kind == "no normals") mesh->normals.clear();
            if (kind != "quad") add_mesh(scene, mesh).parent = mirror;
            if (kind == "instanced") add_mesh(scene, mesh, 0).position = vec3(0, 50, -1);
            scene.nodes[mirror].scale = scale;
            scene.lights[0].direction *= scale;
            scene.render.spp = 1024;
            EXPECT_TRUE(near(mean(render(device(), scene)), vec3(1, 1, 0), 0.01f))
                << kind << " " << scale.x << " " << scale.y;
        }
    }
}

TEST_P(Faults, TexelsAreDecodedByUseAndBeforeFiltering) {
    Image image(2, 1, kTexelsRgba8);
    image.set(1, vec4(1));
    files.write_image("halves.png", image);
    image.set(0, vec4(128.0f / 255));
    image.set(1, vec4(128.0f / 255));
    files.write_image("grey.png", image);
    const std::string text = std::string(kFacingZ) + R"(
environment.color = 1
texture.t.file = "grey.png"
material.m = { color = "t", specular = 0 }
collider = [{ shape = "quad", size = 2, rotate = [90, 0, 0], material = "m" }])";
    const auto seen = [&](std::vector<std::string> settings) {
        settings.insert(settings.end(), {"render.light_sampling=bsdf", "render.spp=512"});
        return mean(picture(text, settings));
    };
    EXPECT_TRUE(near(seen({}), vec3(0.2159f), 1e-3f));
    EXPECT_TRUE(near(seen({"texture.t.color_space=linear"}), vec3(0.502f), 1e-3f));
    EXPECT_TRUE(near(seen({"material.m.alpha=t"}), vec3(0.502f * 0.2159f + 0.498f), 0.01f))
        << "one file, as colour and as data";
    const std::string halves = "texture.t.file=" + (files / "halves.png").string();
    EXPECT_TRUE(near(seen({halves}), vec3(0.5f), 1e-3f));
    EXPECT_TRUE(near(seen({halves, "texture.t.scale=1000"}), vec3(0.5f), 0.01f)) << "mip levels too";
}

TEST_P(Faults, AlphaHoldsForShadowRaysAndCostsNoBounce) {
    const std::string text = looking_down_at(0, 4096) + R"(
light = [{ type = "sun", intensity = 6.2831853 }]
material.veil = { color = 0, specular = 0, alpha = 0.3 })" +
                             kGreyFloor;
    for (const std::string kind : {"quad", "flattened", "instanced"}) {
        const auto seen = [&](const std::vector<std::string>& settings) {
            Scene scene = files.scene(text, settings);
            scene.render.bounces = 1;
            const auto mesh = std::make_shared<Mesh>(square_mesh());
            for (const float height : {0.005f, 1.0f}) {  // below the camera, and above
                Node& veil = add_mesh(scene, kind == "instanced" ? mesh : std::make_shared<Mesh>(*mesh), 0);
                veil.position.y = height;
                veil.rotate.x = kind == "quad" ? 0 : 90;
                if (kind == "quad") veil.shape = Shape::quad;
            }
            return mean(render(device(), scene));
        };
        EXPECT_TRUE(near(seen({}), vec3(0.7f * 0.7f * 0.7f), 0.02f)) << kind;
        EXPECT_TRUE(near(seen({"material.veil.alpha_mode=mask"}), vec3(1), 1e-3f)) << kind;
        EXPECT_EQ(seen({"material.veil.alpha_mode=mask", "material.veil.alpha_cutoff=0.3"}), vec3(0)) << kind;
        EXPECT_EQ(seen({"material.veil.alpha_mode=opaque"}), vec3(0)) << kind;
    }
}

TEST_P(Faults, RoughMetalIsNotDark) {
    const std::string text = std::string(kFacingZ) +
                             "environment.color = 1\nmaterial.m = { color = 1, metallic = 1, roughness = 1 }\ncollider "
                             "= [{ shape = 'sphere', radius = 1.5, material = 'm' }]";
    EXPECT_TRUE(near(mean(picture(text, {"render.spp=1024"})), vec3(1), 0.01f));
}

TEST_P(Faults, ASkyWrapsInLongitudeOnly) {
    Image sky = float_image(4, 2, vec3(0));
    sky.set(0, vec4(1));
    files.write_image("sky.pfm", sky);
    const auto towards = [&](const std::string& target, float rotate = 0) {
        return mean(
                   picture(fmt::format("render = {{ size = [1, 1], spp = 4 }}\ncamera = {{ position = [0, 0, 0], "
                                       "target = {}, fov = 0.001 }}\nenvironment = {{ file = 'sky.pfm', rotate = {} }}",
                                       target, rotate)))
            .x;
    };
    // The image's centre is +X, so its left edge is -X, and its first column lies between there and -Z.
    EXPECT_NEAR(towards("[-1, 1.41421356, -1]"), 1, 1e-3);
    EXPECT_NEAR(towards("[-1, 1, 0]"), 0.5, 1e-3);
    EXPECT_NEAR(towards("[-1, 100, -1]"), 1, 1e-3);
    EXPECT_EQ(towards("[-1, -100, -1]"), 0);
    EXPECT_NEAR(towards("[-1, 1.41421356, 1]", 90), 1, 1e-3);
}

TEST_P(Faults, ARealSunSurvivesTheMapLightSamplingAndExrOutput) {
    constexpr float kSun = 3e6f;
    Image sky = float_image(256, 128, vec3(0));
    sky.set(32 * 256 + 100, vec4(kSun));
    files.write_image("sun.exr", sky);
    const float theta = kPi * 32.5f / 128;
    const float irradiance = kSun * (2 * kPi / 256) * (kPi / 128) * sinf(theta) * cosf(theta);
    // Light samples alone find all that the filter spreads the texel to.
    const std::string text = looking_down_at(0, 1024) + "environment.file = 'sun.exr'" + kGreyFloor;
    EXPECT_TRUE(near(mean(picture(text, {"render.light_sampling=lights"})), vec3(0.5f * kInvPi * irradiance), 0.01f));
    // In a sky that is as strong, the light samples take the sun and the bounce rays the rest.
    Image day = float_image(256, 128, vec3(irradiance * kInvPi));
    day.set(32 * 256 + 100, vec4(kSun));
    files.write_image("sun.exr", day);
    EXPECT_TRUE(near(mean(picture(text)), vec3(kInvPi * irradiance), 0.01f));
    const Picture bright = picture("render = { size = [2, 2], spp = 3 }\nenvironment.color = 2e9");
    EXPECT_TRUE(near(read_image(files.write_image("out.exr", bright.rows().linear_image())).get(0), vec3(2e9f), 1e-6f));
    EXPECT_TRUE(
        near(mean(picture("render = { size = [2, 2], spp = 3 }\nenvironment.color = 1e-8")), vec3(1e-8f), 1e-3f));
}

}  // namespace
}  // namespace blitray::testing
