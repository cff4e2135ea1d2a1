// Rendering the layers of a batch's views into arrays on its device.
#pragma once

#include "batch/device_worlds.h"
#include "film/denoise.h"
#include "film/passes.h"

namespace blitray {

struct FrameRequest {
    uint32_t samples;
    uint32_t seed;
    std::map<const Pass*, DeviceSpan<uint32_t>> layers;  // [view][row][column][word]
    DeviceSpan<glm::uvec4> boxes;                        // [view][instance], or empty

    DeviceSpan<uint32_t> layer(std::string_view name) const;
};

class FrameRenderer {
public:
    explicit FrameRenderer(Device& device) : device_(device), denoiser_(device) {}

    // The views have to be up to date.
    void render(const DeviceWorlds& worlds, const FrameRequest& request, const RenderSettings& settings);

    size_t bytes() const { return developed_.bytes() + surfaces_.bytes() + denoiser_.bytes(); }

private:
    struct Group;

    void render_labels(const Group& group);
    void render_light(const Group& group, const RenderSettings& settings);
    void render_means(const Group& group);
    DeviceSpan<const SurfacePixel> render_guides(const Group& group, bool follow_mirrors);
    void extract(const Group& group, PassSource source, const std::function<PassWords(const Pass&)>& words_of_pass);

    Device& device_;

    // For one group of views. Colour and labels need none of them.
    DeviceArray<DevelopedPixel> developed_;
    DeviceArray<SurfacePixel> surfaces_;
    PictureDenoiser denoiser_;
};

}  // namespace blitray
