// Writing a picture in the format that its file's name asks for.
#pragma once

#include "render/picture.h"

namespace blitray {

void write_picture(const Picture& picture, const RenderSettings& settings, const std::filesystem::path& file);

}  // namespace blitray
