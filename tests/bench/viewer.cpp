// Times the viewer itself, in a real window: frames while the camera moves, and the way from an edit to the screen.
#include <epoxy/gl.h>
#include <unistd.h>

#include <algorithm>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "console/scene_flags.h"
#include "edit/navigation.h"
#include "edit/transform_drag.h"
#include "viewer/file_actions.h"
#include "viewer/viewer.h"

namespace blitray {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

double milliseconds_since(Clock::time_point start) {
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

class ViewerBench {
public:
    ViewerBench(const SceneRequest& request, const DeviceChoice& device, bool use_interop)
        : viewer_({device, {2600, 1200}, 1, use_interop, {}}), editor_(viewer_.editor()) {
        editor_.options.keeps_resolution = true;
        open_now(editor_, request.file, request.options);
        draw_until([&] { return viewer_.display().frame().samples > 4; });
        viewer_.resize_viewport(editor_.scene().render.size);
        draw_until([&] { return viewer_.display().frame().size == glm::uvec2(editor_.scene().render.size); });
        const RenderStatus status = *editor_.renderer.status();
        fmt::print("{} at {} x {}, {} bounces, on {} ({}), {}\n", request.file.filename().string(),
                   viewer_.display().frame().size.x, viewer_.display().frame().size.y, editor_.scene().render.bounces,
                   status.device, status.device_description,
                   viewer_.display().is_interop_live() ? "interop" : "through the host");
    }

    void move_camera(bool denoise) {
        editor_.options.denoise = denoise;
        const double mean = measure(denoise ? "camera moving, denoised" : "camera moving", 0ms, [&](int step) {
            look_around(editor_.move_view(), {step % 100 < 50 ? 0.002f : -0.002f, 0});
        });
        fmt::print("{:32} {:.1f} frames/s\n", "", 1e3 / mean);
        editor_.options.denoise = false;
        editor_.look_through(editor_.view_camera());
    }

    // The largest mesh, and its material.
    void edit() {
        const std::vector<Node>& nodes = editor_.scene().nodes;
        const auto size_of = [](const Node& node) { return node.mesh == nullptr ? 0 : node.mesh->triangles.size(); };
        const Item item{Section::node,
                        static_cast<Index>(std::ranges::max_element(nodes, {}, size_of) - nodes.begin())};
        const Item material{Section::material, material_of(nodes[item.index], editor_.placements()[item.index])};
        fmt::print("editing '{}', of {} triangles\n", nodes[item.index].name, size_of(nodes[item.index]));
        editor_.select(item);
        draw_for(1s);
        measure("material edit", 200ms, [&](int step) {
            editor_.workspace.preview({{material, find_field(fields_of<SceneMaterial>(), "roughness"),
                                        ScalarInput{0.3f + 0.001f * static_cast<float>(step)}}});
        });
        const TransformDrag drag(editor_.scene(), editor_.placements(), item, editor_.selection_bounds());
        measure("step of a drag", 5ms, [&](int step) {
            editor_.workspace.preview(drag.moved({0.001f * static_cast<float>(step + 1), 0, 0}, 1e-4f));
        });
        editor_.workspace.cancel_preview();
    }

    // Samples a second in the viewport, and in a final render.
    void refine() {
        editor_.select(std::nullopt);
        editor_.set_field({{Section::render, 0}, find_field(fields_of<RenderSettings>(), "spp"), 1 << 20});
        draw_for(1s);
        const auto next_count = [&] {
            const uint32_t shown = viewer_.display().frame().samples;
            draw_until([&] { return viewer_.display().frame().samples != shown; });
            return std::pair(viewer_.display().frame().samples, Clock::now());
        };
        const auto [before, start] = next_count();
        draw_for(2s);
        const double gained = next_count().first - before;
        const double rate = 1e3 * gained / milliseconds_since(start);
        PictureOrder order{editor_.scene()};
        order.scene.render.spp = static_cast<int>(gained);
        editor_.start_render(order);
        draw_until([&] { return !editor_.final_render->progress().is_running; });
        const RenderProgress done = std::exchange(editor_.final_render, nullptr)->progress();
        fmt::print("{:32} {:.1f} samples/s, {:.0f}% of a final render's\n", "refining", rate,
                   100 * rate * done.seconds / done.samples);
    }

    void draw_interface() {
        editor_.options.paused = true;
        draw_for(100ms);
        constexpr int kFrames = 200;
        const Clock::time_point start = Clock::now();
        for (int i = 0; i < kFrames; ++i) draw();
        fmt::print("{:32} {:.2f} ms, with {} rows in the outliner\n", "the interface alone",
                   milliseconds_since(start) / kFrames, editor_.workspace.snapshot().rows.size());
    }

private:
    void draw() {
        viewer_.frame();
        glFinish();
    }

    // As the viewer does, it draws when a thread wakes it.
    void draw_until(const std::function<bool()>& done) {
        for (draw(); !done(); draw()) {
            if (!editor_.file_error.empty()) throw Error(editor_.file_error);
            if (const auto status = editor_.renderer.status(); status->error) throw Error(*status->error);
            viewer_.window().wait(0.1);
        }
    }

    void draw_for(Clock::duration time) {
        for (const Clock::time_point end = Clock::now() + time; Clock::now() < end; draw())
            viewer_.window().wait(0.005);
    }

    // From each change until GL has finished drawing a frame that shows it. In a long pause the picture refines, so a
    // change meets a pass that is running. Returns the mean.
    double measure(const char* name, Clock::duration pause, const std::function<void(int)>& change) {
        const int steps = pause > 100ms ? 20 : 100;
        std::vector<double> times;
        size_t upload = 0;
        double sum = 0;
        for (int step = 0; step < steps; ++step) {
            if (pause > 0ms) draw_for(pause);
            const Clock::time_point start = Clock::now();
            change(step);
            draw_until([&] { return viewer_.shows_latest(); });
            sum += times.emplace_back(milliseconds_since(start));
            upload = editor_.renderer.status()->last_upload;
        }
        const double first = times[0];
        std::ranges::sort(times);
        fmt::print("{:32} median {:.1f} ms, first {:.1f}, worst {:.1f}{}\n", name, times[steps / 2], first,
                   times.back(), pause > 0ms ? fmt::format("; {} bytes uploaded", upload) : "");
        fflush(stdout);
        return sum / steps;
    }

    Viewer viewer_;
    Editor& editor_;
};

int run_bench(int argc, char** argv) {
    CLI::App app("Times the viewer, with a viewport of the scene's picture size", "bench_viewer");
    SceneFlags scene;
    DeviceFlags device;
    bool use_interop = true;
    scene.add_to(app);
    device.add_to(app);
    app.add_flag("--no-interop{false}", use_interop);
    if (const std::optional<int> status = parse_flags(app, argc, argv, [] {})) return *status;
    // Or the user's next viewer would offer to restore these edits.
    const std::filesystem::path state =
        std::filesystem::temp_directory_path() / fmt::format("blitray-bench-{}", getpid());
    setenv("XDG_STATE_HOME", state.c_str(), 1);
    ViewerBench bench(scene.request(), device.choice(), use_interop);
    bench.move_camera(false);
    bench.move_camera(true);
    bench.refine();
    bench.edit();
    bench.draw_interface();
    std::filesystem::remove_all(state);
    return 0;
}

}  // namespace
}  // namespace blitray

int main(int argc, char** argv) {
    return blitray::run_program([&] { return blitray::run_bench(argc, argv); });
}
