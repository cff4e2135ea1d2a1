// Sampling a rectangle evenly by solid angle (Urena, Fajardo and King 2013).
#pragma once

#include "kernels/geometry/direction.h"
#include "kernels/trigonometry.h"

namespace blitray {

class SphericalRectangle {
public:
    // The corner is relative to the viewer.
    BLITRAY_FN SphericalRectangle(vec3 corner, vec3 edge_x, vec3 edge_y) {
        const vec3 x = unit(edge_x);
        const vec3 y = unit(edge_y);
        low_ = vec2(dot(corner, x), dot(corner, y));
        high_ = low_ + vec2(length(edge_x), length(edge_y));
        depth_ = fabsf(dot(corner, cross(x, y)));
        // The z of the normals of the four planes through the viewer and an edge.
        const float n0 = -sine(low_.y, depth_);
        const float n1 = sine(high_.x, depth_);
        const float n2 = sine(high_.y, depth_);
        const float n3 = -sine(low_.x, depth_);
        // Each corner's angle is a right angle plus these, so their sum needs no subtraction of 2 pi.
        start_ = asin_of(clamp(n2 * n3, -1, 1)) + asin_of(clamp(n3 * n0, -1, 1));
        solid_angle_ = asin_of(clamp(n0 * n1, -1, 1)) + asin_of(clamp(n1 * n2, -1, 1)) + start_;
        b0_ = n0;
        b1_ = n2;
    }

    BLITRAY_FN float solid_angle() const { return solid_angle_; }

    // Single precision gives out for a small rectangle, for which sampling by area is as good; and in its plane.
    BLITRAY_FN bool usable() const { return solid_angle_ > 0.02f && depth_ > 1e-3f * (high_.x - low_.x); }

    // Returns the position along the two edges, in [0, 1].
    BLITRAY_FN vec2 sample(vec2 u) const {
        const float angle = u.x * solid_angle_ - start_;
        const float rise = cos_of(angle) * b0_ + b1_;
        const float run = sin_of(angle);
        const float width = safe_sqrt(square(rise) + square(run) * (square(b0_) - 1));
        const float x = clamp(copysignf(1, rise) * run * depth_ / max(width, 1e-12f), low_.x, high_.x);
        const float distance = sqrtf(square(x) + square(depth_));
        const float h = blend(sine(low_.y, distance), sine(high_.y, distance), u.y);
        const float y = clamp(h * distance / sqrtf(max(1 - square(h), 1e-12f)), low_.y, high_.y);
        return (vec2(x, y) - low_) / (high_ - low_);
    }

private:
    BLITRAY_FN static float sine(float opposite, float adjacent) {
        return opposite / sqrtf(max(square(opposite) + square(adjacent), 1e-36f));
    }

    vec2 low_, high_;
    float depth_, start_, solid_angle_, b0_, b1_;
};

}  // namespace blitray
