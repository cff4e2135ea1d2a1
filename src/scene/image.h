// Decoded texels, kept at the depth that their file has.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernels/math.h"
#include "kernels/structs.h"

namespace blitray {

using Bytes = std::vector<uint8_t>;

constexpr int64_t kMaxImageSide = 32768;
constexpr int64_t kMaxImageTexels = int64_t{1} << 29;

struct Image {
    uint32_t width = 0;
    uint32_t height = 0;
    uint32_t format = kTexelsRgba8;
    bool has_alpha = false;
    bool has_transparency = false;  // of one from a file: whether any alpha is below 1
    std::string remark;             // on how its file was read, for a warning
    Bytes texels;                   // rows from the top

    Image() = default;
    Image(uint32_t columns, uint32_t rows, uint32_t texel_format);

    size_t texel_count() const { return size_t{width} * height; }

    // The stored numbers, with integers scaled to [0, 1] and no colour space applied.
    vec4 get(size_t index) const;
    void set(size_t index, vec4 value);
};

}  // namespace blitray
