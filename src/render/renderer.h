// Renders one packed scene on one device.
#pragma once

#include <functional>

#include "render/device_scene.h"
#include "render/film.h"

namespace blitray {

struct RenderProgress {
    uint32_t samples = 0;  // of each pixel
    uint64_t rays = 0;
    double seconds = 0;
};

class Renderer {
public:
    // Throws if the device has too little memory, saying what takes it.
    Renderer(Device& device, const PackedScene& packed);

    // Adds samples in passes of a fraction of a second, and reports after each. The film is the same however the
    // samples are divided among passes and calls. If `report` returns false, it stops there.
    RenderProgress render(SampleRange samples, const std::function<bool(const RenderProgress&)>& report = {});

    Picture picture() { return film_.develop(device_, view_); }
    void clear() { film_.clear(); }
    const RenderView& view() const { return view_; }

private:
    Device& device_;
    DeviceScene scene_;
    Film film_;
    RenderView view_;
};

}  // namespace blitray
