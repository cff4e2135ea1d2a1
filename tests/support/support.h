// What the tests share: scratch files, scenes from text, and a fixture for each device.
#pragma once

#include <filesystem>
#include <random>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "accel/bvh_accelerator.h"
#include "formats/load.h"
#include "session/scheduler.h"

namespace blitray::testing {

namespace fs = std::filesystem;

// A folder that lasts as long as this object. It has the project's assets in "assets".
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    fs::path operator/(const std::string& name) const { return folder_ / name; }
    fs::path write(const std::string& name, std::string_view contents) const;
    fs::path write_image(const std::string& name, const Image& image) const;

    // These record their warnings, with the place in front.
    Scene load(const fs::path& file, const std::vector<std::string>& settings = {});
    Scene scene(std::string_view toml, const std::vector<std::string>& settings = {}) {
        return load(write("scene.toml", toml), settings);
    }

    // What loading and packing a file throws, without the folder; empty if nothing.
    std::string error_of(const std::string& name, std::string_view contents,
                         const std::vector<std::string>& settings = {});

    std::vector<std::string> warnings;

private:
    std::string without_folder(std::string text) const;

    fs::path folder_;
};

PackedScene pack(const Scene& scene);

Device& cpu();

// The kernels' own source, and narrower lanes. None if cpu() has no lanes.
const std::vector<std::unique_ptr<Device>>& other_cpus();

// On cpu(), it also expects the same bits from the others for the first samples. So does trace(), for all rays.
Picture render(Device& device, const Scene& scene);

// Null if there is no GPU.
Device* gpu();

// Empty unless BLITRAY_DATA is set.
fs::path data_folder();

#define SKIP_WITHOUT_DATA() \
    if (data_folder().empty()) GTEST_SKIP() << "BLITRAY_DATA is not set"

// Runs on the CPU and on the GPU.
class OnDevice : public ::testing::TestWithParam<std::string> {
protected:
    void SetUp() override {
        if (GetParam() == "gpu" && gpu() == nullptr) GTEST_SKIP() << "no GPU";
    }
    static Device& device() { return GetParam() == "gpu" ? *gpu() : cpu(); }
    Picture picture(std::string_view toml, const std::vector<std::string>& settings = {}) {
        return render(device(), files.scene(toml, settings));
    }

    Scratch files;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a type.
#define TEST_ON_DEVICES(Suite) \
    using Suite = OnDevice;    \
    INSTANTIATE_TEST_SUITE_P(On, Suite, ::testing::Values("cpu", "gpu"), [](const auto& test) { return test.param; })

// NOLINTEND(bugprone-macro-parentheses)

class Random {
public:
    explicit Random(uint32_t seed) : engine_(seed) {}
    uint32_t bits() { return engine_(); }
    float number() { return to_unit_float(bits()); }
    vec2 point() { return vec2{number(), number()}; }
    vec3 in_cube() { return vec3{number(), number(), number()} * 2.0f - 1.0f; }
    vec3 direction() { return sample_cone(point(), 2); }

private:
    std::mt19937 engine_;
};

inline vec4 pixel(const Picture& picture, uint32_t x, uint32_t y) {
    return picture.pixels.at(y * picture.width + x).color;
}
vec3 mean(const Picture& picture);
// The centre of the red light in a picture, in pixels.
vec2 centre_of_light(const Picture& picture);
bool identical(const Picture& a, const Picture& b);

// The mean absolute difference, over the mean.
double relative_difference(const Picture& a, const Picture& b);

// For pictures from different seeds: each pixel's difference, and their sum, against the film's own variances.
::testing::AssertionResult equal_within_noise(const Picture& a, const Picture& b);

// Each channel within `tolerance` times the expected one's largest.
::testing::AssertionResult near(vec3 actual, vec3 expected, float tolerance);

::testing::AssertionResult contains(const std::string& text, std::string_view part);

// A sphere of triangles, closed and facing outwards, with 8 * 4^levels of them.
Mesh sphere_mesh(int levels);

// Adds a node for the mesh.
Node& add_mesh(Scene& scene, std::shared_ptr<const Mesh> mesh, Index material = kNone);

// Scene text: the camera looks straight down at a tiny patch around (x, 0, 0), from just above it.
std::string looking_down_at(float x, int spp);

// Scene text: a Lambertian plane that reflects half of the light.
extern const char* const kGreyFloor;

}  // namespace blitray::testing
