// How far a picture is from a reference.
#pragma once

#include <algorithm>

#include "film/picture.h"
#include "kernels/shading/srgb.h"

namespace blitray::testing {

// The mean over pixels and channels of (x - r)^2 / (r^2 + 0.01).
inline double relative_mse(const Picture& picture, const Picture& reference) {
    double sum = 0;
    for (size_t i = 0; i < picture.pixels.size(); ++i) {
        const vec3 truth = reference.pixels.at(i).color;
        const vec3 error = vec3(picture.pixels[i].color) - truth;
        sum += average(error * error / (truth * truth + 0.01f));
    }
    return sum / static_cast<double>(picture.pixels.size());
}

// The 99th percentile over pixels of the mean error of the channels, in sRGB.
inline float high_error(const Picture& picture, const Picture& reference) {
    std::vector<float> errors;
    errors.reserve(picture.pixels.size());
    for (size_t i = 0; i < picture.pixels.size(); ++i)
        errors.push_back(average(absolute(linear_to_srgb(vec3(picture.pixels[i].color)) -
                                          linear_to_srgb(vec3(reference.pixels.at(i).color)))));
    const auto high = errors.begin() + static_cast<std::ptrdiff_t>(errors.size() * 99 / 100);
    std::nth_element(errors.begin(), high, errors.end());
    return *high;
}

}  // namespace blitray::testing
