// A curve is all that a ball sweeps out as its centre and radius follow a cubic. A flat one is the cut through that
// which faces the ray.
#pragma once

#include "kernels/geometry/direction.h"
#include "kernels/geometry/motion.h"

namespace blitray {

// A polynomial over u from 0 to 1. The fourth part is the radius.
struct CurveSegment {
    vec4 c0, c1, c2, c3;

    BLITRAY_FN vec4 at(float u) const { return c0 + (c1 + (c2 + c3 * u) * u) * u; }
    BLITRAY_FN vec4 slope(float u) const { return c1 + (2.0f * c2 + c3 * (3 * u)) * u; }
    BLITRAY_FN vec4 bend(float u) const { return 2.0f * c2 + c3 * (6 * u); }
};

BLITRAY_FN bool starts_strand(vec4 point) { return bit_cast<int32_t>(point.w) < 0; }

// How many points from its first one a segment reads, and ends with.
BLITRAY_FN uint32_t segment_span(CurveBasis basis) {
    if (basis == CurveBasis::points) return 1;
    return basis == CurveBasis::bezier || basis == CurveBasis::bspline ? 4 : 2;
}

// `point_at` gives one of SceneView::curve_points. The segment is measured from `origin`.
template <class PointAt>
BLITRAY_FN CurveSegment curve_segment(CurveBasis basis, uint32_t first, vec3 origin, PointAt point_at) {
    const auto ball = [&](vec4 point) { return vec4(vec3(point) - origin, fabsf(point.w)); };
    const vec4 start = point_at(first);
    if (basis == CurveBasis::points) return {ball(start), vec4(0), vec4(0), vec4(0)};
    const vec4 second = point_at(first + 1);
    const auto step = [](vec4 from, vec4 to) { return vec4(vec3(to) - vec3(from), fabsf(to.w) - fabsf(from.w)); };
    const vec4 d0 = step(start, second);
    if (basis == CurveBasis::linear) return {ball(start), d0, vec4(0), vec4(0)};

    const vec4 third = point_at(first + 2);
    const vec4 d1 = step(second, third);
    if (basis == CurveBasis::catmull_rom) {
        // A strand's end points count twice, as in Blender.
        const vec4 leaving = 0.5f * (starts_strand(start) ? d0 : d0 + step(point_at(first - 1), start));
        const vec4 arriving = 0.5f * (starts_strand(third) ? d0 : d0 + d1);
        return {ball(start), leaving, 3.0f * d0 - 2.0f * leaving - arriving, leaving + arriving - 2.0f * d0};
    }
    const vec4 cubic = step(third, point_at(first + 3)) - 2.0f * d1 + d0;
    if (basis == CurveBasis::bezier) return {ball(start), 3.0f * d0, 3.0f * (d1 - d0), cubic};
    return {ball(second) + (d1 - d0) * (1.0f / 6), 0.5f * (d0 + d1), 0.5f * (d1 - d0), cubic * (1.0f / 6)};
}

template <class Deformed>
struct CurvePoints {
    const SceneView& scene;
    Deformed deformation;

    BLITRAY_FN vec4 operator()(uint32_t index) const {
        const vec4 point = to_vec4(fetch(scene.curve_points[index]));
        return {deformation.moved(index, point), point.w};
    }
};

struct CurveRay {
    vec3 origin;
    vec3 direction;   // of length 1
    float per_metre;  // how much t grows along it

    CurveRay() = default;
    BLITRAY_FN CurveRay(vec3 ray_origin, vec3 ray_direction)
        : origin(ray_origin), per_metre(inverse_sqrt(length_squared(ray_direction))) {
        direction = ray_direction * per_metre;
    }
};

// Where balls join, a hit on one may lie this many radii to the wrong side of its neighbour. That is half the square of
// this beneath the true surface.
constexpr float kJointTolerance = 0.04f;

// The ball along a stretch of a segment that a ray meets first. The ray runs along +Z from the origin.
class BallSearch {
public:
    float u = 0;
    float depth = kFar;  // where the ray enters it; of a flat curve, that of its centre

    // The stretch is nearly straight as the ray sees it, so its chord and then a few tangents lead to the ball.
    BLITRAY_FN BallSearch(const CurveSegment& curve, float low, float high, vec4 start, vec4 chord, bool is_flat,
                          int tangents)
        : is_flat_(is_flat) {
        float next = blend(low, high, saturate(best_along(start, chord)));
        float least = kFar;
        for (int i = 0;; ++i) {
            const vec4 ball = curve.at(next);
            const float inside = square(max(ball.w, 0)) - square(ball.x) - square(ball.y);
            const float rank = is_flat ? -inside : ball.z - safe_sqrt(inside);
            if (inside > 0 && rank < least) {
                least = rank;
                u = next;
                depth = is_flat ? ball.z : rank;
            }
            if (i == tangents) break;
            next = clamp(next + best_along(ball, curve.slope(next)), low, high);
        }
    }

private:
    // For a ball that moves and grows evenly with s: the s at which the ray enters it soonest, or comes nearest to
    // that.
    BLITRAY_FN float best_along(vec4 ball, vec4 rate) const {
        const float away = is_flat_ ? 0 : rate.z;
        const float across = square(rate.x) + square(rate.y) - square(rate.w);
        const float whole = across + square(away);
        if (!(whole > 0)) return copysignf(kFar, rate.w);
        if (!(across > 0) && away * rate.w <= 0) return copysignf(kFar, -away);
        const float reach = square(ball.w * rate.x - rate.w * ball.x) + square(ball.w * rate.y - rate.w * ball.y) -
                            square(ball.x * rate.y - ball.y * rate.x);
        return (ball.w * rate.w - ball.x * rate.x - ball.y * rate.y - away * safe_sqrt(reach / whole)) /
               (across == 0 ? -1e-30f * whole : across);
    }

