// Reading and writing image files.
#pragma once

#include <filesystem>
#include <string>

#include "scene/error.h"
#include "scene/image.h"

namespace blitray {

// Tells the format by content. Float texels come out finite and not negative. Throws at `source`.
Image decode_image(const Bytes& bytes, const Location& source);

Image read_image(const std::filesystem::path& file);

enum class ImageFormat { png, jpeg, exr, pfm, hdr };

// By extension. Throws for one that cannot be written.
ImageFormat output_format(const std::filesystem::path& file);

inline bool is_linear(ImageFormat format) { return format != ImageFormat::png && format != ImageFormat::jpeg; }

// Names and values that a file records. PFM has no place for them.
using ImageNotes = std::vector<std::pair<std::string, std::string>>;

// A linear format takes an RGBA32F image, and the others RGBA8; PNG also RGBA16 and GREY8. Alpha is kept if the image
// and the format have it.
std::string encode_image(const Image& image, ImageFormat format, const ImageNotes& notes = {});

// Throws unless the size is within the limits of scene/image.h.
void check_image_size(int64_t width, int64_t height, const Location& source);

}  // namespace blitray
