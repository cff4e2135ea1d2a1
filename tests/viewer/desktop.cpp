#include "tests/viewer/desktop.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "formats/files.h"
#include "formats/images/image_file.h"
#include "tests/support/slowdown.h"

// Last, since its macros take common names.
#include <X11/Xatom.h>
#include <X11/Xlib.h>
#include <X11/Xutil.h>

#include "formats/output_file.h"

namespace blitray::testing {
namespace {

using namespace std::chrono_literals;

std::string contents_of(const fs::path& file) { return fs::exists(file) ? read_text(file) : ""; }

}  // namespace

Process::Process(const std::string& command) : id_(fork()) {
    if (id_ != 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
    _exit(127);
}

Process::~Process() {
    if (exit_status()) return;
    signal(SIGTERM);
    waitpid(id_, nullptr, 0);
}

void Process::signal(int number) const { kill(id_, number); }

std::optional<int> Process::exit_status() {
    int status = 0;
    if (!status_ && waitpid(id_, &status, WNOHANG) == id_) status_ = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    return status_;
}

double Process::cpu_seconds() const {
    std::ifstream stat(fmt::format("/proc/{}/stat", id_));
    std::string skipped;
    for (int field = 0; field < 13; ++field) stat >> skipped;
    double user = 0;
    double system = 0;
    stat >> user >> system;
    return (user + system) / static_cast<double>(sysconf(_SC_CLK_TCK));
}

bool Desktop::is_available() {
    const bool has_server = getenv("BLITRAY_TEST_DISPLAY") != nullptr || std::system("command -v Xvfb >/dev/null") == 0;
    return has_server && std::system("command -v xdotool >/dev/null") == 0;
}

Desktop::Desktop(const Scratch& files) : files_(files) {
    if (const char* given = getenv("BLITRAY_TEST_DISPLAY")) {
        display_name_ = given;
    } else {
        const fs::path number = files / "display";
        server_.emplace(
            fmt::format("exec Xvfb -displayfd 3 -screen 0 1920x1080x24 -nolisten tcp -noreset 3>'{}' 2>/dev/null",
                        number.string()));
        wait_until("Xvfb", [&] { return contents_of(number).ends_with('\n'); });
        display_name_ = ":" + std::to_string(std::stoi(contents_of(number)));
    }
    display_ = XOpenDisplay(display_name_.c_str());
    if (display_ == nullptr) throw Error("cannot open " + display_name_);
    XSetErrorHandler([](Display*, XErrorEvent*) { return 0; });  // the window may have just closed
}

Desktop::~Desktop() {
    viewer_.reset();
    XCloseDisplay(display_);
}

void Desktop::start(const std::string& arguments) {
    viewer_.reset();
    fs::remove(files_ / "state.json");
    const fs::path program = fs::read_symlink("/proc/self/exe").replace_filename("blitray");
    viewer_.emplace(
        fmt::format("cd '{0}' && DISPLAY={1} XDG_STATE_HOME='{0}state' {4} exec '{2}' view --report state.json "
                    "--window 1000x640 {3} 2>>log",
                    (files_ / "").string(), display_name_, program.string(), arguments, BLITRAY_VIEWER_VARIABLES));
    wait_until("a window", [&] { return fs::exists(files_ / "state.json"); });
    xdotool(fmt::format("search --class blitray >'{}'", (files_ / "window").string()));
    window_ = std::stoul(contents_of(files_ / "window"));
    xdotool(fmt::format("windowmove {0} 0 0 windowfocus {0} mousemove 500 5", window_));
}

nlohmann::json Desktop::state() const {
    const std::string text = contents_of(files_ / "state.json");
    return nlohmann::json::parse(text.empty() ? "{}" : text);
}

void Desktop::wait_until(const std::string& what, const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + 30s * kSlowdown;
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline || (viewer_ && viewer_->exit_status() && !condition())) {
            if (viewer_ && !viewer_->exit_status()) screenshot("failure");
            throw Error(fmt::format("waited in vain for {}\n{}{}", what, contents_of(files_ / "log"), state().dump()));
        }
        std::this_thread::sleep_for(10ms);
    }
}

// The viewer draws a frame for any event, even one that means nothing to it. Once it has drawn two more, it has had
// all the input that went before.
void Desktop::settle() {
    for (int calm = 0; calm < 3 && !viewer_->exit_status();) {
        const int frame = state().value("frame", 0);
        wait_until("the viewer to settle", [&] {
            XEvent nudge{};
            nudge.xexpose = {Expose, 0, True, display_, window_, 0, 0, 1, 1, 0};
            if (window_ != 0 && !viewer_->exit_status()) XSendEvent(display_, window_, False, ExposureMask, &nudge);
            XFlush(display_);
            const nlohmann::json now = state();
            if (!now["settled"]) calm = 0;
            return viewer_->exit_status() || window_ == 0 || (now["settled"] && now["frame"] > frame);
        });
        ++calm;
    }
}

