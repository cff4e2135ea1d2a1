// A developed film, as the host sees it.
#pragma once

#include <array>
#include <optional>

#include "kernels/film/film.h"
#include "scene/row_reader.h"
#include "scene/scene.h"

namespace blitray {

struct PictureSummary {
    uint32_t most_samples = 0;  // of one pixel, with those that were not finite
    uint64_t samples = 0;
    uint64_t nonfinite_samples = 0;
    uint64_t empty_pixels = 0;
    bool has_transparency = false;

    // Of those that are not black, by the power of two at or below their brightest channel.
    static constexpr int kLowestStop = -48;
    std::array<uint64_t, 96> pixels_by_stop{};
};

// A picture that stays where it is, such as on a device, and is read in bands.
class PictureRows {
public:
    PictureRows(glm::uvec2 size, RowReader<DevelopedPixel> read);

    glm::uvec2 size() const { return size_; }
    const RowReader<DevelopedPixel>& reader() const { return read_; }
    const PictureSummary& summary() const { return summary_; }

    // RGBA32F, with premultiplied alpha.
    Image linear_image() const;

    // RGBA8 or RGBA16 in sRGB, with straight alpha. Dither keeps a smooth gradient from showing bands. With a
    // `backdrop` it is laid on that, and is opaque.
    Image display_image(ToneMap tonemap, float exposure, uint32_t format = kTexelsRgba8, bool dithered = false,
                        std::optional<vec3> backdrop = {}) const;

private:
    template <class Texel>
    Image image_of(uint32_t format, Texel texel) const;

    glm::uvec2 size_;
    RowReader<DevelopedPixel> read_;
    PictureSummary summary_;
};

// A whole copy.
struct Picture {
    uint32_t width = 0;
    uint32_t height = 0;
    std::vector<DevelopedPixel> pixels;  // rows from the top

    // The picture has to outlive them.
    PictureRows rows() const { return {{width, height}, rows_of(pixels, width)}; }
};

}  // namespace blitray
