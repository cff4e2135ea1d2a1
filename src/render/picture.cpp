#include "render/picture.h"

#include <algorithm>

#include <tbb/parallel_for.h>

#include "kernels/shading/srgb.h"
#include "render/tone_map.h"

namespace blitray {

uint64_t Picture::nonfinite_samples() const {
    uint64_t count = 0;
    for (const DevelopedPixel& pixel : pixels) count += pixel.nonfinite;
    return count;
}

bool Picture::has_transparency() const {
    return std::any_of(pixels.begin(), pixels.end(), [](const DevelopedPixel& pixel) { return pixel.color.w < 1; });
}

Image Picture::linear_image() const {
    Image image(width, height, BLITRAY_TEXELS_RGBA32F);
    image.has_alpha = has_transparency();
    tbb::parallel_for(size_t{0}, pixels.size(), [&](size_t i) { image.set(i, pixels[i].color); });
    return image;
}

Image Picture::display_image(ToneMap tonemap, float exposure, uint32_t format, bool dithered) const {
    Image image(width, height, format);
    image.has_alpha = has_transparency();
    const float scale = exp2f(exposure);
    tbb::parallel_for(size_t{0}, pixels.size(), [&](size_t i) {
        const vec4 color = pixels[i].color;
        const vec3 straight = color.w > 0 ? vec3(color) / color.w : vec3(0);
        // Just under half a step either way, so that black and white stay exact.
        const float dither = dithered ? (to_unit_float(hash(i)) - 0.5f) * (0.99f / 255) : 0;
        image.set(i, vec4(linear_to_srgb(tone_map(tonemap, straight * scale)) + dither, color.w));
    });
    return image;
}

}  // namespace blitray
