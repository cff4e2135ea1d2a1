#include "viewer/preset_balls.h"

#include <fmt/format.h>
#include "edit/material_presets.h"
#include "formats/load.h"
#include "session/session.h"

namespace blitray {
namespace {

// The checks show what is clear, and give metals something to mirror.
constexpr std::string_view kBallScene = R"(
render = {size = [112, 112], spp = 12, bounces = 8, denoiser = "wavelet", clamp = 8}
camera = {position = [0, 1.9, 4.6], target = [0, 0, 0], fov = 28}
environment = {type = "studio"}
texture.checks = {pattern = "checker", color1 = 0.08, color2 = 0.3, cells = 2}
material.floor = {color = "checks", roughness = 1}
collider = [{shape = "sphere", material = "ball"}, {shape = "plane", position = [0, -1, 0], material = "floor"}]
[material.ball]
)";

}  // namespace

PresetBalls::PresetBalls(const std::function<void()>& wake) {
    thread_ = std::jthread([this, wake](const std::stop_token& stop) {
        Session session(already_open(open_device({DeviceChoice::Kind::cpu})), Policy::final);
        Warnings none;
        for (const MaterialPreset& preset : material_presets()) {
            if (stop.stop_requested()) return;
            std::string text(kBallScene);
            for (const auto& [key, value] : preset.keys_for(1)) text += fmt::format("{} = {}\n", key, value);
            const Scene scene = load_scene_text(text, "ball", {}, none);
            session.follow_frame(scene, {}, none, [](const BuiltScene&) {});
            session.schedule(plan_of(scene.render)).run([] { return false; }, [](const SamplingProgress&) {});
            auto picture = std::make_shared<Image>(
                session.finish({scene.render, {}, {}, {}}, with_settings({}, scene.render), none)
                    .display_image(kTexelsRgba8));
            const std::lock_guard lock(mutex_);
            pictures_.push_back(std::move(picture));
            wake();
        }
    });
}

std::shared_ptr<const Image> PresetBalls::picture(size_t preset) const {
    const std::lock_guard lock(mutex_);
    return preset < pictures_.size() ? pictures_[preset] : nullptr;
}

}  // namespace blitray
