// OpenCV's models of a lens. Points are in its normalised image plane: x to the right and y down, in focal lengths.
#pragma once

#include "kernels/math.h"

namespace blitray {

// k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tau x and tau y. Of a fisheye, k1 to k4.
struct Distortion {
    float coefficients[14] = {};

    bool operator==(const Distortion&) const = default;
};

// On to a sensor that is turned about x, and then about y.
BLITRAY_FN vec2 tilt(vec2 p, float tau_x, float tau_y) {
    const auto turned = [=](vec3 v) {
        v = {v.x, cosf(tau_x) * v.y + sinf(tau_x) * v.z, cosf(tau_x) * v.z - sinf(tau_x) * v.y};
        return vec3(cosf(tau_y) * v.x - sinf(tau_y) * v.z, v.y, sinf(tau_y) * v.x + cosf(tau_y) * v.z);
    };
    const vec3 point = turned(vec3(p, 1));
    const vec3 axis = turned(vec3(0, 0, 1));
    return vec2(point) * (axis.z / point.z) - vec2(axis);
}

// For a fisheye, the length of `p` is the angle from the axis.
BLITRAY_FN vec2 distort(const Distortion& distortion, bool is_fisheye, vec2 p) {
    const float r2 = dot(p, p);
    const auto& c = distortion.coefficients;
    if (is_fisheye) return p * (1 + r2 * (c[0] + r2 * (c[1] + r2 * (c[2] + r2 * c[3]))));
    const auto [k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4, tau_x, tau_y] = c;
    const float radial = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)));
    const vec2 tangential = 2 * p.x * p.y * vec2(p1, p2) + vec2(p2, p1) * (r2 + 2.0f * p * p);
    const vec2 moved = p * radial + tangential + r2 * (vec2(s1, s3) + r2 * vec2(s2, s4));
    return tau_x == 0 && tau_y == 0 ? moved : tilt(moved, tau_x, tau_y);
}

// By Newton's method. The result is not finite where the model has folded over, and so takes no point to `target`.
BLITRAY_COLD_FN vec2 undistort(const Distortion& distortion, bool is_fisheye, vec2 target) {
    constexpr int kMostSteps = 32;
    constexpr float kNudge = 1e-3f;
    constexpr float kLongestStep = 0.5f;
    const float tolerance = 1e-6f * (1 + length(target));
    vec2 p = target * min(1, kLongestStep / length(target));
    for (int step = 0; step < kMostSteps; ++step) {
        const vec2 at = distort(distortion, is_fisheye, p);
        const vec2 miss = target - at;
        if (length(miss) < tolerance) return p;
        const vec2 dx = (distort(distortion, is_fisheye, p + vec2(kNudge, 0)) - at) / kNudge;
        const vec2 dy = (distort(distortion, is_fisheye, p + vec2(0, kNudge)) - at) / kNudge;
        const float determinant = dx.x * dy.y - dx.y * dy.x;
        if (!(determinant > 0 && dx.x + dy.y > 0)) {
            p *= 0.75f;  // back from beyond the fold
            continue;
        }
        const vec2 move = vec2(miss.x * dy.y - miss.y * dy.x, dx.x * miss.y - dx.y * miss.x) / determinant;
        p += move * min(1, kLongestStep * max(1, length(p)) / length(move));
    }
    return vec2(bit_cast<float>(0x7fc00000u));
}

}  // namespace blitray
