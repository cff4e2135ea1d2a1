// A ray on its way through one tree, in that tree's space.
#pragma once

#include "device/cpu/lanes/node_test.h"
#include "device/cpu/lanes/vectors.h"

BLITRAY_BEGIN_LANES
namespace blitray::BLITRAY_VECTORS {

// It starts as SlabRays does.
struct alignas(64) Walker {
    vec3 inverse;  // as in SlabRay
    uint32_t root;
    vec3 origin;
    float reach;  // negative once it needs no more hits
    vec3 shear;   // as in ShearedRay
    uint32_t axis_z;
    uint32_t ray;
    int32_t instance;
};

// Adds one for each lane of the mask, and may overwrite the one after those. Their reach is t_max.
inline void add_walkers(Walker* walkers, Mask mask, const Rays& ray, Words index, Words instance, Words root) {
    struct Walkers {
        Vec3 inverse;
        Words root;
        Vec3 origin;
        Floats reach;
        Vec3 shear;
        Words axis_z, ray, instance, padding[2];
    };
    const Vec3& d = ray.direction;
    const Vec3 size = absolute(d);
    const Floats least = 0x1p-50f * max_component(size);
    const auto invert = [&](Floats v) { return 1 / copy_sign(max(abs(v), least), v); };
    const Vec3 inverse(invert(d.x), invert(d.y), invert(d.z));
    const Mask along_x = greater(size.x, size.y) & greater(size.x, size.z);
    const Mask along_y = greater(size.y, size.z);
    const auto by_axis = [&](auto x, auto y, auto z) { return select(along_x, x, select(along_y, y, z)); };
    const Floats inverse_z = by_axis(inverse.x, inverse.y, inverse.z);
    const Vec3 shear(-by_axis(d.y, d.z, d.x) * inverse_z, -by_axis(d.z, d.x, d.y) * inverse_z, inverse_z);
    store_lanes(
        elements(walkers, select(mask, ranks(mask), words(count_of(mask)))),
        Walkers{
            inverse, root, ray.origin, ray.t_max, shear, by_axis(words(0), words(1), words(2)), index, instance, {}});
}

}  // namespace blitray::BLITRAY_VECTORS
BLITRAY_END_LANES
