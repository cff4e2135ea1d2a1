#include "accel/pieces.h"

#include <algorithm>
#include <numeric>

#include "kernels/geometry/curve.h"
#include "pack/curves.h"
#include "scene/parallel.h"

namespace blitray {
namespace {

// A vertex's parabola stays within the triangle of its three Bezier points.
class Sweep {
public:
    explicit Sweep(const MeshSource& source) : half_(0.5f * source.shutter) {
        const auto& attributes = source.mesh->named_attributes;
        if (half_ > 0) velocities_ = attributes.at(kVelocity);
        if (half_ > 0 && attributes.contains(kAcceleration)) accelerations_ = attributes.at(kAcceleration);
    }

    int corners() const { return half_ > 0 ? 3 : 1; }

    vec3 offset(size_t vertex, int corner) const {
        const auto at = [&](std::span<const vec4> values) {
            return vertex < values.size() ? vec3(usable_attribute(values[vertex])) : vec3(0);
        };
        const vec3 bend = at(accelerations_) * (0.5f * square(half_));
        return glm::clamp(corner == 0 ? -bend : bend + at(velocities_) * (corner == 1 ? -half_ : half_), -1e18f, 1e18f);
    }

private:
    float half_;
    std::span<const vec4> velocities_, accelerations_;
};

// For the rounding of the tests, which grows with the whole primitive.
Box padded(const Box& box, float size) {
    const Simd4 pad = (simd_max(simd_abs(box.low), simd_abs(box.high)) + Simd4{size, size, size, 0}) * (16 * kEpsilon);
    return {box.low - pad, box.high + pad};
}

Pieces triangle_pieces(const Mesh& mesh, const Sweep& sweep) {
    Pieces result{std::vector<PrimitivePiece>(mesh.triangles.size()), std::vector<Box>(mesh.triangles.size())};
    for_range(mesh.triangles.size(), [&](size_t i) {
        Box box;
        for (int k = 0; k < 3 * sweep.corners(); ++k) {
            const uint32_t vertex = mesh.triangles[i][k % 3];
            box.grow(to_simd(mesh.positions[vertex] + sweep.offset(vertex, k / 3)));
        }
        result.pieces[i] = {static_cast<uint32_t>(i), 0, 1};
        result.boxes[i] = padded(box, max_component(to_vec3(box.high - box.low)));
    });
    return result;
}

// A stretch of a cubic stays within the hull of its four Bezier points.
std::array<vec4, 4> hull_of(const CurveSegment& curve, float low, float high) {
    const float third = (high - low) / 3;
    return {curve.at(low), curve.at(low) + curve.slope(low) * third, curve.at(high) - curve.slope(high) * third,
            curve.at(high)};
}

// The box of a thin diagonal segment is nearly empty, and those of n pieces have 1 / n of its area together. So for
// a given number of pieces in all, each segment's is in proportion to the root of its box's area.
class CurveCutter {
public:
    CurveCutter(const MeshSource& source, const Sweep& sweep)
        : sweep_(sweep),
          basis_(source.curves.basis),
          points_(curve_points_of(*source.mesh, source.curves)),
          segments_(segments_of(points_, basis_)) {}

    Pieces cut() const {
        const std::vector<size_t> starts = first_pieces();
        Pieces result{std::vector<PrimitivePiece>(starts.back()), std::vector<Box>(starts.back())};
        for_range(segments_.size(), [&](size_t i) {
            const auto count = static_cast<uint16_t>(starts[i + 1] - starts[i]);
            for (uint16_t piece = 0; piece < count; ++piece) {
                result.pieces[starts[i] + piece] = {segments_[i], piece, count};
                result.boxes[starts[i] + piece] = box_of(segments_[i], piece, count);
            }
        });
        return result;
    }

private:
    // A piece takes about 21 bytes with its share of the nodes. Small meshes can afford more of them.
    static constexpr double kPiecesPerSegment = 2.2;
    static constexpr double kAffordablePieces = 1 << 21;
    static constexpr float kMostPieces = 64;

    CurveSegment segment_at(uint32_t first, int corner) const {
        return curve_segment(basis_, first, vec3(0), [&](uint32_t i) {
            return vec4(vec3(to_vec4(points_[i])) + sweep_.offset(i, corner), points_[i].w);
        });
    }

    Box box_of(uint32_t first, uint16_t piece, uint16_t count) const {
        Box box;
        float size = 0;
        for (int corner = 0; corner < sweep_.corners(); ++corner) {
            const CurveSegment curve = segment_at(first, corner);
            const float step = 1 / static_cast<float>(count);
            for (const vec4 ball :
                 hull_of(curve, step * static_cast<float>(piece), step * static_cast<float>(piece + 1)))
                box.grow(Box{to_simd(vec3(ball) - max(ball.w, 0)), to_simd(vec3(ball) + max(ball.w, 0))});
            size = max(size, length(curve.c1) + length(curve.c2) + length(curve.c3));
        }
        return padded(box, size);
    }

    // Of each segment, and then their number.
    std::vector<size_t> first_pieces() const {
        std::vector<vec2> wants(
            segments_.size());  // the root of its area, and the count from which its radius fills a box
        for_range(segments_.size(), [&](size_t i) {
            Box axis;
            float radius = 1e-30f;
            for (const vec4 ball : hull_of(segment_at(segments_[i], 0), 0, 1)) {
                axis.grow(to_simd(ball));
                radius = max(radius, ball.w);
            }
            radius += length(sweep_.offset(segments_[i], 2));
            wants[i] = {sqrtf(axis.area()), clamp(sqrtf(axis.area()) / (4 * radius), 1, kMostPieces)};
        });
        const auto count_of = [](vec2 want, float scale) {
            return static_cast<size_t>(clamp(want.x * scale + 0.5f, 1, want.y));
        };
        const double budget = std::max(kPiecesPerSegment * static_cast<double>(wants.size()), kAffordablePieces);
        float low = -60;
        float high = 60;
        for (int i = 0; i < 16; ++i) {
            const float middle = 0.5f * (low + high);
            size_t total = 0;
            for (const vec2 want : wants) total += count_of(want, exp2f(middle));
            (static_cast<double>(total) <= budget ? low : high) = middle;
        }
        std::vector<size_t> starts = {0};
        for (const vec2 want : wants) starts.push_back(starts.back() + count_of(want, exp2f(low)));
        return starts;
    }

    const Sweep& sweep_;
    CurveBasis basis_;
    std::vector<Float4> points_;
    std::vector<uint32_t> segments_;
};

}  // namespace

Pieces pieces_of(const MeshSource& source) {
    const Sweep sweep(source);
    return source.mesh->has_curves() ? CurveCutter(source, sweep).cut() : triangle_pieces(*source.mesh, sweep);
}

}  // namespace blitray
