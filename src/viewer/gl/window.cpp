#include "viewer/gl/window.h"

#include <epoxy/gl.h>

#include <utility>

#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include "scene/error.h"
#include "viewer/panels/theme.h"

namespace blitray {
namespace {

[[noreturn]] void refuse_window(const std::string& what) {
    const char* cause = nullptr;
    glfwGetError(&cause);
    const std::string message = what + (cause != nullptr ? std::string(" (") + cause + ")" : "");
    glfwTerminate();
    throw Error(message + "; 'blitray render SCENE -o picture.png' needs no display");
}

int key_in_layout(int key, int scancode) {
    const char* name = glfwGetKeyName(key, scancode);
    return name != nullptr && name[0] >= 'a' && name[0] <= 'z' && name[1] == 0 ? GLFW_KEY_A + (name[0] - 'a') : key;
}

}  // namespace

Window::Window(glm::ivec2 size, float scale) : fixed_scale_(scale) {
    if (glfwInit() == GLFW_FALSE) refuse_window("there is no display to open a window on");
    if (GLFWmonitor* monitor = glfwGetPrimaryMonitor(); size.x == 0 && monitor != nullptr) {
        glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &size.x, &size.y);
        size = size * 85 / 100;
    }
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    glfwWindowHintString(GLFW_X11_CLASS_NAME, "blitray");
    window_ = glfwCreateWindow(std::max(size.x, 640), std::max(size.y, 400), "blitray", nullptr, nullptr);
    if (window_ == nullptr) refuse_window("the display has no OpenGL 3.3");
    glfwSetWindowSizeLimits(window_, 640, 400, GLFW_DONT_CARE, GLFW_DONT_CARE);
    glfwMakeContextCurrent(window_);
    glfwSwapInterval(1);

    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui_ImplGlfw_InitForOpenGL(window_, true);
    ImGui_ImplOpenGL3_Init("#version 330 core");
    listen();
}

Window::~Window() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
    glfwDestroyWindow(window_);
    glfwTerminate();
}

Window& Window::of(GLFWwindow* window) { return *static_cast<Window*>(glfwGetWindowUserPointer(window)); }

void Window::listen() {
    glfwSetWindowUserPointer(window_, this);
    glfwSetKeyCallback(window_, [](GLFWwindow* w, int key, int scancode, int action, int modifiers) {
        of(w).key_events_.push_back({key, scancode, action, modifiers, 0});
    });
    glfwSetCharCallback(window_, [](GLFWwindow* w, unsigned character) {
        of(w).key_events_.push_back({0, 0, 0, 0, character});
    });
    glfwSetMouseButtonCallback(window_, [](GLFWwindow* w, int button, int action, int modifiers) {
        ImGui_ImplGlfw_MouseButtonCallback(w, button, action, modifiers);
        if (button == GLFW_MOUSE_BUTTON_LEFT && action == GLFW_PRESS) of(w).note_left_press();
    });
    glfwSetDropCallback(window_, [](GLFWwindow* w, int count, const char** paths) {
        of(w).input_.dropped.insert(of(w).input_.dropped.end(), paths, paths + count);
    });
    glfwSetWindowIconifyCallback(window_, [](GLFWwindow* w, int iconified) { of(w).is_minimised_ = iconified != 0; });
    glfwSetWindowContentScaleCallback(window_, [](GLFWwindow* w, float, float) { of(w).may_have_new_scale_ = true; });
    glfwSetFramebufferSizeCallback(window_, [](GLFWwindow* w, int, int) {
        of(w).may_have_new_scale_ = true;
        of(w).keep_drawing();
    });
    glfwSetWindowCloseCallback(window_, [](GLFWwindow* w) { of(w).input_.wants_to_close = true; });
}

void Window::note_left_press() {
    constexpr double kLongestGap = 0.4;
    glm::dvec3 press(0, 0, glfwGetTime());
    glfwGetCursorPos(window_, &press.x, &press.y);
    const glm::dvec3 since = press - std::exchange(last_press_, press);
    has_double_click_ |= since.z < kLongestGap && length(glm::dvec2(since)) < 4 * scale_;
}

