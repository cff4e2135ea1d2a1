#include "film/picture.h"

#include <algorithm>

#include <tbb/parallel_for.h>

#include "kernels/film/tone_map.h"

namespace blitray {

PictureRows::PictureRows(glm::uvec2 size, RowReader<DevelopedPixel> read) : size_(size), read_(std::move(read)) {
    for (const Rows rows : bands_of(size)) {
        for (const DevelopedPixel& pixel : read_(rows)) {
            summary_.most_samples = std::max(summary_.most_samples, pixel.samples + pixel.nonfinite);
            summary_.samples += pixel.samples;
            summary_.nonfinite_samples += pixel.nonfinite;
            summary_.empty_pixels += pixel.samples + pixel.nonfinite == 0 ? 1 : 0;
            summary_.has_transparency |= pixel.color.w < 1;
            if (const float level = max_component(vec3(pixel.color)); level > 0) {
                constexpr int kLowest = PictureSummary::kLowestStop;
                ++summary_.pixels_by_stop[std::clamp(std::ilogb(level), kLowest, -kLowest - 1) - kLowest];
            }
        }
    }
}

template <class Texel>
Image PictureRows::image_of(uint32_t format, Texel texel) const {
    Image image(size_.x, size_.y, format);
    image.has_alpha = summary_.has_transparency;
    for (const Rows rows : bands_of(size_)) {
        const std::vector<DevelopedPixel> pixels = read_(rows);
        const size_t first = size_t{rows.first} * size_.x;
        tbb::parallel_for(size_t{0}, pixels.size(),
                          [&](size_t i) { image.set(first + i, texel(pixels[i].color, first + i)); });
    }
    return image;
}

Image PictureRows::linear_image() const {
    return image_of(kTexelsRgba32f, [](vec4 color, size_t /*index*/) { return color; });
}

Image PictureRows::display_image(ToneMap tonemap, float exposure, uint32_t format, bool dithered,
                                 std::optional<vec3> backdrop) const {
    const float scale = exp2f(exposure);
    Image image = image_of(format, [&](vec4 color, size_t i) {
        const vec4 shown = shown_color(tonemap, scale, color, i, dithered);
        return backdrop ? vec4(blend(linear_to_srgb(glm::min(*backdrop, 1.0f)), vec3(shown), shown.w), 1) : shown;
    });
    image.has_alpha &= !backdrop;
    return image;
}

}  // namespace blitray
