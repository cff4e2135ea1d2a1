#include <future>
#include <thread>

#include "tests/api/c_api.h"

namespace blitray::testing {
namespace {

TEST_ON_DEVICES(LibraryRenders);

TEST_P(LibraryRenders, WhatTheProgramRendersAndUploadsOnlyWhatChanges) {
    const LibraryScene scene("examples/spheres.toml");
    scene.set("render.size=32,16");
    const LibraryRenderer renderer(scene, GetParam());
    const std::vector<vec4> first = renderer.render();
    const Picture expected = render(device(), files.load("examples/spheres.toml", {"render.size=32,16"}));
    for (size_t i = 0; i < first.size(); ++i) ASSERT_EQ(first[i], expected.pixels[i].color);

    scene.set("render.exposure=1");
    EXPECT_TRUE(renderer.render() == first);
    const uint64_t uploaded = renderer.stats().uploaded_bytes;
    std::vector<blitray_material> materials = scene.materials();
    materials[2].roughness = 0.75f;
    ASSERT_OK(blitray_set_materials(scene.handle, 0, materials.size(), materials.data(), sizeof materials[0]));
    const std::vector<vec4> edited = renderer.render();
    EXPECT_LT(renderer.stats().uploaded_bytes - uploaded, 100U);
    EXPECT_EQ(renderer.stats().samples, 16U);
    EXPECT_TRUE(edited != first);
    EXPECT_TRUE(edited == LibraryRenderer(scene, GetParam()).render());

    scene.set("camera.fov=30");
    EXPECT_TRUE(renderer.render() == LibraryRenderer(scene, GetParam()).render());
}

TEST_P(LibraryRenders, AMeshThatIsReplacedAgainAndAgainInLittleMemory) {
    const LibraryScene scene;
    blitray_collider collider = default_of(blitray_default_collider);
    collider.shape = BLITRAY_MESH;
    collider.mesh = add_square(scene);
    scene.add(collider);
    const LibraryRenderer renderer(scene, GetParam());
    Mesh ball = sphere_mesh(3);
    std::vector<uint64_t> bytes;
    for (int frame = 0; frame < 20; ++frame) {
        for (vec3& position : ball.positions) position.y += 0.03f;
        ASSERT_OK(blitray_set_mesh(scene.handle, 0, reinterpret_cast<blitray_vertex*>(ball.positions.data()),
                                   ball.positions.size(), 12, &ball.triangles[0].x, ball.triangles.size()));
        renderer.render();
        bytes.push_back(renderer.stats().device_bytes);
    }
    EXPECT_LT(bytes.back(), bytes.front() + 20'000);
    EXPECT_TRUE(renderer.read() == LibraryRenderer(scene, GetParam()).render());
}

TEST_P(LibraryRenders, TheSameFilmHoweverOftenItIsCancelled) {
    const LibraryScene scene("examples/spheres.toml");
    scene.set(GetParam() == "gpu" ? "render.size=1280,720" : "render.size=64,32");
    scene.set("render.spp=96");
    const LibraryRenderer renderer(scene, GetParam());
    const auto peek_and_cancel = [](void* user, uint32_t samples, uint32_t goal) {
        const auto& own = *static_cast<const LibraryRenderer*>(user);
        EXPECT_EQ(goal, 96U);
        EXPECT_EQ(own.read<uint32_t>(BLITRAY_LAYER_SAMPLES)[0], samples);
        EXPECT_REFUSED(blitray_render(own.handle, 1, nullptr, nullptr), "a progress callback cannot");
        return 1;
    };
    EXPECT_EQ(blitray_render(renderer.handle, 0, peek_and_cancel, const_cast<LibraryRenderer*>(&renderer)),
              BLITRAY_CANCELLED);
    EXPECT_LT(renderer.stats().samples, 96U);
    for (int pause = 1; pause <= 6; ++pause) {
        auto rendering = std::async(std::launch::async, blitray_render, renderer.handle, 0, nullptr, nullptr);
        while (rendering.wait_for(std::chrono::milliseconds(3 * pause)) != std::future_status::ready)
            EXPECT_OK(blitray_cancel(renderer.handle));
    }
    EXPECT_TRUE(renderer.render() == LibraryRenderer(scene, GetParam()).render());
}

TEST_P(LibraryRenders, OnSeparateThreadsAtOnce) {
    const LibraryScene shared("examples/spheres.toml");
    shared.set("render.size=24,12");
    const std::vector<vec4> expected = LibraryRenderer(shared, GetParam()).render();
    std::vector<std::jthread> threads;
    threads.reserve(4);
    for (int i = 0; i < 4; ++i) {
        threads.emplace_back([&, i] {
            const LibraryScene own("examples/spheres.toml");
            own.set("render.size=24,12");
            const std::string key = fmt::format("nothing{}", i);
            EXPECT_EQ(blitray_set(own.handle, ("render." + key + "=1").c_str()), BLITRAY_BAD_ARGUMENT);
            EXPECT_TRUE(LibraryRenderer(i % 2 == 0 ? own : shared, GetParam()).render() == expected);
            EXPECT_TRUE(contains(blitray_last_error(), key));
        });
    }
}

TEST_P(LibraryRenders, LayersIntoRowsOfAnyStride) {
    const LibraryScene scene;
    scene.set("render.size=9,5");
    blitray_collider ball = default_of(blitray_default_collider);
    ball.visible = 0;
    scene.add(ball);
    ball.visible = 1;
    ball.position.y = 1;
    scene.add(ball);
    const LibraryRenderer renderer(scene, GetParam());
    const std::vector<vec4> colors = renderer.render(64);
    EXPECT_EQ(renderer.read<int32_t>(BLITRAY_LAYER_COLLIDER)[22], 1);
    EXPECT_EQ(renderer.read<int32_t>(BLITRAY_LAYER_COLLIDER)[0], BLITRAY_NONE);
    EXPECT_NEAR(renderer.read<float>(BLITRAY_LAYER_DEPTH)[22], sqrtf(25.25f) - 1, 1e-4);
    EXPECT_GT(renderer.read<vec3>(BLITRAY_LAYER_NORMAL)[22].z, 0.8f);
    EXPECT_TRUE(near(renderer.read<vec3>(BLITRAY_LAYER_ALBEDO)[22], vec3(0.8f), 0.1f));
    EXPECT_TRUE(near(renderer.read(BLITRAY_LAYER_DENOISED)[22], colors[22], 0.3f));
    EXPECT_EQ(renderer.read<uint32_t>(BLITRAY_LAYER_DISPLAY)[22] >> 24, 255U);

    std::vector<vec4> flipped(50, vec4(-1));
    ASSERT_OK(blitray_read(renderer.handle, BLITRAY_LAYER_COLOR, BLITRAY_HOST, flipped.data(), 49 * 16UL, -160));
    for (size_t i = 0; i < 50; ++i) ASSERT_EQ(flipped[i], i % 10 == 9 ? vec4(-1) : colors[(4 - i / 10) * 9 + i % 10]);
    EXPECT_REFUSED(blitray_read(renderer.handle, BLITRAY_LAYER_COLOR, BLITRAY_HOST, flipped.data(), 700, 0),
                   "byte_count");
    EXPECT_REFUSED(blitray_read(renderer.handle, BLITRAY_LAYER_COLOR, BLITRAY_DEVICE, flipped.data(), 800, 0),
                   "pixels is given as device memory");
    if (GetParam() == "cpu") return;
    const DeviceArray<vec4> on_device(device(), std::vector<vec4>(50, vec4(-1)));
    ASSERT_OK(blitray_read(renderer.handle, BLITRAY_LAYER_COLOR, BLITRAY_DEVICE, on_device.address(), 800, -160));
    EXPECT_TRUE(on_device.download() == flipped);
    EXPECT_REFUSED(blitray_read(renderer.handle, BLITRAY_LAYER_COLOR, BLITRAY_HOST, on_device.address(), 800, 0),
                   "GPU's memory");
    EXPECT_REFUSED(
        blitray_read(renderer.handle, BLITRAY_LAYER_COLOR, BLITRAY_DEVICE, on_device.address(), 1 << 30, 1 << 24),
        "its allocation ends");
}

// Squares that are flattened, mirrored, instanced and moved, and a sphere: each hit must give back the point.
TEST_P(LibraryRenders, HitsThatNameTheCallersCollidersAndTriangles) {
    const LibraryScene scene;
    for (int i = 0; i < 6; ++i) {
        blitray_collider collider = default_of(blitray_default_collider);
        collider.visible = i > 0 ? 1 : 0;
        collider.position.y = 3.0f * static_cast<float>(i);
        collider.scale.x = i % 2 == 0 ? -1 : 1;
        collider.shape = i == 5 ? BLITRAY_SPHERE : BLITRAY_MESH;
        collider.mesh = i == 4 ? 3 : add_square(scene);
        scene.add(collider);
    }
    const LibraryRenderer renderer(scene, GetParam());
    Random random(3);
    for (int round = 0; round < 2; ++round) {
        std::vector<blitray_collider> colliders = scene.colliders();
        std::vector<blitray_ray> rays;
        std::vector<vec2> points;
        for (uint32_t i = 0; i < 600; ++i) {
            const vec2 p = points.emplace_back(0.01f + 0.6f * random.point());
            const blitray_collider& target = colliders[i % 6];
            rays.push_back({{p.x * target.scale.x, target.position.y + p.y, 4}, INFINITY, {0, 0, -2}, i});
        }
        std::vector<blitray_hit> hits(rays.size());
        std::vector<uint8_t> occluded(rays.size());
        ASSERT_OK(blitray_trace(renderer.handle, BLITRAY_HOST, 600, rays.data(), 32, hits.data(), 32));
        ASSERT_OK(blitray_occluded(renderer.handle, BLITRAY_HOST, 600, rays.data(), 32, occluded.data()));
        for (size_t i = 0; i < rays.size(); ++i) {
            const blitray_hit& hit = hits[i];
            ASSERT_EQ(hit.collider, i % 6 == 0 ? BLITRAY_NONE : static_cast<int>(i % 6));
            ASSERT_EQ(occluded[i], i % 6 == 0 ? 0 : 1);
            if (hit.collider == BLITRAY_NONE) {
                ASSERT_EQ(hit.t, INFINITY);
            } else if (hit.collider == 5) {
                ASSERT_NEAR(hit.t, (4 - sqrtf(1 - dot(points[i], points[i]))) / 2, 1e-5);
                ASSERT_EQ(hit.triangle, BLITRAY_NONE);
            } else {
                const vec2 found = hit.triangle == 0 ? vec2(hit.u + hit.v, hit.v) : vec2(hit.u, hit.u + hit.v);
                ASSERT_LT(length(found - points[i]) + fabsf(hit.t - 2), 1e-5) << "collider " << hit.collider;
            }
        }
        colliders[1].scale.x = colliders[2].scale.x = -2;
        ASSERT_OK(blitray_set_colliders(scene.handle, 0, 6, colliders.data(), sizeof colliders[0]));
    }
}

TEST_P(LibraryRenders, BadRaysAsMissesAndNamesTheFirst) {
    const LibraryScene scene("examples/spheres.toml");
    const LibraryRenderer renderer(scene, GetParam());
    std::vector<blitray_ray> rays(1000, {{0, 1, 5}, 100, {0, 0, -1}, 0});
    rays[700].origin.x = NAN;
    rays[900].t_max = NAN;
    rays[400].direction.z = 0;
    std::vector<blitray_hit> hits(1000);
    EXPECT_REFUSED(blitray_trace(renderer.handle, BLITRAY_HOST, 1000, rays.data(), 32, hits.data(), 32),
                   "rays[400].direction");
    for (size_t i = 0; i < 1000; ++i) ASSERT_EQ(hits[i].collider, i == 400 || i == 700 || i == 900 ? BLITRAY_NONE : 1);
    EXPECT_REFUSED(blitray_trace(renderer.handle, BLITRAY_HOST, 1000, rays.data(), 28, hits.data(), 32),
                   "ray_size is 28");
    EXPECT_REFUSED(blitray_trace(renderer.handle, BLITRAY_DEVICE, 1000, rays.data(), 32, hits.data(), 32),
                   "rays is given as device memory");
    if (GetParam() == "cpu") return;
    const DeviceArray<blitray_ray> device_rays(device(), rays);
    const DeviceArray<blitray_hit> device_hits(device(), 1000);
    const auto trace = [&](size_t first, size_t count) {
        return blitray_trace(renderer.handle, BLITRAY_DEVICE, count, device_rays.address() + first, 32,
                             device_hits.address(), 32);
    };
    EXPECT_REFUSED(trace(500, 500), "rays[200].origin");
    EXPECT_REFUSED(trace(0, 1 << 24), "its allocation ends");
    ASSERT_OK(trace(0, 400));
    EXPECT_EQ(device_hits.download()[399].t, 4);
}

}  // namespace
}  // namespace blitray::testing
