// Reading and writing image files.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "formats/loading.h"

namespace blitray {

struct ImageHeader {
    int64_t width;
    int64_t height;
    uint32_t format;  // of its texels, once they are decoded

    size_t decoded_bytes() const;
};

// From the `start` of a file of `size` bytes. Throws at `source`, also for a size that the file cannot hold.
ImageHeader read_image_header(std::span<const uint8_t> start, size_t size, const Location& source);

// Tells the format by content. Float texels come out finite and not negative. Throws at `source`.
Image decode_image(const Bytes& bytes, const Location& source, Budget& budget);
Image decode_image(const Bytes& bytes, const Location& source);

Image read_image(const std::filesystem::path& file, Loading& loading);
Image read_image(const std::filesystem::path& file);

enum class ImageFormat { png, jpeg, exr, pfm, hdr, tiff };

// By extension. Throws for one that cannot be written.
ImageFormat output_format(const std::filesystem::path& file);

inline bool is_linear(ImageFormat format) {
    return format == ImageFormat::exr || format == ImageFormat::pfm || format == ImageFormat::hdr;
}

// Names and values that a file records. PFM has no place for them.
using ImageNotes = std::vector<std::pair<std::string, std::string>>;

// A linear format takes an RGBA32F image, and the others RGBA8; PNG also RGBA16 and GREY8, and TIFF only RGBA16. Alpha
// is kept if the image and the format have it.
std::string encode_image(const Image& image, ImageFormat format, const ImageNotes& notes = {}, float dpi = 300);

// Throws unless the size is within the limits of scene/image.h.
void check_image_size(int64_t width, int64_t height, const Location& source);

}  // namespace blitray