vec4 Desktop::box_of(const std::string& landmark) {
    nlohmann::json box;
    wait_until(landmark, [&] { return !(box = state()["landmarks"][landmark]).is_null(); });
    return {box[0].get<float>(), box[1].get<float>(), box[2].get<float>(), box[3].get<float>()};
}

vec2 Desktop::find(const std::string& landmark) {
    const vec4 box = box_of(landmark);
    return 0.5f * vec2(box.x + box.z, box.y + box.w);
}

vec2 Desktop::in_viewport(vec2 share) {
    const vec4 box = box_of("viewport");
    return vec2(box) + share * vec2(box.z - box.x, box.w - box.y);
}

void Desktop::xdotool(const std::string& arguments) {
    if (std::system(fmt::format("DISPLAY={} xdotool {}", display_name_, arguments).c_str()) != 0)
        throw Error("xdotool " + arguments);
    settle();
}

void Desktop::point_at(vec2 point) { xdotool(fmt::format("mousemove {:.0f} {:.0f}", point.x, point.y)); }

void Desktop::click(vec2 point, int count) {
    point_at(point);
    xdotool(fmt::format("click --repeat {} --delay 60 1", count));
}

void Desktop::drag(vec2 from, vec2 to, int button) {
    point_at(from);
    xdotool(fmt::format("mousedown {}", button));
    for (const float share : {0.3f, 0.7f, 1.0f}) point_at(blend(from, to, share));
    xdotool(fmt::format("mouseup {}", button));
}

void Desktop::type_into(const std::string& landmark, const std::string& text) {
    point_at(find(landmark));
    for (const char* step : {"keydown ctrl", "click 1", "key a keyup ctrl"}) xdotool(step);
    xdotool(fmt::format("type -- '{}'", text));
    xdotool("key Return");
}

// Plays a file manager's part of the XDND protocol.
void Desktop::drop(const fs::path& file, vec2 point) {
    const auto atom = [&](const char* name) { return static_cast<int64_t>(XInternAtom(display_, name, False)); };
    const Window source = XCreateSimpleWindow(display_, DefaultRootWindow(display_), 0, 0, 1, 1, 0, 0, 0);
    const auto send = [&](const char* message, std::array<int64_t, 4> data) {
        XEvent event{};
        event.xclient = {ClientMessage, 0, True, display_, window_, static_cast<Atom>(atom(message)), 32, {}};
        event.xclient.data.l[0] = static_cast<int64_t>(source);
        std::copy(data.begin(), data.end(), event.xclient.data.l + 1);
        XSendEvent(display_, window_, False, 0, &event);
    };
    point_at(point);
    XSetSelectionOwner(display_, atom("XdndSelection"), source, CurrentTime);
    send("XdndEnter", {5 << 24, atom("text/uri-list"), 0, 0});
    send("XdndPosition", {0, lrintf(point.x) << 16 | lrintf(point.y), 0, atom("XdndActionCopy")});
    send("XdndDrop", {});
    XEvent asked{};
    wait_until("the drop", [&] { return XCheckTypedEvent(display_, SelectionRequest, &asked) != 0; });
    const XSelectionRequestEvent& request = asked.xselectionrequest;
    const std::string list = "file://" + file.string() + "\r\n";
    XChangeProperty(display_, request.requestor, request.property, request.target, 8, PropModeReplace,
                    reinterpret_cast<const uint8_t*>(list.data()), static_cast<int>(list.size()));
    XEvent answer{};
    answer.xselection = {
        SelectionNotify,  0,           True, display_, request.requestor, request.selection, request.target,
        request.property, request.time};
    XSendEvent(display_, request.requestor, False, 0, &answer);
    settle();
}

Image Desktop::screenshot(const std::string& name) {
    XWindowAttributes window{};
    XGetWindowAttributes(display_, window_, &window);
    XImage* pixels = XGetImage(display_, window_, 0, 0, window.width, window.height, AllPlanes, ZPixmap);
    Image image(window.width, window.height, kTexelsRgba8);
    for (size_t i = 0; i < image.texel_count(); ++i) {
        const uint64_t rgb = XGetPixel(pixels, static_cast<int>(i % image.width), static_cast<int>(i / image.width));
        image.set(i, vec4(rgb >> 16 & 255, rgb >> 8 & 255, rgb & 255, 255) / 255.0f);
    }
    XDestroyImage(pixels);
    const char* folder = getenv("BLITRAY_SCREENSHOTS");
    if (folder != nullptr && !name.empty())
        replace_file(fs::path(folder) / (name + ".png"), encode_image(image, ImageFormat::png));
    return image;
}

}  // namespace blitray::testing
