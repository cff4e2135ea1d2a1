// A render for delivery, on a thread of its own, with the pixels that `blitray render` gives.
#pragma once

#include <atomic>
#include <mutex>
#include <thread>
#include "session/session.h"

namespace blitray {

struct RenderProgress {
    bool is_running = true;
    float share_done = 0;
    std::string text = "Starting";
    bool has_failed = false;
    std::shared_ptr<const Image> picture{};  // as a PNG would have it
    uint32_t samples = 0;
    double seconds = 0;  // of sampling
};

struct PictureOrder {
    Scene scene;
    PixelWindow window{0};             // empty: all of it
    std::optional<Framing> framing{};  // in place of the scene's
};

struct AnimationOrder {
    std::filesystem::path scene_file;  // alone in a folder, which goes afterwards
    std::filesystem::path output;
};

class FinalRender {
public:
    // `wake` is called from the thread when there is progress.
    FinalRender(const DeviceChoice& device, std::variant<PictureOrder, AnimationOrder> order,
                std::function<void()> wake);
    ~FinalRender() { cancel(); }

    bool is_animation() const { return is_animation_; }
    RenderProgress progress() const;

    // A picture keeps the samples that it has, and an animation its finished frames.
    void cancel() { is_cancelled_ = true; }

    // Once it has stopped running.
    bool can_save() const { return finished_.has_value(); }
    void save(const std::filesystem::path& file) const;

private:
    void render(const DeviceChoice& device, const PictureOrder& order);
    void render(const DeviceChoice& device, const AnimationOrder& order);
    void report(const std::function<void(RenderProgress&)>& change);

    std::function<void()> wake_;
    bool is_animation_;
    std::atomic<bool> is_cancelled_ = false;
    std::optional<Session> session_;
    std::optional<FinishedPicture> finished_;
    mutable std::mutex mutex_;
    RenderProgress progress_;
    std::jthread thread_;
};

}  // namespace blitray
