// IES LM-63 files, which say how bright a light fixture is in each direction.
#pragma once

#include "formats/images/image_file.h"

namespace blitray {

// As an equirectangular image in watts a steradian. Its top is the fixture's nadir, and its middle the angle 0.
ImageHeader read_ies_header(std::span<const uint8_t> start, size_t size, const Location& source);
Image decode_ies(const Bytes& bytes, const ImageHeader& header, const Location& source);

}  // namespace blitray
