#include "formats/images/png_writer.h"

#include <png.h>
#include <zlib.h>

namespace blitray {
namespace {

// libpng leaves by longjmp, so nothing in here has a destructor.
bool write_png(png_structp png, png_infop info, const Image& image, std::vector<png_text>& texts) {
    if (setjmp(png_jmpbuf(png)) != 0) return false;
    const int depth = image.format == kTexelsRgba16 ? 16 : 8;
    const bool is_grey = image.format == kTexelsGrey8;
    const int colors = image.has_alpha ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB;
    png_set_IHDR(png, info, image.width, image.height, depth, is_grey ? PNG_COLOR_TYPE_GRAY : colors,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_sRGB_gAMA_and_cHRM(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    png_set_text(png, info, texts.data(), static_cast<int>(texts.size()));
    // Noise and dither hold few repeats, so searching for them takes long and gains little.
    png_set_filter(png, 0, PNG_FILTER_AVG);
    png_set_compression_strategy(png, Z_RLE);
    png_write_info(png, info);
    if (!image.has_alpha && !is_grey) png_set_filler(png, 0, PNG_FILLER_AFTER);
    png_set_swap(png);
    const size_t row_bytes = image.texels.size() / image.height;
    for (size_t row = 0; row < image.height; ++row) png_write_row(png, &image.texels[row * row_bytes]);
    png_write_end(png, nullptr);
    return true;
}

}  // namespace

std::string encode_png(const Image& image, const ImageNotes& notes) {
    ImageNotes writable = notes;
    std::vector<png_text> texts;
    for (auto& [key, value] : writable) {
        value = as_utf8(value);
        texts.push_back({PNG_ITXT_COMPRESSION_NONE, key.data(), value.data(), 0, value.size(), nullptr, nullptr});
    }
    std::string file;
    file.reserve(image.texels.size());  // growing would take up to three times as much
    png_structp png = png_create_write_struct(
        PNG_LIBPNG_VER_STRING, nullptr, [](png_structp p, png_const_charp) { png_longjmp(p, 1); },
        [](png_structp, png_const_charp) {});
    png_infop info = png_create_info_struct(png);
    const auto append_bytes = [](png_structp p, png_bytep bytes, size_t count) {
        static_cast<std::string*>(png_get_io_ptr(p))->append(reinterpret_cast<const char*>(bytes), count);
    };
    png_set_write_fn(png, &file, append_bytes, [](png_structp) {});
    const bool written = info != nullptr && write_png(png, info, image, texts);
    png_destroy_write_struct(&png, &info);
    if (!written) throw Error("cannot encode the picture as PNG");
    return file;
}

}  // namespace blitray
