// The program that `blitray view` hands over to.
#include <cstdio>

#include <tbb/global_control.h>
#include <CLI/CLI.hpp>

#include "console/scene_flags.h"
#include "formats/file_claims.h"
#include "viewer/file_actions.h"
#include "viewer/viewer.h"

namespace blitray {
namespace {

glm::ivec2 parse_window_size(const std::string& text) {
    glm::ivec2 size(0);
    char rest = 0;
    if (text.empty() || (sscanf(text.c_str(), "%5dx%5d%c", &size.x, &size.y, &rest) == 2 && size.x > 0 && size.y > 0))
        return size;
    throw Error({"--window " + text}, "expected a size such as 1600x900");
}

int run_viewer(int argc, char** argv) {
    CLI::App app("Look at a scene and edit it. Without one, a starter scene opens", "blitray view");
    app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    SceneFlags scene_flags;
    DeviceFlags device_flags;
    ViewerSettings settings;
    std::string window;
    std::string report;
    bool denoise = false;
    scene_flags.add_to(app, false);
    device_flags.add_to(app);
    app.add_flag("--denoise", denoise, "Start with the live denoiser on");
    app.add_option("--window", window, "The window's size")->type_name("WxH");
    app.add_option("--ui-scale", settings.scale, "1.5 for 150%. Default: the desktop's")
        ->type_name("X")
        ->check(CLI::Range(0.5, 4.0));
    app.add_flag("--no-interop{false}", settings.use_interop, "Copy frames through the host");
    app.add_option("--report", report, "Keep the viewer's state in a JSON file, for automation")->type_name("FILE");
    SceneRequest request;
    const auto read = [&] {
        request = scene_flags.request();
        settings.device = device_flags.choice();
        settings.window_size = parse_window_size(window);
        settings.report = report;
    };
    if (const std::optional<int> status = parse_flags(app, argc, argv, read)) return *status;
    // A broken file is shown with its error and watched, but a missing one is most likely a typing slip.
    if (!request.file.empty() && stamp_of(request.file) == FileStamp{}) read_bytes(request.file);
    if (!request.file.empty() && !report.empty()) {
        FileClaims claims;
        claims.add_input(request.file, "the scene");
        claims.add_output(report, "the report");
    }
    std::optional<tbb::global_control> thread_limit;
    if (settings.device.threads > 0)
        thread_limit.emplace(tbb::global_control::max_allowed_parallelism, settings.device.threads);

    Viewer viewer(settings);
    viewer.editor().options.denoise = denoise;
    if (request.file.empty()) {
        viewer.editor().workspace.open_starter(request.options);
    } else {
        open_now(viewer.editor(), request.file, request.options);
    }
    offer_recovery(viewer.editor());
    viewer.run();
    return 0;
}

}  // namespace
}  // namespace blitray

int main(int argc, char** argv) {
    return blitray::run_program([&] { return blitray::run_viewer(argc, argv); });
}
