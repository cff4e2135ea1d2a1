// Keeps the last frame of a moving camera, to blend it into the next.
#pragma once

#include "device/device.h"

namespace blitray {

class FrameHistory {
public:
    explicit FrameHistory(Device& device) : device_(device) {}

    // For when the film is emptied, and for when the scene has changed.
    void start_frame() {
        if (kept_[now_].frame.size.x > 0) now_ = 1 - now_;
        kept_[now_].frame = {};
    }
    void forget() { kept_[0].frame = kept_[1].frame = {}; }

    // The result lasts until the next call.
    DeviceSpan<const DevelopedPixel> blend(const HistoryFrame& frame) {
        Kept& own = kept_[now_];
        const DeviceSpan<DevelopedPixel> pixels = own.pixels.at_least(device_, frame.pixels.size());
        const DeviceSpan<SurfacePixel> surfaces = own.surfaces.at_least(device_, frame.pixels.size());
        const HistoryFrame& before = kept_[1 - now_].frame;
        if (before.size.x > 0) {
            device_.run(HistoryJob{frame, before, pixels}, frame.size);
        } else {
            device_.copy_within(pixels, frame.pixels);
        }
        device_.copy_within(surfaces, frame.surfaces);
        own.frame = {frame.camera, frame.size, pixels, surfaces};
        return pixels;
    }

    size_t bytes() const { return kept_[0].bytes() + kept_[1].bytes(); }

private:
    struct Kept {
        HistoryFrame frame{};
        DeviceArray<DevelopedPixel> pixels;
        DeviceArray<SurfacePixel> surfaces;

        size_t bytes() const { return pixels.bytes() + surfaces.bytes(); }
    };

    Device& device_;
    Kept kept_[2];
    int now_ = 0;
};

}  // namespace blitray
