// The 2D boxes of the instances in one picture.
#pragma once

#include "film/pixel_window.h"
#include "kernels/film/auxiliary_pixels.h"

namespace blitray {

struct InstanceBox {
    int32_t instance_id, semantic_id;
    glm::ivec2 low, high;  // in the whole picture; `high` is one past the last pixel
    int32_t pixels;
};

// In the order of their ids. An instance with parts of several classes has that of its first pixel.
std::vector<InstanceBox> instance_boxes(const WindowOnDevice<PixelLabels>& labels);

}  // namespace blitray
