// PNG through libpng, which unlike stb writes 16 bits and tags.
#pragma once

#include "formats/images/image_file.h"

namespace blitray {

// Takes RGBA8 or RGBA16, and tags it as sRGB.
std::string encode_png(const Image& image, const ImageNotes& notes);

}  // namespace blitray
