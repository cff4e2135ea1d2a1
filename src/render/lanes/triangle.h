// The watertight test of kernels/geometry/triangle.h, with a ray and a pair of triangles in each lane.
#pragma once

#include "kernels/geometry/triangle.h"
#include "render/lanes/vectors.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

// Unlike ShearedRay's, the origin is in the tree's own axes.
struct ShearedRays {
    Floats origin[3];
    Floats reach;
    Vec3 shear;
    Words axis_z;
};

struct PairCornerRows {
    Floats corners[3][4];
};

// Of the first triangles, and of the second.
struct PairHits {
    uint32_t within_reach = 0;  // a mask for each, the second in the upper half
    Floats t[2];
    Vec3 weights[2];
};

inline PairHits cross_pairs(const ShearedRays& ray, const PairCornerRows& pair) {
    const Mask along_x = equal(ray.axis_z, 0);
    const Mask along_y = equal(ray.axis_z, 1);
    Floats x[4], y[4], z[4];
    BLITRAY_EACH
    for (int corner = 0; corner < 4; ++corner) {
        const auto from = [&](int axis) { return pair.corners[axis % 3][corner] - ray.origin[axis % 3]; };
        const auto turned = [&](int by) {
            return select(along_x, from(by), select(along_y, from(by + 1), from(by + 2)));
        };
        z[corner] = turned(0);
        x[corner] = ray.shear.x * z[corner] + turned(1);
        y[corner] = ray.shear.y * z[corner] + turned(2);
    }
    const auto edge = [&](int a, int b) { return difference_of_products(x[b], y[a], y[b], x[a]); };
    const Floats diagonal = edge(2, 0);
    const Vec3 edges[] = {{edge(1, 2), diagonal, edge(0, 1)}, {edge(2, 3), edge(3, 0), -diagonal}};
    PairHits hits;
    BLITRAY_EACH
    for (uint32_t second = 0; second < 2; ++second) {
        const Vec3& e = edges[second];
        const Mask crosses = less(min(e.x, min(e.y, e.z)), 0) ^ greater(max_component(e), 0);
        const Vec3 weights = e * (1 / (e.x + e.y + e.z));
        const Floats t = (weights.x * z[0] + (weights.y * z[1 + second] + weights.z * z[2 + second])) * ray.shear.z;
        hits.within_reach |= bits_of(crosses & greater(t, 0) & at_most(t, ray.reach)) << kLanes * second;
        hits.t[second] = t;
        hits.weights[second] = weights;
    }
    return hits;
}

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
