#include "console/picture_files.h"

#include "formats/files.h"
#include "formats/images/image_file.h"

namespace blitray {

void write_picture(const Picture& picture, const RenderSettings& settings, const std::filesystem::path& file) {
    const ImageFormat format = output_format(file);
    Image image =
        is_linear(format) ? picture.linear_image() : picture.display_image(settings.tonemap, settings.exposure);
    // JPEG has no alpha, so the picture is laid on black.
    for (size_t i = 0; format == ImageFormat::jpeg && image.has_alpha && i < image.texel_count(); ++i)
        image.set(i, image.get(i) * image.get(i).w);
    replace_file(file, encode_image(image, format));
}

}  // namespace blitray
