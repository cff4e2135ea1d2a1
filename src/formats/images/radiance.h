// Radiance HDR. stb_image decodes the rows, but knows only the commonest header.
#pragma once

#include "formats/images/image_file.h"

namespace blitray {

ImageHeader read_radiance_header(std::span<const uint8_t> start, size_t size, const Location& source);
Image decode_radiance(const Bytes& bytes, const ImageHeader& header, const Location& source);

}  // namespace blitray
