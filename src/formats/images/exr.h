// OpenEXR, in memory.
#pragma once

#include "formats/images/image_file.h"

namespace blitray {

Image decode_exr(const Bytes& bytes, const Location& source);

// As 32-bit floats, because a real sun overflows half precision.
std::string encode_exr(const Image& image);

}  // namespace blitray
