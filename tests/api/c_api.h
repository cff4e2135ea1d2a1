// A scene and a renderer of the C library, for tests that use it as a caller does.
#pragma once

#include <blitray/blitray.h>

#include "tests/support/support.h"

namespace blitray::testing {

#define ASSERT_OK(call) ASSERT_EQ(call, BLITRAY_OK) << blitray_last_error()
#define EXPECT_OK(call) EXPECT_EQ(call, BLITRAY_OK) << blitray_last_error()
#define EXPECT_REFUSED(call, message)                         \
    do {                                                      \
        EXPECT_EQ(call, BLITRAY_BAD_ARGUMENT);                \
        EXPECT_TRUE(contains(blitray_last_error(), message)); \
    } while (false)

template <class T>
T default_of(blitray_status (*fill)(T*, size_t)) {
    T value;
    EXPECT_OK(fill(&value, sizeof value));
    return value;
}

class LibraryScene {
public:
    // Empty, at 16 x 8 pixels and 4 samples.
    LibraryScene() {
        EXPECT_OK(blitray_create_scene(&handle));
        set("render.size=16,8");
        set("render.spp=4");
    }
    explicit LibraryScene(const fs::path& file) { EXPECT_OK(blitray_load_scene(file.c_str(), &handle)); }
    LibraryScene(const LibraryScene&) = delete;
    ~LibraryScene() { blitray_destroy_scene(handle); }

    void set(const std::string& setting) const { EXPECT_OK(blitray_set(handle, setting.c_str())); }

    int32_t count(blitray_list list) const {
        int32_t result = 0;
        EXPECT_OK(blitray_count(handle, list, &result));
        return result;
    }

    template <class T>
    std::vector<T> all(blitray_list list,
                       blitray_status (*get)(const blitray_scene*, int32_t, int32_t, T*, size_t)) const {
        std::vector<T> structs(count(list));
        EXPECT_OK(get(handle, 0, structs.size(), structs.data(), sizeof(T)));
        return structs;
    }
    std::vector<blitray_collider> colliders() const { return all(BLITRAY_COLLIDERS, blitray_get_colliders); }
    std::vector<blitray_material> materials() const { return all(BLITRAY_MATERIALS, blitray_get_materials); }

    void add(const blitray_collider& collider) const {
        EXPECT_OK(blitray_set_colliders(handle, count(BLITRAY_COLLIDERS), 1, &collider, sizeof collider));
    }

    // Every struct's bytes.
    std::string state() const {
        std::string bytes;
        const auto append = [&](const auto& structs) {
            bytes.append(reinterpret_cast<const char*>(structs.data()), std::span(structs).size_bytes());
        };
        const auto append_single = [&]<class T>(blitray_status (*get)(const blitray_scene*, T*, size_t)) {
            std::vector<T> one(1);
            EXPECT_OK(get(handle, one.data(), sizeof(T)));
            append(one);
        };
        append(colliders());
        append(materials());
        append(all(BLITRAY_TEXTURES, blitray_get_textures));
        append(all(BLITRAY_LIGHTS, blitray_get_lights));
        append(all(BLITRAY_CAMERAS, blitray_get_cameras));
        append_single(blitray_get_settings);
        append_single(blitray_get_environment);
        append_single(blitray_get_fog);
        return bytes + std::to_string(count(BLITRAY_MESHES));
    }

    blitray_scene* handle = nullptr;
};

class LibraryRenderer {
public:
    explicit LibraryRenderer(const LibraryScene& scene, const std::string& device = "cpu") {
        EXPECT_OK(blitray_create_renderer(scene.handle, device == "gpu" ? "cuda" : "cpu", &handle));
    }
    LibraryRenderer(const LibraryRenderer&) = delete;
    ~LibraryRenderer() { blitray_destroy_renderer(handle); }

    blitray_stats stats() const {
        blitray_stats result{};
        EXPECT_OK(blitray_get_stats(handle, &result, sizeof result));
        return result;
    }

    template <class T = vec4>
    std::vector<T> read(blitray_layer layer = BLITRAY_LAYER_COLOR) const {
        std::vector<T> pixels(size_t{1} * stats().width * stats().height);
        EXPECT_OK(blitray_read(handle, layer, BLITRAY_HOST, pixels.data(), pixels.size() * sizeof(T), 0));
        return pixels;
    }

    std::vector<vec4> render(uint32_t samples = 0) const {
        EXPECT_OK(blitray_render(handle, samples, nullptr, nullptr));
        return read();
    }

    blitray_renderer* handle = nullptr;
};

// A unit square in the plane z = 0, as two triangles of bare positions.
inline int32_t add_square(const LibraryScene& scene) {
    const float corners[] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    int32_t mesh = BLITRAY_NONE;
    EXPECT_OK(
        blitray_add_mesh(scene.handle, reinterpret_cast<const blitray_vertex*>(corners), 4, 12, indices, 2, &mesh));
    return mesh;
}

}  // namespace blitray::testing
