// The watertight test of kernels/bvh/triangle_test.h, with a ray and a pair of triangles in each lane.
#pragma once

#include "device/cpu/lanes/vectors.h"
#include "kernels/bvh/triangle_test.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

// Unlike ShearedRay's, the origin is in the tree's own axes.
struct ShearedRays {
    Floats origin[3];
    Floats reach;
    Vec3 shear;
    Words axis_z;
};

struct PairMembers {
    Words tag, first_corner;
};

struct TrianglePairs {
    Floats corners[3][4];
    PairMembers members[2];
};

struct TriangleHits {
    Floats t;
    Vec3 weights;

    Vec2 own_weights(Words first_corner) const {
        return select(equal(first_corner, 0), Vec2{weights.y, weights.z},
                      select(equal(first_corner, 1), Vec2{weights.x, weights.y}, Vec2{weights.z, weights.x}));
    }
};

class ProjectedPairs {
public:
    ProjectedPairs(const ShearedRays& ray, const TrianglePairs& pair) {
        const Mask along_x = equal(ray.axis_z, 0);
        const Mask along_y = equal(ray.axis_z, 1);
        Floats x[4], y[4];
        BLITRAY_EACH
        for (int corner = 0; corner < 4; ++corner) {
            const auto from = [&](int axis) { return pair.corners[axis % 3][corner] - ray.origin[axis % 3]; };
            const auto turned = [&](int by) {
                return select(along_x, from(by), select(along_y, from(by + 1), from(by + 2)));
            };
            z_[corner] = turned(0);
            x[corner] = ray.shear.x * z_[corner] + turned(1);
            y[corner] = ray.shear.y * z_[corner] + turned(2);
        }
        const auto edge = [&](int a, int b) { return difference_of_products(x[b], y[a], y[b], x[a]); };
        const Floats diagonal = edge(2, 0);
        edges_[0] = {edge(1, 2), diagonal, edge(0, 1)};
        edges_[1] = {edge(2, 3), edge(3, 0), -diagonal};
    }

    Mask crosses(bool second) const {
        const Vec3& e = edges_[second ? 1 : 0];
        return less(min(e.x, min(e.y, e.z)), 0) ^ greater(max_component(e), 0);
    }

    TriangleHits hit(const ShearedRays& ray, Mask second) const {
        const Vec3 e = select(second, edges_[1], edges_[0]);
        const Vec3 w = e * (1 / (e.x + e.y + e.z));
        const Floats depth = w.x * z_[0] + (w.y * select(second, z_[2], z_[1]) + w.z * select(second, z_[3], z_[2]));
        return {depth * ray.shear.z, w};
    }

private:
    Floats z_[4];
    Vec3 edges_[2];
};

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
