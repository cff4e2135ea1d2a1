// Pictures that are handed over a band of rows at a time, so that nobody needs a whole copy.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "kernels/math.h"

namespace blitray {

// From the top.
struct Rows {
    uint32_t first;
    uint32_t count;
};

template <class Pixel>
using RowReader = std::function<std::vector<Pixel>(Rows)>;

// About half a million pixels, in whole blocks of an EXR file.
inline uint32_t rows_per_band(uint32_t width) { return std::clamp((1U << 19) / width / 16 * 16, 16U, 256U); }

inline std::vector<Rows> bands_of(glm::uvec2 size) {
    std::vector<Rows> bands;
    for (uint32_t first = 0; first < size.y; first += rows_per_band(size.x))
        bands.push_back({first, std::min(rows_per_band(size.x), size.y - first)});
    return bands;
}

// `pixels` has to outlive the reader.
template <class Pixel>
RowReader<Pixel> rows_of(const std::vector<Pixel>& pixels, size_t width) {
    return [&pixels, width](Rows rows) {
        const Pixel* first = pixels.data() + rows.first * width;
        return std::vector<Pixel>(first, first + rows.count * width);
    };
}

}  // namespace blitray