// Before 1.87, ImGui misses a key that goes down and up within a frame. So it gets one command key's change a frame.
void Window::pass_keys_on() {
    for (bool first = true; !key_events_.empty(); first = false) {
        const KeyEvent event = key_events_.front();
        const bool is_command = event.key >= GLFW_KEY_ESCAPE || (event.modifiers & GLFW_MOD_CONTROL) != 0;
        if (is_command && !first) return;
        key_events_.pop_front();
        keep_drawing();
        if (event.character != 0) {
            ImGui_ImplGlfw_CharCallback(window_, event.character);
            continue;
        }
        ImGui_ImplGlfw_KeyCallback(window_, event.key, event.scancode, event.action, event.modifiers);
        if (event.action != GLFW_RELEASE && event.key != GLFW_KEY_UNKNOWN) {
            input_.presses.push_back({key_in_layout(event.key, event.scancode),
                                      event.modifiers & (GLFW_MOD_CONTROL | GLFW_MOD_SHIFT | GLFW_MOD_ALT)});
        }
        if (is_command) return;
    }
}

// X11 measures a window in pixels. Wayland measures it in points, and has scaled it already.
void Window::follow_scale() {
    float content = 1;
    glm::ivec2 points(1);
    glm::ivec2 pixels(1);
    glfwGetWindowContentScale(window_, &content, nullptr);
    glfwGetWindowSize(window_, &points.x, &points.y);
    glfwGetFramebufferSize(window_, &pixels.x, &pixels.y);
    const float density = points.x > 0 && pixels.x > 0
                              ? roundf(8.0f * static_cast<float>(pixels.x) / static_cast<float>(points.x)) / 8
                              : 1;
    const float scale = (fixed_scale_ > 0 ? fixed_scale_ : content) / density;
    if (std::exchange(scale_, scale) == scale) return;
    ImGui_ImplOpenGL3_DestroyDeviceObjects();
    apply_theme(scale, density);
    ImGui_ImplOpenGL3_CreateDeviceObjects();
}

void Window::wait(double seconds) {
    if (has_more_to_draw() || seconds == 0) {
        glfwPollEvents();
    } else {
        glfwWaitEventsTimeout(seconds);
    }
}

void Window::wake() { glfwPostEmptyEvent(); }

WindowInput Window::begin_frame() {
    if (std::exchange(may_have_new_scale_, false)) follow_scale();
    frames_to_draw_ = std::max(frames_to_draw_ - 1, 0);
    was_double_clicked_ = std::exchange(has_double_click_, false);
    pass_keys_on();
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGui::NewFrame();
    const ImGuiIO& io = ImGui::GetIO();
    bool is_stirred = io.MouseDelta.x != 0 || io.MouseDelta.y != 0 || io.MouseWheel != 0 || !input_.dropped.empty();
    for (int button = 0; button < 3; ++button)
        is_stirred |= ImGui::IsMouseClicked(button) || ImGui::IsMouseReleased(button);
    if (is_stirred || input_.wants_to_close) keep_drawing();
    return std::exchange(input_, {});
}

void Window::end_frame(const std::function<void()>& draw_beneath) {
    ImGui::Render();
    if (is_minimised()) return;
    glClearColor(kViewportBackground.x, kViewportBackground.y, kViewportBackground.z, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    draw_beneath();
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

void Window::swap() {
    if (!is_minimised()) glfwSwapBuffers(window_);
}

bool Window::is_held(int key) const { return glfwGetKey(window_, key) == GLFW_PRESS; }

void Window::grow(glm::ivec2 amount) {
    glm::ivec2 size(0);
    glfwGetWindowSize(window_, &size.x, &size.y);
    glfwSetWindowSize(window_, size.x + amount.x, size.y + amount.y);
}

void Window::set_title(const std::string& title) {
    if (std::exchange(title_, title) != title) glfwSetWindowTitle(window_, title.c_str());
}

}  // namespace blitray