    bool is_flat_;
};

struct CurveHit {
    float distance;  // along the CurveRay; kFar for none
    float u;
};

// One ray against one segment.
template <class PointAt>
class CurveTest {
public:
    // With `leaves`, it finds where the ray leaves the curve: where it would enter, were it to come from the far side.
    BLITRAY_FN CurveTest(const CurveRay& ray, uint32_t flags, uint32_t first, const PointAt& point_at, bool leaves)
        : point_at_(point_at),
          frame_(frame_around(leaves ? -ray.direction : ray.direction)),
          flags_(flags),
          first_(first),
          sign_(leaves ? -1 : 1) {
        const CurveSegment own = curve_segment(basis_in(flags), first, ray.origin, point_at);
        curve_ = {seen(own.c0), seen(own.c1), seen(own.c2), seen(own.c3)};
    }

    // It halves the piece until the ray plainly misses a part, or sees it as nearly straight.
    BLITRAY_FN CurveHit nearest(PrimitivePiece piece, float limit) const {
        constexpr uint32_t kParts = 64;
        const float part = 1 / static_cast<float>(kParts * piece.piece_count);
        CurveHit hit{kFar, 0};
        for (uint32_t done = 0, step = kParts; done < kParts;) {
            const uint32_t end = kParts * piece.piece + done + step;
            const float low = static_cast<float>(end - step) * part;
            const float high = end == kParts * piece.piece_count ? 1 : static_cast<float>(end) * part;
            const vec4 start = curve_.at(low);
            const vec4 chord = curve_.at(high) - start;
            const vec4 bulges =
                glm::max(glm::abs(curve_.bend(low)), glm::abs(curve_.bend(high))) * (square(high - low) / 8);
            const float bulge = bulges.x + bulges.y + bulges.w;
            const float radius = start.w + max(chord.w, 0);
            const float length2 = square(chord.x) + square(chord.y);
            const float along = saturate(-(start.x * chord.x + start.y * chord.y) / length2);
            if (square(start.x + chord.x * along) + square(start.y + chord.y * along) <=
                square(1.01f * radius + bulge)) {
                const bool is_straight =
                    square(bulge) <= 0.002f * length2 && 32 * radius * (bulge + bulges.z) <= length2;
                if (step > 1 && !is_straight && bulge + bulges.z > 0.002f * radius) {
                    step /= 2;
                    continue;
                }
                const BallSearch ball(curve_, low, high, start, chord, is_flat(), bulge + bulges.z > 0 ? 3 : 0);
                const float distance = sign_ * ball.depth;
                if (distance > 0 && distance <= limit && distance < hit.distance && ball.depth < kFar &&
                    is_on_surface(ball, low, high))
                    hit = {distance, ball.u};
            }
            done += step;
            step = done & (0 - done);
        }
        return hit;
    }

private:
    BLITRAY_FN bool is_flat() const { return (flags_ & kColliderFlatCurves) != 0; }
    BLITRAY_FN bool has_caps() const { return (flags_ & (kColliderFlatCurves | kColliderOpenEnded)) == 0; }
    BLITRAY_FN vec4 seen(vec4 v) const { return {frame_.to_local(v), v.w}; }

    // Whether a ball that moves at this rate goes on to cover a point that is `out` from its centre.
    BLITRAY_FN bool covers(vec4 out, vec4 rate) const {
        const vec3 moves(rate.x, rate.y, is_flat() ? 0 : rate.z);
        return dot(out, rate) > kJointTolerance * out.w * length(moves);
    }

    // A ball at an end of its stretch may lie inside the next, where a ray that starts in the curve must not meet it.
    BLITRAY_FN bool is_on_surface(const BallSearch& found, float low, float high) const {
        const vec4 ball = curve_.at(found.u);
        const vec4 rate = curve_.slope(found.u);
        const vec4 out(-ball.x, -ball.y, found.depth - ball.z, ball.w);
        if (is_flat()) {
            // Nor does a flat curve stop a ray that starts within it.
            const float inside = square(ball.w) - square(ball.x) - square(ball.y);
            const float across = square(rate.x) + square(rate.y);
            if (square(ball.z) * across <= inside * (across + square(rate.z))) return false;
        }
        const CurveBasis basis = basis_in(flags_);
        if (found.u >= high && covers(out, rate))
            return high == 1 && has_caps() && starts_strand(point_at_(first_ + segment_span(basis)));
        if (found.u > low || !covers(out, -rate)) return true;
        if (low > 0) return false;
        const vec4 start = point_at_(first_);
        if (starts_strand(start)) return has_caps();
        // These may have a kink, whose gap the ball fills.
        if (basis != CurveBasis::linear && basis != CurveBasis::bezier) return false;
        const vec4 before = point_at_(first_ - 1);
        return !covers(out, seen({vec3(before) - vec3(start), fabsf(before.w) - start.w}));
    }

    const PointAt& point_at_;
    Frame frame_;
    CurveSegment curve_;
    uint32_t flags_, first_;
    float sign_;
};

// Rays only enter curves, unless those are hollow. So light that a hair scatters needs no way round it.
template <class PointAt>
BLITRAY_FN CurveHit cross_curve(const CurveRay& ray, uint32_t flags, PrimitivePiece piece, float limit,
                                const PointAt& point_at) {
    CurveHit hit{};
    BLITRAY_NO_UNROLL
    for (int side = 0; side < ((flags & kColliderHollowCurves) != 0 ? 2 : 1); ++side) {
        hit = CurveTest<PointAt>(ray, flags, piece.primitive, point_at, side == 1).nearest(piece, limit);
        if (hit.distance < kFar) break;
    }
    return hit;
}

}  // namespace blitray
