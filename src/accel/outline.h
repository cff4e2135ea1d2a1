// A few boxes that hold all the corners of a mesh. They bound an instance that is turned far more tightly than one
// does.
#pragma once

#include <span>
#include <vector>

#include "accel/wide_bvh.h"
#include "kernels/bvh/object_box.h"
#include "scene/hierarchy.h"

namespace blitray {

class Outline {
public:
    Outline() = default;
    explicit Outline(const Box& bounds) : pieces_{{bounds.center(), 0.5f * (bounds.high - bounds.low)}} {}
    // Of the corners that lie within `bounds`.
    Outline(std::span<const PairCorners> pairs, const Box& bounds);

    Bounds placed(const Collider& collider) const;
    std::vector<CenteredBox> boxes() const;

private:
    struct Piece {
        Simd4 center, half;
    };
    std::vector<Piece> pieces_;
};

}  // namespace blitray
