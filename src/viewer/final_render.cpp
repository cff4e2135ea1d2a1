#include "viewer/final_render.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>
#include "film/exposure.h"
#include "formats/child_process.h"
#include "formats/files.h"
#include "scene/clock.h"
#include "scene/text.h"

namespace blitray {

FinalRender::FinalRender(const DeviceChoice& device, std::variant<PictureOrder, AnimationOrder> order,
                         std::function<void()> wake)
    : wake_(std::move(wake)), is_animation_(std::holds_alternative<AnimationOrder>(order)) {
    thread_ = std::jthread([this, device, wanted = std::move(order)] {
        try {
            std::visit([&](const auto& each) { render(device, each); }, wanted);
        } catch (...) {
            report([](RenderProgress& now) {
                now.text = current_error().what();
                now.has_failed = true;
            });
        }
        report([](RenderProgress& now) { now.is_running = false; });
    });
}

RenderProgress FinalRender::progress() const {
    const std::lock_guard lock(mutex_);
    return progress_;
}

void FinalRender::report(const std::function<void(RenderProgress&)>& change) {
    const std::lock_guard lock(mutex_);
    change(progress_);
    wake_();
}

void FinalRender::render(const DeviceChoice& device, const PictureOrder& order) {
    const Scene& scene = order.scene;
    const OutputOptions options = with_settings({}, scene.render);
    std::string remarks;
    Warnings packing;  // the viewport has shown them
    Warnings finishing([&](const Warning& warning) { remarks += "\n" + warning.message; });
    Session& session = session_.emplace(already_open(open_device(device)), Policy::final);
    session.follow_frame(scene, {1.0 * scene.render.size.x * scene.render.size.y * scene.render.spp}, packing,
                         [](const BuiltScene&) {});
    PictureSource source{scene.render, {}, labels_for(scene, options), {}};
    if (wants_metering(scene.render)) source.settings.exposure = session.meter(scene.render.auto_exposure);
    if (order.framing) session.clear(*order.framing);
    Renderer& renderer = session.renderer();
    SamplingPlan plan = plan_of(scene.render);
    plan.window = order.window.z > 0 ? order.window : PixelWindow(0, 0, renderer.size());

    const auto show = [&](const SamplingProgress& done, const FinishedPicture* picture) {
        const auto image = picture != nullptr ? std::make_shared<Image>(picture->display_image(kTexelsRgba8)) : nullptr;
        report([&](RenderProgress& now) {
            now = {true,
                   static_cast<float>(done.share_done),
                   fmt::format("{} x {}, {} in {:.1f} s{}", plan.window.z, plan.window.w,
                               counted(done.samples, "sample"), done.seconds, remarks),
                   false,
                   image != nullptr ? image : now.picture,
                   done.samples,
                   done.seconds};
        });
    };
    // Glimpses take at most a twentieth of the time.
    double next_glimpse = 0.25;
    const SamplingProgress done = session.schedule(plan).run(
        [&] { return is_cancelled_.load(); },
        [&](const SamplingProgress& so_far) {
            if (so_far.seconds < next_glimpse) return show(so_far, nullptr);
            const auto start = std::chrono::steady_clock::now();
            const FinishedPicture glimpse = plain_picture(
                {{plan.window.z, plan.window.w}, renderer.window_of(renderer.develop(), plan.window)}, source.settings);
            show(so_far, &glimpse);
            next_glimpse = so_far.seconds + std::max(0.5, 20 * seconds_since(start));
        });
    report([](RenderProgress& now) { now.text += "; finishing"; });
    is_cancelled_ = false;  // a second time gives up the denoising too
    source.is_hurried = done.interrupted;
    finished_ = session.finish(source, options, finishing, [&] { return is_cancelled_.load(); });
    if (done.interrupted) remarks.insert(0, ", cancelled");
    for (const Error& loss : finished_->losses) remarks += "\n" + loss.cause();
    show(done, &*finished_);
}

// The program does it, so that frames, their names and films are as on the command line.
void FinalRender::render(const DeviceChoice& device, const AnimationOrder& order) {
    const std::filesystem::path log = order.scene_file.parent_path() / "log";
    const std::unique_ptr<FILE, int (*)(FILE*)> out(fopen(log.c_str(), "we"), fclose);
    if (out == nullptr) throw Error({log.string()}, "cannot be written");
    std::vector<std::string> command = {
        sibling_program("blitray"), "render", order.scene_file, "--frames", "all", "-o", order.output};
    if (device.kind != DeviceChoice::Kind::automatic)
        command.insert(
            command.end(),
            {"--device", device.kind == DeviceChoice::Kind::cpu ? "cpu" : fmt::format("cuda:{}", device.index)});
    auto last_look = std::chrono::steady_clock::now();
    const std::optional<int> status = run_child(command, fileno(out.get()), INFINITY, [&] {
        if (seconds_since(last_look) < 0.2) return is_cancelled_.load();
        last_look = std::chrono::steady_clock::now();
        const std::string text = read_text(log);
        int frame = 0;
        int frames = 0;
        if (sscanf(&text[std::min(text.rfind("rendering picture"), text.size())], "rendering picture %9d of %9d",
                   &frame, &frames) == 2) {
            report([&](RenderProgress& now) {
                now = {true, static_cast<float>(frame - 1) / static_cast<float>(frames),
                       fmt::format("Frame {} of {}", frame, frames)};
            });
        }
        return is_cancelled_.load();
    });
    const std::string text = read_text(log);
    std::filesystem::remove_all(log.parent_path());
    if (status != 0 && !is_cancelled_)
        throw Error(text.substr(std::min(text.rfind("error"), text.rfind('\n', text.size() - 2) + 1)));
    report([&](RenderProgress& now) {
        now = {true, 1,
               status == 0 ? "Wrote " + order.output.filename().string() : "Cancelled. The finished frames stay."};
    });
}

void FinalRender::save(const std::filesystem::path& file) const { save_picture(*finished_, file); }

}  // namespace blitray
