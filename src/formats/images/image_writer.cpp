#include <fmt/format.h>
#include <stb_image_write.h>

#include "formats/files.h"
#include "formats/images/exr.h"
#include "formats/images/png_writer.h"
#include "formats/images/tiff.h"
#include "formats/output_file.h"

namespace blitray {
namespace {

constexpr int kJpegQuality = 95;

void append_bytes(void* text, void* data, int size) {
    static_cast<std::string*>(text)->append(static_cast<char*>(data), size);
}

std::string encode_pfm(const Image& image) {
    std::string file = fmt::format("PF\n{} {}\n-1.0\n", image.width, image.height);
    file.reserve(file.size() + image.texel_count() * sizeof(vec3));
    for (size_t row = image.height; row-- > 0;) {
        for (size_t x = 0; x < image.width; ++x) {
            file.append(as_text(image.texels).substr((row * image.width + x) * sizeof(vec4), sizeof(vec3)));
        }
    }
    return file;
}

std::string as_lines(const ImageNotes& notes, std::string_view start) {
    std::string lines;
    for (const auto& [name, value] : notes)
        lines += fmt::format("{}{}={}\n", start, name, quote(shortened(value, 200)));
    return lines;
}

// A comment segment goes after the JFIF one, whose length stands at byte 4.
void add_jpeg_comment(std::string& file, const std::string& comment) {
    const size_t length = comment.size() + 2;
    const std::string marker = {'\xff', '\xfe', static_cast<char>(length >> 8), static_cast<char>(length)};
    file.insert(4 + static_cast<uint8_t>(file[5]), marker + comment);
}

}  // namespace

ImageFormat output_format(const std::filesystem::path& file) {
    const std::string extension = extension_of(file);
    if (extension == ".png") return ImageFormat::png;
    if (extension == ".jpg" || extension == ".jpeg") return ImageFormat::jpeg;
    if (extension == ".tif" || extension == ".tiff") return ImageFormat::tiff;
    if (extension == ".exr") return ImageFormat::exr;
    if (extension == ".pfm") return ImageFormat::pfm;
    if (extension == ".hdr") return ImageFormat::hdr;
    throw Error({file.string()}, "a picture's name must end in .png, .jpg, .tif, .exr, .pfm or .hdr");
}

std::string encode_image(const Image& image, ImageFormat format, const ImageNotes& notes, float dpi) {
    const int width = static_cast<int>(image.width);
    const int height = static_cast<int>(image.height);
    std::string file;
    int succeeded = 0;
    switch (format) {
        case ImageFormat::exr: return contents_of([&](std::ostream& out) { write_exr(out, image, notes); });
        case ImageFormat::png: return encode_png(image, notes);
        case ImageFormat::pfm: return encode_pfm(image);
        case ImageFormat::tiff: return encode_tiff(image, as_lines(notes, ""), dpi);
        case ImageFormat::hdr:
            succeeded = stbi_write_hdr_to_func(append_bytes, &file, width, height, 4,
                                               reinterpret_cast<const float*>(image.texels.data()));
            break;
        case ImageFormat::jpeg:
            succeeded =
                stbi_write_jpg_to_func(append_bytes, &file, width, height, 4, image.texels.data(), kJpegQuality);
            break;
    }
    if (succeeded == 0) throw Error(fmt::format("cannot encode a picture of {} x {}", width, height));
    if (format == ImageFormat::hdr) file.insert(file.find('\n') + 1, as_lines(notes, "# "));
    if (format == ImageFormat::jpeg && !notes.empty()) add_jpeg_comment(file, as_lines(notes, ""));
    return file;
}

}  // namespace blitray
