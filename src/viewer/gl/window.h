// The window, its GL context, and Dear ImGui's frames in it.
#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <vector>

#include "kernels/math.h"

struct GLFWwindow;

namespace blitray {

// GLFW's key and modifiers. A letter is the one that the keyboard's layout gives.
struct KeyPress {
    int key = 0;
    int modifiers = 0;

    bool operator==(const KeyPress&) const = default;
};

struct WindowInput {
    std::vector<KeyPress> presses;
    std::vector<std::filesystem::path> dropped;
    bool wants_to_close = false;
};

class Window {
public:
    // A size or scale of zero is chosen to suit the screen. Throws if there is no display or no OpenGL 3.3.
    Window(glm::ivec2 size, float scale);
    Window(const Window&) = delete;
    Window& operator=(const Window&) = delete;
    ~Window();

    // Returns at once while there is input to draw, and otherwise on wake(), on input, or after `seconds`.
    void wait(double seconds);
    static void wake();

    // For a few more frames, since ImGui lays out some things a frame or two late.
    void keep_drawing() { frames_to_draw_ = 3; }

    WindowInput begin_frame();
    void end_frame(const std::function<void()>& draw_beneath);
    void swap();

    bool is_minimised() const { return is_minimised_; }
    bool is_held(int key) const;

    // In this frame. ImGui before 1.87 misses one if frames are slow.
    bool was_double_clicked() const { return was_double_clicked_; }
    void grow(glm::ivec2 amount);
    bool has_more_to_draw() const { return frames_to_draw_ > 0 || !key_events_.empty(); }
    void set_title(const std::string& title);

    // Of the interface's lengths, in ImGui's units.
    float scale() const { return scale_; }

private:
    // A key going down or up, or else a character.
    struct KeyEvent {
        int key, scancode, action, modifiers;
        unsigned character;
    };

    static Window& of(GLFWwindow* window);
    void listen();
    void note_left_press();
    void pass_keys_on();
    void follow_scale();

    GLFWwindow* window_ = nullptr;
    float fixed_scale_;
    float scale_ = 0;
    bool may_have_new_scale_ = true;
    glm::dvec3 last_press_{0, 0, -1};  // where, and when
    bool has_double_click_ = false;
    bool was_double_clicked_ = false;
    bool is_minimised_ = false;
    std::string title_;
    std::deque<KeyEvent> key_events_;
    WindowInput input_;
    int frames_to_draw_ = 0;
};

}  // namespace blitray
