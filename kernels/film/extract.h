// Copies one pass into a picture of its own, with the caller's row stride.
#pragma once

#include "kernels/span.h"
#include "kernels/structs.h"

namespace blitray {

// Where a pass lies: some of the 32-bit words of each pixel's struct.
struct PassWords {
    DeviceSpan<const uint32_t> buffer;
    uint32_t words_per_pixel;
    uint32_t first, count;

    BLITRAY_FN uint32_t word(size_t pixel, uint32_t channel) const {
        return buffer[pixel * words_per_pixel + first + channel];
    }
    BLITRAY_FN float number(size_t pixel, uint32_t channel = 0) const { return bit_cast<float>(word(pixel, channel)); }
    BLITRAY_FN vec3 triple(size_t pixel) const { return {number(pixel, 0), number(pixel, 1), number(pixel, 2)}; }
};

struct ExtractJob {
    uint32_t width;
    PassWords source;
    DeviceSpan<const ColliderName> names;  // if given, the word is a collider, and becomes its node
    DeviceSpan<uint32_t> target;
    int64_t top_row, row_stride;  // in words
};

BLITRAY_FN void run_pixel(const ExtractJob& job, uint32_t pixel) {
    const int64_t start =
        job.top_row + pixel / job.width * job.row_stride + int64_t{pixel % job.width} * job.source.count;
    for (uint32_t i = 0; i < job.source.count; ++i) {
        const uint32_t word = job.source.word(pixel, i);
        job.target[start + i] = word < job.names.size() ? job.names[word].node : word;
    }
}

}  // namespace blitray
