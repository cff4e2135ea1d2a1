// A viewer in a real window, with a pointer and keys to drive it and a way to see its pixels.
#pragma once

#include <nlohmann/json.hpp>

#include "tests/support/support.h"

struct _XDisplay;

namespace blitray::testing {

class Process {
public:
    explicit Process(const std::string& command);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    void signal(int number) const;

    // Nothing while it runs.
    std::optional<int> exit_status();

    // User and system time so far.
    double cpu_seconds() const;

private:
    int id_;
    std::optional<int> status_;
};

// On an X server of its own, or on that of BLITRAY_TEST_DISPLAY. Whatever does not happen in time throws.
class Desktop {
public:
    explicit Desktop(const Scratch& files);
    Desktop(const Desktop&) = delete;
    Desktop& operator=(const Desktop&) = delete;
    ~Desktop();

    static bool is_available();

    // `blitray view` with these arguments, in the scratch folder.
    void start(const std::string& arguments);
    Process& viewer() { return *viewer_; }

    // What --report last wrote.
    nlohmann::json state() const;
    void wait_until(const std::string& what, const std::function<bool()>& condition);
    void settle();

    // The middle of a landmark, once it is there, and its box.
    vec2 find(const std::string& landmark);
    vec4 box_of(const std::string& landmark);
    vec2 in_viewport(vec2 share);

    // Each settles afterwards.
    void xdotool(const std::string& arguments);
    void click(vec2 point, int count = 1);
    void click(const std::string& landmark, int count = 1) { click(find(landmark), count); }
    void drag(vec2 from, vec2 to, int button = 1);
    void choose(const std::string& menu, const std::string& entry) {
        click("menu." + menu);
        click("menu." + entry);
    }
    void type_into(const std::string& landmark, const std::string& text);
    void drop(const fs::path& file, vec2 point);
    void resize(int width, int height) { xdotool(fmt::format("windowsize {} {} {}", window_, width, height)); }

    // Of the whole window. With BLITRAY_SCREENSHOTS naming a folder, it is also kept there.
    Image screenshot(const std::string& name = "");

private:
    void point_at(vec2 point);

    const Scratch& files_;
    std::optional<Process> server_, viewer_;
    std::string display_name_;
    _XDisplay* display_ = nullptr;
    unsigned long window_ = 0;  // NOLINT(google-runtime-int): Xlib's type
};

}  // namespace blitray::testing
