// The film on a device, and the picture that is developed from it.
#pragma once

#include "render/device.h"
#include "scene/scene.h"

namespace blitray {

struct Picture {
    uint32_t width = 0;
    uint32_t height = 0;
    std::vector<DevelopedPixel> pixels;  // rows from the top

    uint64_t nonfinite_samples() const;
    bool has_transparency() const;

    // RGBA32F, with premultiplied alpha.
    Image linear_image() const;

    // RGBA8 in sRGB, with straight alpha.
    Image display_image(ToneMap tonemap, float exposure) const;
};

class Film {
public:
    Film(DeviceMemory& memory, glm::uvec2 size, bool with_catcher_layers);

    // With room to develop it.
    static size_t bytes_needed(glm::uvec2 size, bool with_catcher_layers);

    FilmView view() const { return {size_.x, size_.y, sums_.span(), counts_.span(), catcher_.span()}; }
    void clear();

    // `view` is what it was rendered with.
    Picture develop(Device& device, const RenderView& view);

private:
    glm::uvec2 size_;
    DeviceArray<FilmSum> sums_;
    DeviceArray<FilmCount> counts_;
    DeviceArray<FilmSum> catcher_;
    DeviceArray<DevelopedPixel> developed_;
};

}  // namespace blitray
