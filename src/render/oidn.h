// Intel's Open Image Denoise 2, loaded when it is first needed.
#pragma once

#include "kernels/pixels/jobs.h"
#include "render/picture.h"

namespace blitray {

// Empty if it can be used; otherwise why not, and what to do.
std::string why_no_oidn();

Picture denoise_with_oidn(const Picture& noisy, const std::vector<SurfacePixel>& guides);

}  // namespace blitray
