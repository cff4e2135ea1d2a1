// TIFF, through libtiff. Only the first picture of a file is read.
#pragma once

#include "formats/images/image_file.h"

namespace blitray {

ImageHeader read_tiff_header(std::span<const uint8_t> start, size_t size, const Location& source);
Image decode_tiff(const Bytes& bytes, const ImageHeader& header, const Location& source);

// Takes RGBA16 with straight alpha.
std::string encode_tiff(const Image& image, const std::string& description, float dpi);

}  // namespace blitray
