// A fixture for the viewer as a user meets it. The report only says where to click and when to look.
#pragma once

#include <fmt/format.h>

#include "tests/viewer/desktop.h"

namespace blitray::testing {

// The ball is in the middle of the picture, and the box to its left.
constexpr const char* kScene = R"(# Mine.
[render]
size = [300, 300]
spp = 2
bounces = 1

[camera]
position = [0, 0, 6]
target = [0, 0, 0]

[environment]
color = 0.6

[material.paint]
color = [0.10, 0.1, 0.8]  # blue

[[collider]]
name = "ball"
shape = "sphere"
radius = 0.8
position = [0, 0.0, 0]  # here
material = "paint"

[[collider]]
name = "box"
shape = "box"
size = 0.6
position = [-1.6, 0, 0]
)";

inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
    return text.replace(text.find(from), from.size(), to);
}

class Window : public ::testing::Test {
protected:
    void SetUp() override {
        if (!Desktop::is_available()) GTEST_SKIP() << "needs Xvfb and xdotool";
        files.write("scene.toml", kScene);
        desktop.emplace(files);
    }

    std::string saved() {
        desktop->xdotool("key ctrl+s");
        return read_text(files / "scene.toml");
    }
    Scene saved_scene() {
        saved();
        return files.load(files / "scene.toml");
    }

    vec3 color_at(vec2 point) {
        const Image image = desktop->screenshot();
        return image.get(static_cast<size_t>(point.y) * image.width + static_cast<size_t>(point.x));
    }
    // Clear of the gizmo.
    vec2 on_ball() { return desktop->in_viewport({0.45f, 0.56f}); }
    bool is_mostly(int channel, vec2 point) {
        const vec3 color = color_at(point);
        return color[channel] > 1.5f * max(color[(channel + 1) % 3], color[(channel + 2) % 3]);
    }
    int count_in_viewport(vec3 wanted) {
        const Image image = desktop->screenshot();
        const glm::uvec4 box(desktop->box_of("viewport"));
        int count = 0;
        for (size_t y = box.y; y < box.w; ++y) {
            for (size_t x = box.x; x < box.z; ++x)
                count += length(vec3(image.get(y * image.width + x)) - wanted) < 0.01f ? 1 : 0;
        }
        return count;
    }
    void write_and_wait(const std::string& text, const std::string& what, const std::function<bool()>& shown) {
        files.write("scene.toml", text);
        desktop->wait_until(what, shown);
        desktop->settle();
    }
    void expect_exit() {
        desktop->wait_until("the end", [&] { return desktop->viewer().exit_status().has_value(); });
        EXPECT_EQ(desktop->viewer().exit_status(), 0);
    }

    Scratch files;
    std::optional<Desktop> desktop;
};

inline const vec3 kOutline(1, 0.62f, 0.16f);
inline const vec3 kErrorBanner = vec3(150, 36, 36) / 255.0f;

}  // namespace blitray::testing
