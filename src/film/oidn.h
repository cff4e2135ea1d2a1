// Intel's Open Image Denoise 2, loaded when it is first needed.
#pragma once

#include <span>

#include "film/picture.h"
#include "kernels/integrator/walk_jobs.h"

namespace blitray {

// Empty if it loads; otherwise why not, and what to do.
std::string why_no_oidn();

// Throws unless it loads and has a device to run on.
void require_oidn();

// Hands the result to `take`, a band at a time. Throws Interrupted if it gives up.
void denoise_with_oidn(glm::uvec2 size, const RowReader<DevelopedPixel>& noisy, const RowReader<SurfacePixel>& guides,
                       const std::function<void(Rows, std::span<const DevelopedPixel>)>& take, const GivesUp& gives_up);

}  // namespace blitray
