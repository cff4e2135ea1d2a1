#include <fmt/format.h>
#include <stb_image_write.h>

#include "formats/files.h"
#include "formats/images/exr.h"

namespace blitray {
namespace {

constexpr int kJpegQuality = 95;

void append_bytes(void* text, void* data, int size) {
    static_cast<std::string*>(text)->append(static_cast<char*>(data), size);
}

std::string encode_pfm(const Image& image) {
    std::string file = fmt::format("PF\n{} {}\n-1.0\n", image.width, image.height);
    for (size_t row = image.height; row-- > 0;) {
        for (size_t x = 0; x < image.width; ++x) {
            file.append(as_text(image.texels).substr((row * image.width + x) * sizeof(vec4), sizeof(vec3)));
        }
    }
    return file;
}

Bytes without_alpha(const Image& image) {
    Bytes rgb(3 * image.texel_count());
    for (size_t i = 0; i < image.texel_count(); ++i) memcpy(&rgb[3 * i], &image.texels[4 * i], 3);
    return rgb;
}

}  // namespace

ImageFormat output_format(const std::filesystem::path& file) {
    const std::string extension = extension_of(file);
    if (extension == ".png") return ImageFormat::png;
    if (extension == ".jpg" || extension == ".jpeg") return ImageFormat::jpeg;
    if (extension == ".exr") return ImageFormat::exr;
    if (extension == ".pfm") return ImageFormat::pfm;
    if (extension == ".hdr") return ImageFormat::hdr;
    throw Error({file.string()}, "a picture's name must end in .png, .jpg, .exr, .pfm or .hdr");
}

std::string encode_image(const Image& image, ImageFormat format) {
    const int width = static_cast<int>(image.width);
    const int height = static_cast<int>(image.height);
    std::string file;
    int succeeded = 0;
    switch (format) {
        case ImageFormat::exr: return encode_exr(image);
        case ImageFormat::pfm: return encode_pfm(image);
        case ImageFormat::hdr:
            succeeded = stbi_write_hdr_to_func(append_bytes, &file, width, height, 4,
                                               reinterpret_cast<const float*>(image.texels.data()));
            break;
        case ImageFormat::jpeg:
            succeeded =
                stbi_write_jpg_to_func(append_bytes, &file, width, height, 4, image.texels.data(), kJpegQuality);
            break;
        case ImageFormat::png:
            succeeded =
                image.has_alpha
                    ? stbi_write_png_to_func(append_bytes, &file, width, height, 4, image.texels.data(), 0)
                    : stbi_write_png_to_func(append_bytes, &file, width, height, 3, without_alpha(image).data(), 0);
            break;
    }
    if (succeeded == 0) throw Error(fmt::format("cannot encode a picture of {} x {}", width, height));
    return file;
}

}  // namespace blitray
