// A developed film, on the host.
#pragma once

#include "kernels/path/film.h"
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

    // RGBA8 or RGBA16 in sRGB, with straight alpha. Dither keeps a smooth gradient from showing bands.
    Image display_image(ToneMap tonemap, float exposure, uint32_t format = BLITRAY_TEXELS_RGBA8,
                        bool dithered = false) const;
};

}  // namespace blitray
